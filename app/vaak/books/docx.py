"""Word documents, by way of HTML."""

from __future__ import annotations

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

import mammoth
from mammoth.documents import Paragraph, Run, Text
from mammoth.transforms import get_descendants_of_type

from vaak.books import archive, html, legacy_fonts
from vaak.books.book import Book, Reading, Unreadable

# Word wraps a document that has a password in the container of its older format.
_OLDER_CONTAINER = b"\xd0\xcf\x11\xe0"
_PROPERTIES, _BODY = "docProps/core.xml", "word/document.xml"
_STYLES = "p[style-name^='toc'] => p.toc:fresh"
_MOST_STRAY_LETTERS = 10


def read(path: Path, reading: Reading) -> Book:
    with path.open("rb") as file:
        if file.read(4) == _OLDER_CONTAINER:
            raise Unreadable(
                "is locked with a password, or is an old .doc. Save it as a plain .docx"
            )
        with archive.opened(path) as files:
            converted = mammoth.convert_to_html(
                file,
                style_map=_STYLES,
                convert_image=lambda _: [],
                transform_document=partial(_checked_and_joined, _drop_caps(files)),
            )
            properties = files.read(_PROPERTIES) if _PROPERTIES in files.namelist() else b"<none/>"
            facts = archive.dublin_core(fromstring(properties))
    return Book(html.work_as_markdown(converted.value, reading), *facts)


def _drop_caps(files: ZipFile) -> set[str]:
    """Each is a paragraph of its own, in a frame that mammoth does not report."""
    letters = set()
    for _, element in iterparse(files.open(_BODY)) if _BODY in files.namelist() else ():
        if element.tag.endswith("}p"):
            frame = element.find("{*}pPr/{*}framePr")
            if frame is not None and any(key.endswith("}dropCap") for key in frame.attrib):
                letters.add("".join(text.text or "" for text in element.iterfind(".//{*}t")))
            element.clear()
    return letters


def _checked_and_joined(drop_caps: set[str], document: Any) -> Any:
    _refuse_legacy_fonts(document)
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
