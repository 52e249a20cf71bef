"""What Wikisource's exporter, and those who repack its books, put around the work."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

import regex

from vaak.books.book import Reason
from vaak.books.epub.package import Package
from vaak.books.html.tree import BLOCKS, Element, names
from vaak.books.printed_contents import CONTENTS

_CREDITS = regex.compile(r"about(?:_split_\d+)?\.x?html")
_ADDED_CONTENTS = names("ws-summary __auxtoc wst-auxtoc")
# Above links to chapters, "list" is title enough.
_TITLE = regex.compile(rf"{CONTENTS.pattern}|(?:सूची|সূচ[িী]|ସୂଚୀ) ?[.:।]?")
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
# Enough for a title, and the names of the columns.
_MOST_UNLINKED = 60


def is_its_book(package: Package) -> bool:
    facts = ("contributor", "source", "identifier")
    found = (each for name in facts for each in package.root.iterfind(f".//{{*}}{name}"))
    return any("wikisource" in (each.text or "").lower() for each in found)


def furniture_of(page: Element, file: str) -> dict[Element, Reason]:
    name = posixpath.basename(file)
    if _CREDITS.fullmatch(name):
        return {page: Reason.PUBLISHER}
    if name == "title.xhtml":  # The work's title, author and year are in higher headings.
        return dict.fromkeys(page.elements("p", "h6"), Reason.PUBLISHER)
    return dict.fromkeys(_contents(page), Reason.CONTENTS) if page.inward_links > 1 else {}


def _contents(page: Element) -> Iterator[Element]:
    """Lists of links to the book's other files, with the title above each."""
    passed: set[Element] = set()
    title = None
    for node, opens in page.walk(passed):
        if isinstance(node, str):
            title = None if node.strip() else title
        elif not (opens and node.name in BLOCKS and node.is_closed and node.size):
            continue
        elif node.size < _MOST_UNLINKED and _TITLE.fullmatch(node.text):
            passed.add(node)
            title = node
        elif node.inward_links and _is_contents(node, follows_title=title is not None):
            passed.add(node)
            yield from filter(None, (title, node))


def _is_contents(block: Element, follows_title: bool) -> bool:
    if _ADDED_CONTENTS.intersection(block.words_of("class")):
        return True
    is_list = block.name in ("table", "ul", "ol", "dl", "p") and block.inward_links > 1
    if not (is_list or (follows_title and not block.headings)):
        return False
    links = {link for link in block.elements("a") if _leads_to_a_chapter(link)}
    if len(links) < (1 if follows_title else 2):
        return False
    linked = sum(_letters(link.text) for link in links)
    unlinked = sum(_letters(node) for node, _ in block.walk(links) if isinstance(node, str))
    if block.name == "table":
        return unlinked <= linked + _MOST_UNLINKED
    return 4 * unlinked <= linked


def _leads_to_a_chapter(link: Element) -> bool:
    return (
        bool(link.inward_links) and link.get("href")[0] != "#" and "#cite" not in link.get("href")
    )


def _letters(text: str) -> int:
    return len(_NOT_LETTERS.sub("", text))
