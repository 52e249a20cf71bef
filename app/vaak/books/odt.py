"""OpenDocument text, by way of HTML."""

from __future__ import annotations

from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from vaak.books import archive, html
from vaak.books.book import Book, Reading, Unreadable

_TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "table-of-content": "nav",
    "note": 'span class="footnote"',
}
_SPACES = {"s", "tab", "line-break"}
_UNSEEN = {"tracked-changes", "annotation", "desc", "title", "binary-data", "forms"}


def read(path: Path, reading: Reading) -> Book:
    with archive.opened(path) as files:
        if b"encryption-data" in files.read("META-INF/manifest.xml"):
            raise Unreadable(archive.LOCKED)
        body = fromstring(files.read("content.xml")).find("{*}body/{*}text")
        about = fromstring(files.read("meta.xml") if "meta.xml" in files.namelist() else b"<none/>")
    if body is None:
        raise Unreadable("is not a text document")
    try:
        markup = _as_html(body)
    except RecursionError:
        raise Unreadable("has elements nested too deeply") from None
    return Book(html.work_as_markdown(markup, reading), *archive.dublin_core(about))


def _as_html(element: Element) -> str:
    name = element.tag.rpartition("}")[2]
    if name in _SPACES | _UNSEEN:
        return " " if name in _SPACES else ""
    inner = escape(element.text or "")
    inner += "".join(_as_html(child) + escape(child.tail or "") for child in element)
    levels = (value for key, value in element.attrib.items() if key.endswith("}outline-level"))
    tag = f"h{min(next(levels, '1')[:1], '6')}" if name == "h" else _TAGS.get(name)
    return f"<{tag}>{inner}</{tag.split()[0]}>" if tag else inner
