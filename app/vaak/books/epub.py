"""EPUB: the chapters of its spine, in order."""

from __future__ import annotations

import posixpath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from vaak.books import archive, html
from vaak.books.book import Book, Unreadable

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Book:
    with archive.opened(data) as files:
        roots = fromstring(files.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
        package_path = next((each.attrib["full-path"] for each in roots), "")
        package = fromstring(files.read(package_path))

        def path(item: Element) -> str:
            href = unquote(item.attrib["href"].partition("#")[0])
            return posixpath.normpath(posixpath.join(posixpath.dirname(package_path), href))

        items = {item.attrib["id"]: item for item in package.iterfind(".//{*}item")}
        contents = {
            path(each)
            for each in package.iterfind(".//{*}reference[@type='toc']")
            if "#" not in each.attrib["href"]
        }
        contents |= {path(each) for each in items.values() if _has(each, "nav")}
        spine = (each for each in package.iterfind(".//{*}itemref") if each.get("linear") != "no")
        chapters = [
            name for each in spine if (name := path(items[each.attrib["idref"]])) not in contents
        ]
        if _encrypted(files) & set(chapters):
            raise Unreadable(archive.LOCKED)
        text = "\n\n".join(html.as_markdown(html.parse(files.read(name))) for name in chapters)

        named = {each.get("content") for each in package.iterfind(".//{*}meta[@name='cover']")}
        covers = [
            path(each) for key, each in items.items() if key in named or _has(each, "cover-image")
        ]
        cover = next((files.read(name) for name in covers if name in files.namelist()), None)
        return Book(text, *archive.dublin_core(package), cover)


def _has(item: Element, feature: str) -> bool:
    return feature in item.get("properties", "").split()


def _encrypted(files: ZipFile) -> set[str]:
    """Fonts are often listed here too, in books that are not locked."""
    if _ENCRYPTION not in files.namelist():
        return set()
    references = fromstring(files.read(_ENCRYPTION)).iterfind(".//{*}CipherReference")
    return {unquote(each.get("URI", "")) for each in references}
