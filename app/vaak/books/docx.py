"""Word documents, by way of HTML."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring
from zipfile import ZipFile

import mammoth
import regex
from mammoth.documents import Paragraph, Run, Text
from mammoth.transforms import get_descendants_of_type

from vaak.books import archive, legacy_fonts, list_numbers
from vaak.books.book import Book, Omission, Reading, Reason, Unread, Unreadable
from vaak.books.equations import omml
from vaak.books.equations.notation import UnknownNotation
from vaak.books.html.formulas import EQUATION, UNDESCRIBED, UNREAD
from vaak.books.html.furniture import REASON_ATTRIBUTE, marked
from vaak.books.html.page import from_markup

# Word wraps a document that has a password in the container of its older format.
_OLDER_CONTAINER = b"\xd0\xcf\x11\xe0"
_BODY = regex.compile(r"word/document\d*\.xml")
# The files of a document that mammoth does not read.
_OTHER_FILES = {
    Reason.RUNNING_HEAD: regex.compile(r"word/(?:header|footer)\d*\.xml"),
    Reason.COMMENT: regex.compile(r"word/comments\.xml"),
    Reason.PICTURE: regex.compile(r"word/(?:diagrams/data|charts/chart)\d*\.xml"),
}
# The elements that mammoth passes over in silence. Some only wrap ordinary words.
_WRAPPERS = {"fldSimple", "dir", "bdo", "ruby", "rubyBase"}
_REASONS = {
    "del": Reason.TRACKED_DELETION,
    "moveFrom": Reason.TRACKED_DELETION,
    "rt": Reason.RUBY,
}
# mammoth keeps neither a list's letters nor its count, so each item carries its own through.
_MARK = "vaak-list-mark"
_MARKED = regex.compile(rf"(?P<item><li>)?<{_MARK}>(?P<kind>\w) (?P<number>\d+)</{_MARK}>")
_STYLES = "\n".join(
    [
        *(f"r.vaak_{e} => span[{REASON_ATTRIBUTE}='{e}']" for e in sorted(set(_REASONS.values()))),
        *(f"r.{name} => {name}:fresh" for name in (EQUATION, UNREAD, _MARK)),
        *(
            f"p[style-name='toc {level}'] => p[{REASON_ATTRIBUTE}='{Reason.CONTENTS}']:fresh"
            for level in (*range(1, 10), "heading")
        ),
    ]
)
_MOST_STRAY_LETTERS = 10


def read(path: Path, reading: Reading) -> Book:
    with path.open("rb") as file:
        if file.read(4) == _OLDER_CONTAINER:
            raise Unreadable(
                "is locked with a password, or is an old .doc. Save it as a plain .docx"
            )
    with archive.opened(path) as files:
        name = next(filter(_BODY.fullmatch, files.namelist()), "word/document.xml")
        body = fromstring(files.read(name))
        try:
            markup, missed = _converted(files, name, body)
        except RecursionError:
            raise Unreadable("has elements nested too deeply") from None
        book = from_markup(markup + "".join(_other_files(files)), reading)
        about = archive.optional_xml(files, "docProps/core.xml")
    title, author, language = archive.dublin_core(about)
    end = (len(book.text), len(book.text))
    unsupported = [Omission(Reason.UNSUPPORTED, text, end) for text in missed]
    unread = tuple(
        Unread(f"inserted document {number}", "Word has not merged it. Save the file in Word")
        for number, _ in enumerate(body.iterfind(".//{*}altChunk"), start=1)
    )
    left_out = (*book.left_out, *unsupported)
    return Book(book.text, title, author, language, left_out=left_out, unread=unread)


def _converted(files: ZipFile, name: str, body: Element) -> tuple[str, list[str]]:
    """The HTML, and any words of the body that mammoth did not take up."""
    _expose(body)
    _mark_items(files, body)
    missed = Counter(text.text or "" for text in body.iterfind(".//{*}t"))

    def transform(document: Any) -> Any:
        _refuse_legacy_fonts(document)
        missed.subtract(text.value for text in get_descendants_of_type(document, Text))
        return _with_drop_caps_joined(document, _drop_caps(body))

    with ZipFile(copy := io.BytesIO(), "w") as changed:
        changed.writestr(name, tostring(body, encoding="utf-8"))
        for other in files.NameToInfo.keys() - {name}:
            if other.endswith((".xml", ".rels")):
                changed.writestr(other, files.read(other))
    converted = mammoth.convert_to_html(
        copy,
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(
            lambda image: {"alt": image.alt_text or UNDESCRIBED}
        ),
        transform_document=transform,
    )
    markup = _MARKED.sub(_item, converted.value)
    return markup, [text for text in missed.elements() if any(map(str.isalnum, text))]


def _mark_items(files: ZipFile, body: Element) -> None:
    word = body.tag.removesuffix("document")
    numbering = archive.optional_xml(files, "word/numbering.xml")
    styles = archive.optional_xml(files, "word/styles.xml")
    for paragraph, mark in list(list_numbers.in_docx(body, numbering, styles)):
        if _words(paragraph):
            paragraph.insert(0, run := Element(""))
            _become_run(run, word, _MARK, f"{mark.kind} {mark.number}")


def _item(found: regex.Match[str]) -> str:
    mark = list_numbers.Mark(found["kind"], int(found["number"]))
    return f"<li {mark.attributes}>" if found["item"] else ""


def _expose(body: Element) -> None:
    """Rewrites what mammoth would pass over, as runs whose style gives the reason."""
    word = body.tag.removesuffix("document")
    for element in body.iter():
        name = _name(element)
        if name in _WRAPPERS:
            element.tag = f"{word}smartTag"
        elif name == "trPr":  # The runs of a deleted row are marked too.
            element[:] = [child for child in element if _name(child) != "del"]
        elif name == "AlternateContent" and element.find("{*}Fallback") is not None:
            element[:] = element.findall("{*}Fallback")
        elif name in _REASONS and (text := _words(element)):
            _become_run(element, word, f"vaak_{_REASONS[name]}", text)
        elif name in ("oMath", "oMathPara"):
            _become_run(element, word, *_equation(element))
        elif name == "r" and (program := _equation_editor(element)):
            _become_run(element, word, UNREAD, f"An object of {program}")


def _become_run(element: Element, word: str, style: str, text: str) -> None:
    element.clear()
    element.tag = f"{word}r"
    SubElement(SubElement(element, f"{word}rPr"), f"{word}rStyle", {f"{word}val": style})
    SubElement(element, f"{word}t").text = text


def _equation(element: Element) -> tuple[str, str]:
    try:
        return EQUATION, omml.latex_of(element)
    except UnknownNotation:
        return UNREAD, _words(element) or "An equation"


def _equation_editor(run: Element) -> str | None:
    """MathType, and Word's editor before 2007, keep an equation in a binary format."""
    for child in run:
        if _name(child) == "object":
            programs = (each.get("ProgID", "") for each in child)
            return next((each for each in programs if each.startswith("Equation")), None)
    return None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _words(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter() if _name(each) in ("t", "delText"))


def _other_files(files: ZipFile) -> Iterator[str]:
    for reason, pattern in _OTHER_FILES.items():
        for name in filter(pattern.fullmatch, files.namelist()):
            for paragraph in fromstring(files.read(name)).iterfind(".//{*}p"):
                yield marked(reason, f"<p>{escape(_words(paragraph))}</p>")


def _drop_caps(body: Element) -> set[str]:
    """Each is a paragraph of its own, in a frame that mammoth does not report."""
    return {
        _words(paragraph)
        for paragraph in body.iterfind(".//{*}p")
        for frame in paragraph.iterfind("{*}pPr/{*}framePr")
        if any(key.endswith("}dropCap") for key in frame.attrib)
    }


def _with_drop_caps_joined(document: Any, drop_caps: set[str]) -> Any:
    blocks: list[Any] = []
    for block in document.children:
        if blocks and isinstance(block, Paragraph) and _text_of(blocks[-1]) in drop_caps:
            block = block.copy(children=[*blocks.pop().children, *block.children])
        blocks.append(block)
    return document.copy(children=blocks)


def _refuse_legacy_fonts(document: Any) -> None:
    letters: Counter[str] = Counter()
    for run in get_descendants_of_type(document, Run):
        if run.font and legacy_fonts.language_of_font(run.font):
            letters[run.font] += sum(each.isascii() and each.isalpha() for each in _text_of(run))
    if letters.total() > _MOST_STRAY_LETTERS:
        font = letters.most_common(1)[0][0]
        raise Unreadable(f"is typed in the legacy font {font}. {legacy_fonts.REMEDY}")


def _text_of(element: Any) -> str:
    return "".join(text.value for text in get_descendants_of_type(element, Text))
