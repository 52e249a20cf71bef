"""Word documents, by way of HTML."""

from __future__ import annotations

import io
from xml.etree.ElementTree import fromstring

import mammoth

from vaak.books import archive, html
from vaak.books.book import Book, Unreadable

# Word wraps a document that has a password in the container of its older format.
_OLDER_CONTAINER = b"\xd0\xcf\x11\xe0"
_PROPERTIES = "docProps/core.xml"
_STYLES = "p[style-name^='toc'] => !\np[style-name^='TOC'] => !"


def read(data: bytes) -> Book:
    if data.startswith(_OLDER_CONTAINER):
        raise Unreadable("is locked with a password, or is an old .doc. Save it as a plain .docx")
    with archive.opened(data) as files:
        converted = mammoth.convert_to_html(
            io.BytesIO(data), style_map=_STYLES, convert_image=lambda _: []
        )
        properties = files.read(_PROPERTIES) if _PROPERTIES in files.namelist() else b"<none/>"
        return Book(
            html.as_markdown(html.parse(converted.value)),
            *archive.dublin_core(fromstring(properties)),
        )
