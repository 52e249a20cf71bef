"""A whole PDF, with its chapters from its outline."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pypdfium2
import regex
from pypdfium2 import raw

from vaak.books import boilerplate
from vaak.books.archive import LOCKED
from vaak.books.book import Book, Reading, Unreadable
from vaak.books.chapters import Entry, find_chapters
from vaak.books.pdf.faults import NO_LAYER, faults_of
from vaak.books.pdf.furniture import body_lines, body_size
from vaak.books.pdf.page import Page
from vaak.books.pdf.prose import Paragraph, paragraphs_of
from vaak.books.pdf.recognition import Recognition
from vaak.books.pdf.text_layer import TextLayer

# PDFium may be used by only one thread at a time, whatever the document.
_PDFIUM = threading.Lock()


def read(path: Path, reading: Reading) -> Book:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
            pages = list(_pages(document))
            if faults := faults_of(pages):
                Recognition(document, pages, faults, reading).mend_pages()
            facts, outline = document.get_metadata_dict(), list(_outline(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(LOCKED) from error
        raise Unreadable("is damaged, or is not a PDF") from error
    if not any(page.lines for page in pages):
        raise Unreadable(f"has {NO_LAYER}, and no pictures of pages")
    _match_sizes(pages)
    size = body_size(pages)
    paragraphs = list(paragraphs_of(body_lines(pages, size, reading), pages, size))
    text = "\n\n".join(each.markdown for each in paragraphs)
    work = boilerplate.work_in(text, reading)
    contents = [
        Entry(level, title, max(0, start - work.start))
        for level, title, start in _placed(outline, paragraphs)
        if start < work.stop
    ]
    chapters = find_chapters(text[work], contents)
    return Book(text[work], facts["Title"] or None, facts["Author"] or None, chapters=chapters)


def _pages(document: pypdfium2.PdfDocument) -> Iterator[Page]:
    for index in range(len(document)):
        with closing(document[index]) as page:
            yield TextLayer(page, index).read()


def _match_sizes(pages: list[Page]) -> None:
    """Tesseract's sizes are only relative, and must fit those of the other pages."""
    printed = [page for page in pages if page.lines and not page.is_recognised]
    recognised = [page for page in pages if page.lines and page.is_recognised]
    if printed and recognised:
        ratio = body_size(printed) / body_size(recognised)
        for page in recognised:
            page.lines = [replace(e, size=round(e.size * ratio, 1)) for e in page.lines]


def _outline(document: pypdfium2.PdfDocument) -> Iterator[tuple[int, str, int]]:
    """Each entry's level, title and page."""
    for bookmark in document.get_toc():
        target = bookmark.get_dest()
        if target and (page := target.get_index()) is not None:
            yield bookmark.level + 1, " ".join(bookmark.get_title().split()), page


def _placed(
    outline: list[tuple[int, str, int]], paragraphs: list[Paragraph]
) -> Iterator[tuple[int, str, int]]:
    """At the paragraph of its page that has its title, or else at that page's first."""
    by_page: dict[int, list[tuple[int, Paragraph]]] = {}
    start = 0
    for paragraph in paragraphs:
        by_page.setdefault(paragraph.lines[0].page, []).append((start, paragraph))
        start += len(paragraph.markdown) + 2
    for level, title, page in outline:
        on_page = by_page.get(page) or by_page.get(page + 1) or []
        titled = [n for n, (_, e) in enumerate(on_page) if _is_titled(e.markdown, title)]
        first = titled[0] if titled else 0
        if first == 1 and on_page[0][1].level:  # As "Chapter 3" stands above its name.
            first = 0
        if on_page:
            yield level, title, on_page[first][0]


def _is_titled(text: str, title: str) -> bool:
    text, title = (regex.sub(r"[\W\d]", "", each.casefold()) for each in (text[:200], title))
    return bool(title) and title in text and len(text) < len(title) + 20
