"""OpenDocument text, by way of HTML."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import regex

from vaak.books import archive, list_numbers
from vaak.books.book import Book, Reading, Reason, Unreadable
from vaak.books.html.formulas import UNDESCRIBED
from vaak.books.html.furniture import marked
from vaak.books.html.page import from_markup

_TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "table": "table",
    "table-row": "tr",
}
_SPACES = {"s", "tab", "line-break"}
_REASONS = {
    "table-of-content": Reason.CONTENTS,
    "note": Reason.NOTE,
    "deletion": Reason.TRACKED_DELETION,
    "annotation": Reason.COMMENT,
    "ruby-text": Reason.RUBY,
    "forms": Reason.FORM_CONTROL,
    **dict.fromkeys(("desc", "title"), Reason.PICTURE),
}
# Pictures, templates, and who made a change and when.
_NOT_WORDS = {"binary-data", "table-of-content-source", "change-info", "creator", "date"}
_SPANS = {"number-columns-spanned": "colspan", "number-rows-spanned": "rowspan"}
_NEIGHBOURS = regex.compile(r"</(su[bp])><\1>")
_LINK = "{http://www.w3.org/1999/xlink}href"


def read(path: Path, reading: Reading) -> Book:
    with archive.opened(path) as files:
        if b"encryption-data" in files.read("META-INF/manifest.xml"):
            raise Unreadable(archive.LOCKED)
        content = fromstring(files.read("content.xml"))
        body = content.find("{*}body/{*}text")
        if body is None:
            raise Unreadable("is not a text document")
        styles = archive.optional_xml(files, "styles.xml")
        margins = styles.iterfind(".//{*}master-page/*")
        try:
            marks = list_numbers.in_odt(content, styles)
            converter = _Converter(files, _script_styles(styles, content), marks)
            heads = "".join(marked(Reason.RUNNING_HEAD, converter.html(e)) for e in margins)
            markup = heads + converter.html(body)
        except RecursionError:
            raise Unreadable("has elements nested too deeply") from None
        title, author, language = archive.dublin_core(archive.optional_xml(files, "meta.xml"))
    return replace(from_markup(markup, reading), title=title, author=author, language=language)


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if key.endswith(f"}}{name}")), "")


def _script_styles(*documents: Element) -> dict[str, str]:
    """The styles that raise or lower text, with HTML's tag for each."""
    tags: dict[str, str] = {}
    for document in documents:
        for style in document.iterfind("*/{*}style"):
            text = style.find("{*}text-properties")
            position = "" if text is None else _attribute(text, "text-position")
            name, parent = _attribute(style, "name"), _attribute(style, "parent-style-name")
            if position.startswith(("sub", "-")):
                tags[name] = "sub"
            elif position and not position.startswith("0"):
                tags[name] = "sup"
            elif not position and parent in tags:
                tags[name] = tags[parent]
    return tags


@dataclass(frozen=True)
class _Converter:
    files: ZipFile
    script_styles: dict[str, str]
    marks: dict[Element, list_numbers.Mark]

    def html(self, element: Element, is_header: bool = False) -> str:
        namespace, _, name = element.tag.rpartition("}")
        is_field = namespace.endswith(":text:1.0") and name in ("date", "title", "creator")
        if name in _SPACES | _NOT_WORDS and not is_field:
            return " " if name in _SPACES else ""
        if name == "object" and _LINK in element.attrib:
            return self._embedded(element.attrib[_LINK])
        if name == "math":
            return _mathml(element)
        is_header |= name == "table-header-rows"
        inner = escape(element.text or "")
        inner += "".join(self.html(each, is_header) + escape(each.tail or "") for each in element)
        if name in _REASONS and not is_field:
            return marked(_REASONS[name], inner)
        if name == "table-cell":
            return _cell(element, "th" if is_header else "td", inner)
        if name == "object-ole":
            return marked(Reason.UNSUPPORTED, "An object of another program")
        if name == "frame" and not inner.strip() and element.find("{*}image") is not None:
            return f'<img alt="{UNDESCRIBED}">'
        if element in self.marks:
            return f"<li {self.marks[element].attributes}>{_NEIGHBOURS.sub('', inner)}</li>"
        tag = self._tag(name, element)
        # One superscript may be several spans.
        return f"<{tag}>{_NEIGHBOURS.sub('', inner)}</{tag}>" if tag else inner

    def _tag(self, name: str, element: Element) -> str | None:
        if name == "h":
            return f"h{min(max(_attribute(element, 'outline-level')[:1], '1'), '6')}"
        if name == "list" and any(item in self.marks for item in element):
            return "ol"
        if name == "span":
            return self.script_styles.get(_attribute(element, "style-name"))
        return _TAGS.get(name)

    def _embedded(self, folder: str) -> str:
        """A formula, a chart or a spreadsheet, which is a document of its own."""
        content = archive.optional_xml(self.files, posixpath.normpath(f"{folder}/content.xml"))
        if content.tag.endswith("}math"):
            return _mathml(content)
        return marked(Reason.PICTURE, escape(" ".join(content.itertext())))


def _cell(cell: Element, tag: str, inner: str) -> str:
    spans = ((name, _attribute(cell, own)) for own, name in _SPANS.items())
    attributes = "".join(f' {name}="{count}"' for name, count in spans if count.isdecimal())
    return f"<{tag}{attributes}>{inner}</{tag}>"


def _mathml(element: Element) -> str:
    """Without its namespaces, as HTML has it."""
    name = element.tag.rpartition("}")[2]
    attributes = (f' {key.rpartition("}")[2]}="{escape(value)}"' for key, value in element.items())
    inner = escape(element.text or "") + "".join(map(_mathml, element))
    return f"<{name}{''.join(attributes)}>{inner}</{name}>"
