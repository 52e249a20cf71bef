"""The elements that a page's own structure marks as no part of the work."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from vaak.books.book import Reason
from vaak.books.html.tree import HEADINGS, Element, names
from vaak.books.printed_contents import CONTENTS

# With this, a reader that converts a document to HTML passes on what the document marks.
REASON_ATTRIBUTE = "data-vaak-left-out"
_REASONS = {reason.value: reason for reason in Reason}


def _by_name(table: dict[Reason, str]) -> dict[str, Reason]:
    return {name: reason for reason, listed in table.items() for name in listed.split()}


_ELEMENTS = _by_name(
    {
        Reason.CONTENTS: "nav",
        Reason.FORM_CONTROL: "button select datalist",
        Reason.HIDDEN: "template annotation annotation-xml",
        Reason.MEDIA_FALLBACK: "audio video object iframe noscript epub:case",
        Reason.PICTURE: "svg",
        Reason.RUBY: "rt rp",
    }
)
# The values of epub:type and of role, whose meanings are standard.
_TYPES = _by_name(
    {
        Reason.CONTENTS: "toc landmarks loi lot page-list pagelist",
        Reason.NOTE: "footnote footnotes endnote endnotes rearnote rearnotes",
        Reason.NOTE_MARK: "noteref",
        Reason.PUBLISHER: "imprint colophon copyright-page other-credits",
    }
)
# A class means what its author likes, so it counts only if what the element holds agrees.
_CLASSES_OF_NUMBERS = _by_name(
    {
        Reason.PAGE_NUMBER: "pagebreak doc-pagebreak pagenum pageno pagenumber page-number "
        "x-ebookmaker-pageno",
        Reason.LINE_NUMBER: "lnum linenum linenumber line-number lineno versenum verse-number "
        "verse-num",
    }
)
# These are Project Gutenberg's and Wikisource's own.
_CLASSES_OF_MAKERS = _by_name(
    {
        Reason.PUBLISHER: "transnote",
        Reason.RIGHTS_NOTICE: "licensecontainer",
        Reason.SITE: "ws-noexport",
    }
)
_CLASSES_OF_NOTES = names("footnote footnotes endnote endnotes references reflist")
_CLASSES_OF_MARKS = names("noteref footnote-ref fnanchor")
_NUMBER = regex.compile(r"(?i)\W*(?:(?:p|pg|page)\W*)?(?:\d[\d.:]*[a-z]?|[ivxlc]+)?\W*")
_MARK = regex.compile(r"\W*(?:\d{1,4}[a-z]?|\p{L}|[ivx]+|(?i:note|nb|n) ?\d+)?\W*")
_CITATION = regex.compile(r"(?:\[(?:(?:\d{1,4}[,–-]? ?)+|[a-z*]|note \d+|citation needed)\] ?)+")
_NOTE_ID = regex.compile(r"(?:foot|end)note-\d")
_PAGE = regex.compile(r"\s(\d{1,4})(?: ?[-–] ?\d{1,4})?$")
_HIDDEN = regex.compile(r"(?i)(?<![\w-])display: *none")
_LONGEST_MARK, _LONGEST_TITLE, _LONGEST_ENTRY = 24, 30, 120


def marked(reason: Reason, markup: str) -> str:
    return f'<span {REASON_ATTRIBUTE}="{reason}">{markup}</span>'


def furniture_of(page: Element) -> dict[Element, Reason]:
    targets = {link.get("href").partition("#")[2] for link in page.elements("a")} - {""}
    found: dict[Element, Reason] = {}
    for element in page.elements(skipped=found):
        if element.is_closed and (reason := _declared(element) or _evident(element, targets)):
            found[element] = reason
        elif element.inward_links or element.tables:
            found |= dict.fromkeys(_titled_contents(element), Reason.CONTENTS)
    return found


def _declared(element: Element) -> Reason | None:
    if not element.attributes or element.name == "html":
        return _ELEMENTS.get(element.name)
    for word in element.words_of("epub:type", "role"):
        if element.name not in HEADINGS and (reason := _TYPES.get(word.removeprefix("doc-"))):
            return reason
    is_hidden = element.attributes.get("hidden") not in (None, "until-found")
    if (is_hidden or _HIDDEN.search(element.get("style"))) and element.name != "body":
        return Reason.HIDDEN
    return _ELEMENTS.get(element.name) or _REASONS.get(element.get(REASON_ATTRIBUTE))


def _evident(element: Element, targets: set[str]) -> Reason | None:
    if element.name in HEADINGS or not element.size:
        return None
    labels = element.words_of("class", "epub:type", "role")
    if element.size <= _LONGEST_MARK:
        numbers = next(filter(None, map(_CLASSES_OF_NUMBERS.get, labels)), None)
        if numbers and _NUMBER.fullmatch(element.text):
            return numbers
        if element.name == "a" and element.get("href")[:1] == "#" and element.text in ("#", "¶"):
            return Reason.SITE  # The link to a heading.
        if _is_note_mark(element, labels):
            return Reason.NOTE_MARK
    is_linked = element.inward_links or element.get("id") in targets
    is_listed_note = element.name == "li" and _NOTE_ID.match(element.get("id"))
    if is_linked and (is_listed_note or _CLASSES_OF_NOTES.intersection(labels)):
        return Reason.NOTE
    is_titled = element.name == "table" and _has_title(element)
    if (is_titled or "toc" in element.words_of("class", "id")) and _lists_parts(element):
        return Reason.CONTENTS
    return next(filter(None, map(_CLASSES_OF_MAKERS.get, labels)), None)


def _is_note_mark(element: Element, labels: list[str]) -> bool:
    """Two of these say so: it is raised, it links into the book, and it is in square brackets."""
    if _CLASSES_OF_MARKS.intersection(labels):
        return bool(_MARK.fullmatch(element.text))
    if element.name not in ("a", "sup"):
        return False
    is_raised = element.first("sup") is not None
    is_linked = element.inward_links and any("#" in a.get("href") for a in element.elements("a"))
    if _CITATION.fullmatch(element.text):
        return bool(is_raised or is_linked)
    return bool(is_raised and is_linked and _MARK.fullmatch(element.text))


def _titled_contents(parent: Element) -> Iterator[Element]:
    """A title such as "Contents", with the links into the book that follow it."""
    title, is_in_contents = None, False
    for child in parent.children:
        if isinstance(child, str):
            is_in_contents &= not child.strip()
        elif is_in_contents and child.name not in HEADINGS and _lists_parts(child):
            yield from filter(None, (title, child))
        elif is_in_contents and child.size <= _LONGEST_MARK and _NUMBER.fullmatch(child.text):
            continue  # The number of its own page.
        elif child.size:
            is_in_contents = child.size <= _LONGEST_TITLE and bool(CONTENTS.fullmatch(child.text))
            title = child


def _has_title(table: Element) -> bool:
    first = next((each for each in table.elements("caption", "tr") if each.size), None)
    titles = (table.get("summary"), first.text if first and first.size <= _LONGEST_TITLE else "")
    return any(map(CONTENTS.fullmatch, titles))


def _lists_parts(element: Element) -> bool:
    return _is_list_of_links(element) or _is_list_of_pages(element)


def _is_list_of_pages(element: Element) -> bool:
    """A table whose rows end in rising numbers."""
    if not element.is_closed or element.tables != 1 or element.headings:
        return False
    rows = [row for row in element.elements("tr") if row.size]
    pages = [int(found[1]) for row in rows if (found := _PAGE.search(row.text))]
    is_only_table = sum(row.size for row in rows) == element.size
    is_paged = len(pages) >= max(3, 0.7 * len(rows)) and pages == sorted(pages)
    return is_only_table and is_paged and pages[-1] > len(pages)


def _is_list_of_links(element: Element) -> bool:
    """Or one entry of such a list. A link need not cover its entry, but a note's mark is none."""
    if not (element.is_closed and element.inward_links):
        return False
    if not element.items:
        return 2 * element.linked_size > element.size
    is_terse = element.size <= _LONGEST_ENTRY * element.inward_links
    return is_terse and element.inward_links >= 0.7 * element.items and not element.first("sup")
