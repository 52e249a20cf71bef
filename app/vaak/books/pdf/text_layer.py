"""A page's own text, as lines in the order in which they are read."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pypdfium2
import regex

from vaak.books.book import Omission, Reason
from vaak.books.legacy_fonts import language_of_font
from vaak.books.pdf import stacks, symbols
from vaak.books.pdf.drawing import Drawing, Frame
from vaak.books.pdf.glyphs import Glyphs
from vaak.books.pdf.grids import grids_of, panel_edges, table_in
from vaak.books.pdf.layout import laid_out
from vaak.books.pdf.overlays import join_underlined_signs, take_watermark
from vaak.books.pdf.page import Line, Page
from vaak.books.pdf.pool import Pool
from vaak.books.pdf.rows import Rows
from vaak.text.scripts import BRAHMIC

# PDFium gives U+0002 for a hyphen that ends a line, and no line break after it.
_LOST = regex.compile(r"[\0\x01\x03-\x08\x0e-\x1f\ufffd\p{Co}](?:(?<!\p{Co})|(?<=\w.)|(?=\w))")
_INDIAN_SPACE = regex.compile(rf"(?<=[{BRAHMIC}]) (?=[{BRAHMIC}])")
_WORD = regex.compile(r"\S+")
# Numerals, Latin words, and the lone letter that numbers an item of a list.
_UNSHAPED = regex.compile(r"(?m)[A-Za-z\d](?:[!-~\d]*[A-Za-z\d%])?|(?<=^\(?)\p{Lo}(?=[.)] )")
_MOST_STRAY_WORDS = 2
_STROKES_OF_A_DRAWING = 100


class TextLayer:
    def __init__(self, page: pypdfium2.PdfPage, index: int) -> None:
        self._page, self._index = page, index
        frame = Frame(page)
        self._drawing = Drawing(page, frame)
        self._fonts = set(self._drawing.fonts.values())
        self._glyphs = Glyphs(page, frame, self._drawing.fonts)
        self._signs = symbols.decode(self._glyphs, self._fonts)
        join_underlined_signs(self._glyphs, self._drawing.across)
        self._text = self._glyphs.text
        self._pool = Pool(self._glyphs)
        self._rows = Rows(self._pool, index)

    def read(self) -> Page:
        drawing, lost = self._drawing, len(_LOST.findall(self._text))
        area = max(1.0, float(math.prod(self._page.get_size())))
        return Page(
            self._index,
            self._page.get_height(),
            self._lines() if len(self._glyphs.printed) else [],
            bool(drawing.pictures or drawing.paths > _STROKES_OF_A_DRAWING),
            self._legacy_font(),
            lost + self._unmapped(),
            self._split_words(),
            picture_share=drawing.picture_area / area if drawing.pictures else 0,
            left_out=self._words_with_lost_glyphs() if lost else [],
            is_empty=drawing.is_empty,
        )

    def numerals_and_latin(self) -> Iterator[Line]:
        """These are right even where the Indian letters around them are not."""
        for found in _UNSHAPED.finditer(self._text):
            is_ascii_figure = found[0].isascii() and not any(map(str.isalpha, found[0]))
            legacy = language_of_font(self._glyphs.style(found.start()).font)
            # Nepal's legacy fonts have letters in the places of the figures.
            if not legacy or (is_ascii_figure and legacy.code != "ne"):
                yield self._rows.line(*found.span())

    def _lines(self) -> list[Line]:
        pool, drawing = self._pool, self._drawing
        watermark = take_watermark(pool, self._index)
        across = drawing.across + panel_edges(drawing.panels, drawing.down)
        grids, bars, uprights = grids_of(across, drawing.down)
        stacks.build(pool, bars, uprights, drawing.slants)
        lines = [row for grid in grids for row in table_in(grid, pool, self._rows)]
        lines += self._rows.lines(np.flatnonzero(pool.is_free), list(pool.built.values()))
        return laid_out([line for _, line in sorted(lines, key=lambda each: each[0])]) + watermark

    def _words_with_lost_glyphs(self) -> list[Omission]:
        words = (word for word in _WORD.findall(self._text) if _LOST.search(word))
        return [
            Omission(Reason.ILLEGIBLE, _LOST.sub("\ufffd", word), page=self._index + 1)
            for word in words
            if any(map(str.isalnum, word))
        ]

    def _legacy_font(self) -> str | None:
        if not any(map(language_of_font, self._fonts)):
            return None
        words = regex.finditer("[A-Za-z]+", self._text)
        fonts = Counter(self._glyphs.style(word.start()).font for word in words)
        used = (name for name, count in fonts.most_common() if count > _MOST_STRAY_WORDS)
        return next(filter(language_of_font, used), None)

    def _unmapped(self) -> int:
        printed = self._glyphs.printed
        codes = self._glyphs.codes[printed]
        odd = printed[((codes < ord("a")) | (codes > ord("z"))) & (codes != 2)].tolist()
        return self._glyphs.count_unmapped([index for index in odd if index not in self._signs])

    def _split_words(self) -> int:
        """PDFium guesses at spaces, and takes the width of a vowel sign for one."""
        if self._text.isascii():
            return 0
        spaces = [found.start() for found in _INDIAN_SPACE.finditer(self._text)]
        guessed = sum(map(self._glyphs.is_guessed, spaces))
        return guessed if guessed < len(spaces) else 0  # Some PDFs have none of their own.
