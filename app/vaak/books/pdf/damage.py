"""Finds damaged pages. PDFium shows what it can of one, and does not say that it lost the rest."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
import regex
from pypdfium2 import raw

_OBJECT = regex.compile(rb"(?<!\d)(\d{1,9})\s+\d{1,5}\s+obj\b")
_STREAM = regex.compile(rb">>\s*stream\r?\n")
_DEFLATED = regex.compile(rb"/Filter\s*\[?\s*/FlateDecode")
_CONTENTS = regex.compile(rb"/Contents\s*(\[[^\]]*\]|\d+ 0 R)")
_REFERENCE = regex.compile(rb"(\d+) 0 R")
# An operator that shows text, or bytes that are no operator at all.
_NOT_BLANK = regex.compile(rb"\bT[jJ]\b|[^\s -~]")
_BLOCK = 1 << 12


class Damage:
    def __init__(self, document: pypdfium2.PdfDocument, data: bytes) -> None:
        self._document = document
        bodies = [body for _, body in _objects(data)]
        is_encrypted = raw.FPDF_GetSecurityHandlerRevision(document.raw) != -1
        self._has_lost_objects = data.count(b"endobj") > len(bodies) or any(
            b"endobj" not in body for body in bodies
        )
        self._may_have_broken_streams = is_encrypted or any(map(_is_broken, bodies))

    def is_on(self, index: int, is_empty: bool) -> bool:
        if is_empty and self._has_lost_objects:
            return True
        if not (is_empty or self._may_have_broken_streams):
            return False
        return any(
            _is_broken(body) or (is_empty and any(map(_NOT_BLANK.search, _content(body))))
            for body in self._content_streams(index)
        )

    def _content_streams(self, index: int) -> list[bytes]:
        """PDFium gives no access to them, but copies them unchanged into a file of that page."""
        with closing(pypdfium2.PdfDocument.new()) as copy:
            try:
                copy.import_pages(self._document, [index])
            except pypdfium2.PdfiumError:
                return []
            copy.save(file := io.BytesIO())
        objects = dict(_objects(file.getvalue()))

        def referred_to(text: bytes) -> list[bytes]:
            return [objects.get(number, b"") for number in _REFERENCE.findall(text)]

        contents = _CONTENTS.search(file.getvalue())
        bodies = referred_to(contents[1]) if contents else []
        is_array = len(bodies) == 1 and bodies[0].lstrip().startswith(b"[")
        return referred_to(bodies[0]) if is_array else bodies


def _objects(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The number and the body of each."""
    _, *pieces = _OBJECT.split(data)
    return zip(pieces[::2], pieces[1::2], strict=True)


def _is_broken(body: bytes) -> bool:
    if b"/Image" in body[:1000] and b"/Width" in body[:1000]:
        return False
    try:
        for _ in _content(body):
            pass
    except (zlib.error, EOFError):
        return True
    return False


def _content(body: bytes) -> Iterator[bytes]:
    """A stream's bytes, a block at a time. It has none if it is packed in a less usual way."""
    opening = _STREAM.search(body)
    if not opening:
        return
    head, data = body[: opening.start()], body[opening.end() :].rpartition(b"endstream")[0]
    if b"/Filter" not in head:
        yield data
    elif _DEFLATED.search(head) and data.strip():
        inflater = zlib.decompressobj()
        for start in range(0, len(data), _BLOCK):
            yield inflater.decompress(data[start : start + _BLOCK])
        if not inflater.eof:
            raise EOFError
