"""OpenDocument text, by way of HTML."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from vaak.books import archive
from vaak.books.book import Book, Reading, Reason, Unreadable
from vaak.books.html.furniture import marked
from vaak.books.html.page import from_markup

_TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
}
_SPACES = {"s", "tab", "line-break"}
_REASONS = {
    "table-of-content": Reason.CONTENTS,
    "note": Reason.NOTE,
    "deletion": Reason.TRACKED_DELETION,
    "annotation": Reason.COMMENT,
    "ruby-text": Reason.RUBY,
    "forms": Reason.FORM_CONTROL,
    "math": Reason.EQUATION,
    **dict.fromkeys(("desc", "title"), Reason.PICTURE),
}
# Pictures, templates, and who made a change and when.
_NOT_WORDS = {"binary-data", "table-of-content-source", "change-info", "creator", "date"}
_LINK = "{http://www.w3.org/1999/xlink}href"


def read(path: Path, reading: Reading) -> Book:
    with archive.opened(path) as files:
        if b"encryption-data" in files.read("META-INF/manifest.xml"):
            raise Unreadable(archive.LOCKED)
        body = fromstring(files.read("content.xml")).find("{*}body/{*}text")
        if body is None:
            raise Unreadable("is not a text document")
        margins = archive.optional_xml(files, "styles.xml").iterfind(".//{*}master-page/*")
        try:
            heads = "".join(marked(Reason.RUNNING_HEAD, _as_html(e, files)) for e in margins)
            markup = heads + _as_html(body, files)
        except RecursionError:
            raise Unreadable("has elements nested too deeply") from None
        title, author, language = archive.dublin_core(archive.optional_xml(files, "meta.xml"))
    return replace(from_markup(markup, reading), title=title, author=author, language=language)


def _as_html(element: Element, files: ZipFile) -> str:
    namespace, _, name = element.tag.rpartition("}")
    is_field = namespace.endswith(":text:1.0") and name in ("date", "title", "creator")
    if name in _SPACES | _NOT_WORDS and not is_field:
        return " " if name in _SPACES else ""
    if name == "object" and _LINK in element.attrib:
        return _embedded(element.attrib[_LINK], files)
    inner = escape(element.text or "")
    inner += "".join(_as_html(child, files) + escape(child.tail or "") for child in element)
    if name in _REASONS and not is_field:
        return marked(_REASONS[name], inner)
    levels = (value for key, value in element.attrib.items() if key.endswith("}outline-level"))
    tag = f"h{min(max(next(levels, '1')[:1], '1'), '6')}" if name == "h" else _TAGS.get(name)
    return f"<{tag}>{inner}</{tag}>" if tag else inner


def _embedded(folder: str, files: ZipFile) -> str:
    """A formula, a chart or a spreadsheet, which is a document of its own."""
    content = archive.optional_xml(files, posixpath.normpath(f"{folder}/content.xml"))
    reason = Reason.EQUATION if content.tag.endswith("}math") else Reason.PICTURE
    source = content.find(".//{*}annotation") if reason is Reason.EQUATION else None
    return marked(reason, escape(" ".join((content if source is None else source).itertext())))
