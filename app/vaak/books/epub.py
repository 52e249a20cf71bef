"""EPUB: the documents of its spine, in order, and its chapters from its contents."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import regex
from bs4 import BeautifulSoup, Tag

from vaak.books import archive, boilerplate, html
from vaak.books.book import Book, Reading, Unreadable
from vaak.books.chapters import Entry, find_chapters

_ENCRYPTION = "META-INF/encryption.xml"
_NOT_TEXT = ("image/", "audio/", "video/")
_PUBLISHERS = regex.compile(r"(?i)(?:un)?copyright(?:[ _-]?(?:page|notice))?|colophon|imprint")
# Stands in a document where an entry points, until the document has become markdown.
_MARK = regex.compile("\U0010fffd(\\d+)\U0010fffd\\s*")


@dataclass(frozen=True)
class _Link:
    level: int
    title: str
    file: str
    anchor: str


def read(path: Path, reading: Reading) -> Book:
    with archive.opened(path) as files:
        package = _Package(files)
        documents, links = list(package.documents(reading)), list(package.contents())
        if _encrypted(files) & set(documents):
            raise Unreadable(archive.LOCKED)
        text, entries = "", []
        for name in documents:
            page = html.parse(files.read(name))
            own = [link for link in links if link.file == name]
            _mark_targets(page, own)
            html.strip_furniture(page, reading)
            first, *rest = _MARK.split(html.as_markdown(page))
            text += first
            for number, piece in zip(rest[::2], rest[1::2], strict=True):
                link = own[int(number)]
                entries.append((link, len(text)))
                text += piece
            text += "\n\n"
        cover = package.cover()
    if not any(map(str.isalpha, text)):
        raise Unreadable("has only pictures, and no text to read")
    work = boilerplate.work_in(text, reading)
    contents = [
        Entry(link.level, link.title, max(0, start - work.start), link.file)
        for link, start in entries
        if start < work.stop
    ]
    chapters = find_chapters(text[work], contents)
    return Book(text[work], *archive.dublin_core(package.root), cover, chapters=chapters)


class _Package:
    def __init__(self, files: ZipFile) -> None:
        roots = fromstring(files.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
        self._files = files
        self._name = next((each.attrib["full-path"] for each in roots), "")
        self.root = fromstring(files.read(self._name))
        self._items = {item.attrib["id"]: item for item in self.root.iterfind(".//{*}item")}

    def documents(self, reading: Reading) -> Iterator[str]:
        guide = {
            self._path(each): each.get("type", "")
            for each in self.root.iterfind(".//{*}reference")
            if "#" not in each.attrib["href"]
        }
        for reference in self.root.iterfind(".//{*}itemref"):
            item = self._items[reference.attrib["idref"]]
            name = self._path(item)
            if _has(item, "nav") or guide.get(name) == "toc":
                kind = "the table of contents"
            elif any(map(_PUBLISHERS.fullmatch, (guide.get(name, ""), Path(name).stem))):
                kind = "the publisher's pages"
            else:
                kind = "pages outside the reading order" if reference.get("linear") == "no" else ""
            is_text = not item.get("media-type", "").startswith(_NOT_TEXT)
            if is_text and not (kind and reading.leaves_out(kind)):
                yield name

    def contents(self) -> Iterator[_Link]:
        """From EPUB 3's navigation document, or else from EPUB 2's NCX."""
        items = [
            item for item in self._items.values() if self._path(item) in self._files.NameToInfo
        ]
        navigation = [item for item in items if _has(item, "nav")]
        older = [item for item in items if item.get("media-type") == "application/x-dtbncx+xml"]
        for name in map(self._path, (navigation + older)[:1]):
            page = html.parse(self._files.read(name))
            for level, title, href in (_nav_entries if navigation else _ncx_entries)(page):
                anchor = unquote(href.partition("#")[2])
                yield _Link(level, " ".join(title.split()), _resolve(name, href), anchor)

    def cover(self) -> bytes | None:
        named = {each.get("content") for each in self.root.iterfind(".//{*}meta[@name='cover']")}
        for key, item in self._items.items():
            is_cover = key in named or _has(item, "cover-image")
            if is_cover and self._path(item) in self._files.NameToInfo:
                return self._files.read(self._path(item))
        return None

    def _path(self, item: Element) -> str:
        return _resolve(self._name, item.attrib["href"])


def _nav_entries(page: BeautifulSoup) -> Iterator[tuple[int, str, str]]:
    contents = page.select_one(r"nav[epub\:type~=toc]") or page.nav
    for link in contents.select("a[href]") if contents else ():
        yield len(link.find_parents("li")), link.get_text(), str(link["href"])


def _ncx_entries(page: BeautifulSoup) -> Iterator[tuple[int, str, str]]:
    for point in page.select("navpoint"):
        if (label := point.select_one("text")) and (target := point.select_one("content[src]")):
            yield 1 + len(point.find_parents("navpoint")), label.get_text(), str(target["src"])


def _mark_targets(page: BeautifulSoup, links: list[_Link]) -> None:
    """Some editors give no anchors, and then a link is found by its title."""
    anchors = {each.get("id") or each.get("name"): each for each in page.find_all()}
    headings = list(page.find_all(html.HEADINGS))
    body = page.body or page
    marks_at_top = 0
    for number, link in enumerate(links):
        mark = page.new_tag("p", string=f"\U0010fffd{number}\U0010fffd")
        target = anchors.get(link.anchor) if link.anchor else None
        if not link.anchor and number:
            target = next((h for h in headings if " ".join(h.text.split()) == link.title), None)
            headings = [each for each in headings if each is not target]
        if target and target.name not in ("html", "body"):
            _block_of(target).insert_before(mark)
        elif target or number == marks_at_top:
            body.insert(marks_at_top, mark)
            marks_at_top += 1


def _block_of(element: Tag) -> Tag:
    blocks = element.find_parents([*html.HEADINGS, "p"])
    return blocks[-1] if blocks else element


def _resolve(base: str, href: str) -> str:
    relative = unquote(href.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), relative))


def _has(item: Element, feature: str) -> bool:
    return feature in item.get("properties", "").split()


def _encrypted(files: ZipFile) -> set[str]:
    """Fonts are often listed here too, in books that are not locked."""
    if _ENCRYPTION not in files.namelist():
        return set()
    references = fromstring(files.read(_ENCRYPTION)).iterfind(".//{*}CipherReference")
    return {unquote(each.get("URI", "")) for each in references}
