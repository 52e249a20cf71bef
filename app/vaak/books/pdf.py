"""PDF with a text layer. Its headings and running heads are told by their looks."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import regex
from pdfminer.high_level import extract_pages
from pdfminer.layout import LTChar, LTPage, LTTextBox, LTTextLine
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.psexceptions import PSException
from pdfminer.utils import decode_text

from vaak.books.archive import LOCKED
from vaak.books.book import Book, Unreadable
from vaak.books.html import CONTENTS
from vaak.text.languages import sentence_marks

# The share of a page's height, at its top and at its foot, in which running heads stand.
_MARGIN = 0.12
_HEADING_SIZE, _FOOTNOTE_MARK_SIZE = 1.15, 0.8
_PAGE_NUMBER = regex.compile(r"(?i)\W*(?:page )?(?:\d+|[ivxlc]{1,7})(?: ?(?:of|/) ?\d+)?\W*")
_DOT_LEADER = regex.compile(r"(?:\. ?){4}\s*\d+$")
_ENDS_SENTENCE = regex.compile(rf"""[.!?:{sentence_marks()}]["'”’)]*$""")


@dataclass(frozen=True)
class _Line:
    text: str
    size: int
    page: int
    opens_block: bool
    is_in_margin: bool

    @property
    def shape(self) -> str:
        """What a running head has in common from page to page."""
        return regex.sub(r"[\d\W]+", "", self.text)


def read(data: bytes) -> Book:
    try:
        document = PDFDocument(PDFParser(io.BytesIO(data)))
        lines = [line for page in extract_pages(io.BytesIO(data)) for line in _lines(page)]
        facts = {**(document.info[0] if document.info else {}), **document.catalog}
        values = (resolve1(facts.get(key)) for key in ("Title", "Author", "Lang"))
        title, author, language = (decode_text(v) if isinstance(v, bytes) else None for v in values)
    except PDFEncryptionError as error:
        raise Unreadable(LOCKED) from error
    except (PSException, AssertionError, LookupError, TypeError, ValueError) as error:
        raise Unreadable(f"is damaged, or is not a PDF ({error})") from error
    if not any(line.shape for line in lines):
        raise Unreadable("has no text layer: it may be scanned. Put it through OCR first")
    if 2 * sum("(cid:" in line.text for line in lines) > len(lines):
        raise Unreadable(
            "has fonts that do not say what their letters are. Put it through OCR first"
        )
    return Book(_as_markdown(lines), title, author, language)


def _lines(page: LTPage) -> Iterator[_Line]:
    for box in (each for each in page if isinstance(each, LTTextBox)):
        for number, line in enumerate(box):
            if text := line.get_text().strip():
                sizes = Counter(round(each.size) for each in line if isinstance(each, LTChar))
                size = sizes.most_common(1)[0][0]
                is_in_margin = not _MARGIN < (line.y0 + line.y1) / 2 / page.height < 1 - _MARGIN
                yield _Line(
                    _without_marks(line, size) or text, size, page.pageid, not number, is_in_margin
                )


def _without_marks(line: LTTextLine, size: int) -> str:
    def is_mark(letter: object) -> bool:
        if not isinstance(letter, LTChar):
            return False
        return letter.size < _FOOTNOTE_MARK_SIZE * size and letter.get_text() in "0123456789*†‡"

    return "".join(each.get_text() for each in line if not is_mark(each)).strip()


def _body_of(lines: list[_Line], body_size: int) -> Iterator[_Line]:
    """Without page numbers, running heads and the table of contents."""
    in_margins = Counter(shape for shape, _ in {(e.shape, e.page) for e in lines if e.is_in_margin})
    contents_pages = {line.page for line in lines if CONTENTS.fullmatch(line.text)}
    for line in lines:
        is_heading = line.size >= _HEADING_SIZE * body_size
        repeats = in_margins[line.shape] > 1 or _PAGE_NUMBER.fullmatch(line.text)
        is_running_head = line.is_in_margin and repeats and not is_heading
        may_be_entry = not (is_heading or _ENDS_SENTENCE.search(line.text))
        is_entry = _DOT_LEADER.search(line.text) or (line.page in contents_pages and may_be_entry)
        if not (is_running_head or is_entry or CONTENTS.fullmatch(line.text)):
            yield line


def _as_markdown(lines: list[_Line]) -> str:
    letters: Counter[int] = Counter()
    for line in lines:
        letters[line.size] += 0 if line.is_in_margin else len(line.text)
    body_size = letters.most_common(1)[0][0]
    heading_sizes = sorted(
        (size for size in letters if size >= _HEADING_SIZE * body_size), reverse=True
    )
    parts = []
    previous: _Line | None = None
    for line in _body_of(lines, body_size):
        level = heading_sizes.index(line.size) + 1 if line.size in heading_sizes else 0
        goes_on = previous and previous.size == line.size
        if previous and line.opens_block:
            # A paragraph may run over the end of a page or a column.
            goes_on = goes_on and not level and not _ENDS_SENTENCE.search(previous.text)
        if goes_on:
            parts.append(" " if level else "\n")
        else:
            parts.append("\n\n" + (f"{'#' * min(level, 6)} " if level else ""))
        parts.append(line.text)
        previous = line
    return "".join(parts).strip()
