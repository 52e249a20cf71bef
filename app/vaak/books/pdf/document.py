"""A whole PDF, with its chapters from its outline."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from vaak.books.archive import LOCKED
from vaak.books.book import Book, Entry, Reading, Unread, Unreadable
from vaak.books.draft import Draft
from vaak.books.pdf.damage import Damage
from vaak.books.pdf.doubts import doubt_about
from vaak.books.pdf.faults import NO_LAYER, faults_of, forced
from vaak.books.pdf.furniture import body_lines, body_size
from vaak.books.pdf.margins import NEIGHBOURS, Margins
from vaak.books.pdf.page import Page, letters_of
from vaak.books.pdf.paragraph import Paragraph
from vaak.books.pdf.prose import paragraphs_of
from vaak.books.pdf.recognition import Recognition
from vaak.books.pdf.scans import has_hidden_text, is_scan
from vaak.books.pdf.selection import chosen_pages
from vaak.books.pdf.text_layer import TextLayer

# PDFium may be used by only one thread at a time, whatever the document.
_PDFIUM = threading.Lock()
_DAMAGED = "it is damaged"


def read(path: Path, reading: Reading) -> Book:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
            chosen = chosen_pages(reading.pages, len(document))
            pages = list(_pages(document, Damage(document, path.read_bytes()), chosen))
            for page in pages:
                page.is_scan = is_scan(document, page, pages)
            notes = _mend(document, pages, reading)
            compared = _with_neighbours(document, pages, chosen)
            facts, outline = document.get_metadata_dict(), list(_outline(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(LOCKED) from error
        raise Unreadable("is damaged, or is not a PDF") from error
    for page in pages:
        page.unread = page.unread or doubt_about(page)
    unread = [page for page in pages if page.unread]
    if not any(page.lines for page in pages):
        raise Unreadable(_why_empty(pages, reading))
    _match_sizes(pages)
    size = body_size(pages)
    titles = [facts["Title"], facts["Author"], *(title for _, title, _ in outline)]
    lines, left_out_first = body_lines(pages, Margins(compared, size, titles), size, reading)
    paragraphs = list(paragraphs_of(lines, pages, size))
    draft = Draft()
    for omission in left_out_first:
        draft.omit(omission)
    for number, paragraph in enumerate(paragraphs):
        draft.anchor(number)
        paragraph.write(draft)
    text = draft.finish()
    contents = tuple(
        Entry(level, title, draft.anchors.get(number, len(text)))
        for level, title, number in _placed(outline, paragraphs)
    )
    return Book(
        text,
        facts["Title"] or None,
        facts["Author"] or None,
        notes=notes,
        contents=contents,
        left_out=tuple(draft.left_out),
        unread=tuple(_unread(page, paragraphs, draft, len(text)) for page in unread),
    )


def _pages(document: pypdfium2.PdfDocument, damage: Damage, chosen: set[int]) -> Iterator[Page]:
    """One that is not `chosen` is blank, so that every page keeps its place."""
    for index in range(len(document)):
        if index not in chosen:
            yield Page(index, 1, [])
            continue
        try:
            with closing(document[index]) as shown:
                page = TextLayer(shown, index).read()
                page.has_hidden_text = has_hidden_text(shown, page)
        except pypdfium2.PdfiumError:
            yield Page(index, 1, [], unread=_DAMAGED)
        else:
            yield replace(page, unread=_DAMAGED) if damage.is_on(index, page.is_empty) else page


def _with_neighbours(
    document: pypdfium2.PdfDocument, pages: list[Page], chosen: set[int]
) -> list[Page]:
    """A running head is known by the pages around it, whether or not they are `chosen`."""
    near = {index + step for index in chosen for step in range(-NEIGHBOURS, NEIGHBOURS + 1)}
    compared = list(pages)
    for index in near.intersection(range(len(pages))) - chosen:
        # Damage to a page that was not asked for is no loss.
        with suppress(pypdfium2.PdfiumError), closing(document[index]) as shown:
            compared[index] = TextLayer(shown, index).read()
    return compared


def _unread(page: Page, paragraphs: list[Paragraph], draft: Draft, end: int) -> Unread:
    """It stands before the first paragraph that begins on it or after it."""
    later = (n for n, each in enumerate(paragraphs) if each.lines[0].page >= page.number - 1)
    start = next((draft.anchors[n] for n in later if n in draft.anchors), end)
    return Unread(f"page {page.number}", page.unread or "", start)


def _mend(document: pypdfium2.PdfDocument, pages: list[Page], reading: Reading) -> tuple[str, ...]:
    """Gives the notes for the user. With no OCR, a faulty layer is read as it is, and is named."""
    faults = faults_of(pages)
    if reading.ocr == "never":
        for index, fault in faults.items():
            if fault != NO_LAYER or pages[index].is_scan:
                pages[index].unread = f"it has {fault.name}, and OCR is turned off"
        return ()
    if reading.ocr == "always":
        faults = forced(faults, pages)
    return Recognition(document, pages, faults, reading).mend_pages() if faults else ()


def _why_empty(pages: list[Page], reading: Reading) -> str:
    if cause := next((page.unread for page in pages if page.unread), None):
        return cause.removeprefix("it ")
    where = f" on pages {reading.pages}" if reading.pages else ""
    return f"has {NO_LAYER.name}{where}, and no pictures in which print could be read"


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
    """The number of the paragraph of its page that has its title, or else of that page's first."""
    by_page: dict[int, list[tuple[int, Paragraph]]] = {}
    for number, paragraph in enumerate(paragraphs):
        by_page.setdefault(paragraph.lines[0].page, []).append((number, paragraph))
    for level, title, page in outline:
        on_page = by_page.get(page) or by_page.get(page + 1) or []
        titled = [n for n, (_, e) in enumerate(on_page) if _is_titled(e.text, title)]
        first = titled[0] if titled else 0
        if first == 1 and on_page[0][1].level:  # As "Chapter 3" stands above its name.
            first = 0
        if on_page:
            yield level, title, on_page[first][0]


def _is_titled(text: str, title: str) -> bool:
    text, title = letters_of(text[:200]), letters_of(title)
    return bool(title) and title in text and len(text) < len(title) + 20
