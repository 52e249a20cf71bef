"""A page's own text, in the order that PDFium gives it."""

from __future__ import annotations

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import pypdfium2
import regex
from pypdfium2 import raw

from vaak.books.book import Omission, Reason
from vaak.books.html.prose import RAISED_DIGITS
from vaak.books.legacy_fonts import language_of_font
from vaak.books.pdf.page import Line, Page
from vaak.text.scripts import BRAHMIC

# PDFium gives U+0002 for a hyphen that ends a line, and no line break after it.
_LINE = regex.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_LOST = regex.compile(r"[\0\x01\x03-\x08\x0e-\x1f\ufffd]|(?<=\w)\p{Co}|\p{Co}(?=\w)")
_UNPRINTED = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\ufffd-\uffff]")
_INDIAN_SPACE = regex.compile(rf"(?<=[{BRAHMIC}]) (?=[{BRAHMIC}])")
_FIGURES = regex.compile(r"(?<![0-9])[0-9]+")
_WORD = regex.compile(r"\S+")
# Numerals, Latin words, and the lone letter that numbers an item of a list.
_UNSHAPED = regex.compile(r"(?m)[A-Za-z\d](?:[!-~\d]*[A-Za-z\d%])?|(?<=^\(?)\p{Lo}(?=[.)] )")
_DROP_CAP, _RAISED_SIZE, _RISE = 1.6, 0.8, 0.15  # In ems.
_SPARSE, _CELL_GAP = 0.62, 1.2  # In ems, a letter and a space.
_MOST_STRAY_WORDS = 2
_STROKES_OF_A_DRAWING = 100


class TextLayer:
    def __init__(self, page: pypdfium2.PdfPage, index: int) -> None:
        self._page, self._index = page, index
        self._letters = page.get_textpage()
        handle = self._letters.raw
        codes = (raw.FPDFText_GetUnicode(handle, n) for n in range(self._letters.count_chars()))
        self._text = "".join(chr(min(code, 0x10FFFF)) for code in codes)

    def read(self) -> Page:
        lines: list[Line] = []
        for found in _LINE.finditer(self._text):
            line = self._line(found.start(), found.start() + len(found[0].rstrip()))
            if lines and _goes_on(lines[-1], line):  # PDFium breaks a line at a raised figure.
                line = self._joined(lines.pop(), line, found.start())
            if line.text:
                lines.append(line)
        objects = list(self._page.get_objects())
        kinds = Counter(each.type for each in objects)
        has_picture = (
            kinds[raw.FPDF_PAGEOBJ_IMAGE] or kinds[raw.FPDF_PAGEOBJ_PATH] > _STROKES_OF_A_DRAWING
        )
        return Page(
            self._index,
            self._page.get_height(),
            lines,
            bool(has_picture),
            self._legacy_font(),
            len(_LOST.findall(self._text)) + self._unmapped(),
            self._split_words(),
            picture_share=self._picture_share(objects) if kinds[raw.FPDF_PAGEOBJ_IMAGE] else 0,
            left_out=self._words_with_lost_glyphs(),
            is_empty=not objects,
        )

    def numerals_and_latin(self) -> Iterator[Line]:
        """These are right even where the Indian letters around them are not."""
        for found in _UNSHAPED.finditer(self._text):
            is_ascii_figure = found[0].isascii() and not any(map(str.isalpha, found[0]))
            legacy = language_of_font(self._font(found.start()))
            # Nepal's legacy fonts have letters in the places of the figures.
            if not legacy or (is_ascii_figure and legacy.code != "ne"):
                yield self._line(*found.span())

    def _picture_share(self, objects: list[pypdfium2.PdfObject]) -> float:
        """A picture inside a form has the form's own units, so the form is measured instead."""
        area = 0.0
        for each in objects:
            if each.level == 0 and each.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
                left, bottom, right, top = each.get_bounds()
                area += (right - left) * (top - bottom)
        return area / max(1.0, float(math.prod(self._page.get_size())))

    def _words_with_lost_glyphs(self) -> list[Omission]:
        words = (word for word in _WORD.findall(self._text) if _LOST.search(word))
        return [
            Omission(Reason.ILLEGIBLE, _LOST.sub("\ufffd", word), page=self._index + 1)
            for word in words
            if any(map(str.isalnum, word))
        ]

    def _joined(self, before: Line, line: Line, start: int) -> Line:
        """`line` begins at `start`, on the row of `before`."""
        figures = _FIGURES.match(line.text)
        is_close = line.left - before.right < 0.5 * before.size
        if figures and is_close and self._is_raised(start, before.size, before.bottom):
            text = before.text + figures[0].translate(RAISED_DIGITS) + line.text[figures.end() :]
        else:
            text = f"{before.text} {line.text}"
        return replace(before, text=text, right=line.right)

    def _is_raised(self, index: int, size: float, bottom: float) -> bool:
        is_small = 0.4 * size < self._size(index) < _RAISED_SIZE * size
        return is_small and self._box(index)[3] < bottom - _RISE * size

    def _line(self, start: int, end: int) -> Line:
        step = max(1, (end - start) // 7)
        printed = [n for n in range(start, end, step) if not self._text[n].isspace()]
        size = median(map(self._size, printed))
        usual = min(printed, key=lambda n: abs(self._size(n) - size))
        corners = [self._box(n) for n in (start, usual, end - 1)]
        left, right = min(box[0] for box in corners), max(box[2] for box in corners)
        _, top, _, bottom = corners[1]

        def with_raised_digits(figures: regex.Match[str]) -> str:
            if not self._is_raised(start + figures.end() - 1, size, bottom):
                return figures[0]
            return "".join(
                digit.translate(RAISED_DIGITS) if self._is_raised(index, size, bottom) else digit
                for index, digit in enumerate(figures[0], start + figures.start())
            )

        is_sparse = right - left > _SPARSE * size * (end - start)
        text = self._with_cells(start, end, size) if is_sparse else self._text[start:end]
        text, is_row = _FIGURES.sub(with_raised_digits, text), is_sparse and "\t" in text
        if text[1:2] == " " and self._size(start) > _DROP_CAP * size:
            text = with_drop_cap(text[0], text[2:])
        text = _UNPRINTED.sub("", text.replace("\x02", "-").replace("\t", ", " if is_row else " "))
        return Line(text.strip(), round(size, 1), left, top, right, bottom, self._index, is_row)

    def _box(self, index: int) -> tuple[float, float, float, float]:
        """As the page is shown, which may be turned or cropped."""
        left, bottom, right, top = self._letters.get_charbox(index, loose=True)
        page_left, page_bottom, page_right, page_top = self._page.get_bbox()
        left, right, top, bottom = (
            left - page_left,
            right - page_left,
            page_top - top,
            page_top - bottom,
        )
        width, height = page_right - page_left, page_top - page_bottom
        for _ in range(self._page.get_rotation() // 90):
            left, top, right, bottom = height - bottom, left, height - top, right
            width, height = height, width
        return left, top, right, bottom

    def _size(self, index: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._letters.raw, index, matrix)
        size: float = raw.FPDFText_GetFontSize(self._letters.raw, index)
        return abs(size) * math.hypot(matrix.c, matrix.d)

    def _font(self, index: int) -> str:
        name = ctypes.create_string_buffer(256)
        raw.FPDFText_GetFontInfo(self._letters.raw, index, name, len(name), None)
        return name.value.decode(errors="replace")

    def _legacy_font(self) -> str | None:
        fonts = Counter(
            self._font(word.start()) for word in regex.finditer("[A-Za-z]+", self._text)
        )
        used = (name for name, count in fonts.most_common() if count > _MOST_STRAY_WORDS)
        return next(filter(language_of_font, used), None)

    def _unmapped(self) -> int:
        """Glyphs for which the font gives no letter. PDFium gives their numbers as if it did."""
        odd = regex.finditer(r"[^\s\x02a-z]", self._text)
        return sum(raw.FPDFText_HasUnicodeMapError(self._letters.raw, e.start()) == 1 for e in odd)

    def _split_words(self) -> int:
        """PDFium guesses at spaces, and takes the width of a vowel sign for one."""
        spaces = [found.start() for found in _INDIAN_SPACE.finditer(self._text)]
        guessed = [n for n in spaces if raw.FPDFText_IsGenerated(self._letters.raw, n)]
        return (
            len(guessed) if len(guessed) < len(spaces) else 0
        )  # Some PDFs have none of their own.

    def _with_cells(self, start: int, end: int, size: float) -> str:
        """A table's row has a tab between its cells."""
        letters = list(self._text[start:end])
        spaces = [start + found.start() for found in regex.finditer(" ", self._text[start:end])]
        gaps = [n for n in spaces if self._box(n + 1)[0] - self._box(n - 1)[2] > _CELL_GAP * size]
        for index in gaps if len(gaps) > 1 else ():
            letters[index - start] = "\t"
        return "".join(letters)


def _goes_on(before: Line, line: Line) -> bool:
    is_drop_cap = before.size > _DROP_CAP * line.size and len(before.text) <= 2
    return line.shares_row_with(before) and line.left > before.right - 2 and not is_drop_cap


def with_drop_cap(letter: str, rest: str) -> str:
    """A and I may be whole words. The rest of the word is often in small capitals."""
    from wordfreq import zipf_frequency  # Slow to import, and seldom needed.

    word = regex.split(r"\P{L}", rest, maxsplit=1)[0]
    rest = word.lower() + rest[len(word) :] if word.isupper() else rest
    is_joined = zipf_frequency(letter[-1] + word, "en") > zipf_frequency(word, "en") - 1
    return letter + rest if letter[-1] not in "AIO" or is_joined else f"{letter} {rest}"
