"""What an EPUB says of itself: its spine, its table of contents and its cover."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from vaak.books.html import tree

_ENCRYPTION = "META-INF/encryption.xml"


@dataclass(frozen=True)
class Link:
    """An entry of the table of contents."""

    level: int
    title: str
    file: str
    anchor: str


@dataclass(frozen=True)
class Part:
    """A file of the spine. `role` is what the package calls it, such as "toc" or "cover"."""

    file: str
    media_type: str = ""
    role: str = ""
    is_linear: bool = True


class Package:
    def __init__(self, files: ZipFile) -> None:
        roots = fromstring(files.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
        self._files = files
        self._name = next((each.attrib["full-path"] for each in roots), "")
        self.root = fromstring(files.read(self._name))
        self._items = {item.attrib["id"]: item for item in self.root.iterfind(".//{*}item")}

    def spine(self) -> Iterator[Part]:
        guide = {
            self._path(each): each.get("type", "")
            for each in self.root.iterfind(".//{*}reference")
            if "#" not in each.attrib["href"]
        }
        for reference in self.root.iterfind(".//{*}itemref"):
            item = self._items.get(reference.attrib["idref"])
            if item is None:
                yield Part(reference.attrib["idref"])
                continue
            name = self._path(item)
            role = "toc" if _has(item, "nav") else guide.get(name, "")
            yield Part(name, item.get("media-type", ""), role, reference.get("linear") != "no")

    def contents(self) -> Iterator[Link]:
        """From EPUB 3's navigation document, or else from EPUB 2's NCX."""
        items = [
            item for item in self._items.values() if self._path(item) in self._files.NameToInfo
        ]
        navigation = [item for item in items if _has(item, "nav")]
        older = [item for item in items if item.get("media-type") == "application/x-dtbncx+xml"]
        for name in map(self._path, (navigation + older)[:1]):
            page = tree.parse(self._files.read(name), name)
            for level, title, href in (_nav_entries if navigation else _ncx_entries)(page):
                yield Link(level, title, resolve(name, href), unquote(href.partition("#")[2]))

    def cover_file(self) -> str | None:
        named = {each.get("content") for each in self.root.iterfind(".//{*}meta[@name='cover']")}
        for key, item in self._items.items():
            is_cover = key in named or _has(item, "cover-image")
            if is_cover and self._path(item) in self._files.NameToInfo:
                return self._path(item)
        return None

    def encrypted_files(self) -> set[str]:
        """Fonts are often listed here too, in books that are not locked."""
        if _ENCRYPTION not in self._files.NameToInfo:
            return set()
        references = fromstring(self._files.read(_ENCRYPTION)).iterfind(".//{*}CipherReference")
        return {unquote(each.get("URI", "")) for each in references}

    def _path(self, item: Element) -> str:
        return resolve(self._name, item.attrib["href"])


def _nav_entries(page: tree.Element) -> Iterator[tuple[int, str, str]]:
    lists = sorted(page.elements("nav"), key=lambda nav: "toc" not in nav.words_of("epub:type"))
    for level, element in _at_depths(lists[0], "li") if lists else ():
        if element.name == "a" and element.get("href"):
            yield level, element.text, element.get("href")


def _ncx_entries(page: tree.Element) -> Iterator[tuple[int, str, str]]:
    title = ""
    for level, element in _at_depths(page, "navpoint"):
        if element.name == "text":
            title = element.text
        elif level and element.name == "content" and element.get("src"):
            yield level, title, element.get("src")


def _at_depths(root: tree.Element, nesting: str) -> Iterator[tuple[int, tree.Element]]:
    """Each element, with the number of `nesting` elements that it is in."""
    depth = 0
    for node, opens in root.walk():
        if isinstance(node, str):
            continue
        if node.name == nesting:
            depth += 1 if opens else -1
        elif opens:
            yield depth, node


def resolve(base: str, href: str) -> str:
    relative = unquote(href.partition("#")[0])
    if not relative:
        return base
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), relative))


def _has(item: Element, feature: str) -> bool:
    return feature in item.get("properties", "").split()
