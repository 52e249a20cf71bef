"""A page's characters, each with its place and its type. What is printed twice is there once."""

from __future__ import annotations

import ctypes
import math
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import regex
from numpy.typing import NDArray
from pypdfium2 import raw

from vaak.books.pdf.drawing import Box, Frame

Indexes = NDArray[np.intp]
_IS_SPACE = np.isin(np.arange(0x3002), list(map(ord, " \t\r\n\xa0\u2002\u2003\u2009\u202f\u3000")))
_BOLD = regex.compile(r"(?i)bold|demi|black|heavy|-medi(?:ital)?$|cmbx|sfbx")
_ITALIC = regex.compile(r"(?i)ital|obli|-it$|cmmi|cmti|mathmi")
_OVERPRINT = 0.09  # In ems. The narrowest letters are twice as far apart.


def _by_address(function: Any, result: Any, pointers: int = 0) -> Any:
    """A function of a character that takes plain addresses, and so can fill an array quickly."""
    kind = ctypes.PYFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * pointers)
    return ctypes.cast(function, kind)


_ORIGIN = _by_address(raw.FPDFText_GetCharOrigin, ctypes.c_int, pointers=2)
_IS_UNMAPPED = _by_address(raw.FPDFText_HasUnicodeMapError, ctypes.c_int)
_OBJECT = _by_address(raw.FPDFText_GetTextObject, ctypes.c_size_t)


class Style(NamedTuple):
    """`stretch` is how much taller than wide its glyphs are drawn."""

    font: str
    size: float
    stretch: float
    is_upright: bool
    is_bold: bool
    is_italic: bool


class Glyphs:
    """An index counts the characters of `text`. `x` and `y` are where each stands on its baseline.

    `printed` are the indexes of those that are not spaces.
    """

    def __init__(self, page: pypdfium2.PdfPage, frame: Frame, fonts: dict[int, str]) -> None:
        self._letters, self._frame, self._fonts = page.get_textpage(), frame, fonts
        self._handle = self._letters.raw
        self._address = ctypes.addressof(self._handle.contents)
        self._styles: dict[int, Style] = {}
        self._scales: dict[str, float] = {}
        self._rectangle, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._numbers = list(range(max(0, self._letters.count_chars())))
        self.x, self.y = frame.point(*self._origins())
        self.rewrite(self._characters())
        if repeats := self._overprinted():
            self._remove(repeats)

    def rewrite(self, text: str) -> None:
        """Each character keeps its index."""
        self.text = text
        self.codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        self.printed: Indexes = np.flatnonzero(~_IS_SPACE.take(self.codes, mode="clip"))

    def box(self, index: int) -> Box:
        """As wide as its advance, and as high as its font."""
        box = self._rectangle
        raw.FPDFText_GetLooseCharBox(self._handle, self._numbers[index], box)
        return self._frame.box(box.left, box.bottom, box.right, box.top)

    def ink(self, index: int) -> Box:
        return self._frame.box(*self._letters.get_charbox(self._numbers[index]))

    def style(self, index: int) -> Style:
        drawn = _OBJECT(self._address, self._numbers[index])
        if drawn not in self._styles:
            self._styles[drawn] = self._style(index, self._fonts.get(drawn, ""))
        return self._styles[drawn]

    def set_in(self, fonts: set[str]) -> list[int]:
        objects = map(_OBJECT, repeat(self._address), self._numbers)
        wanted = {drawn for drawn, font in self._fonts.items() if font in fonts}
        return [n for n, drawn in enumerate(objects) if drawn in wanted and not self.is_guessed(n)]

    def is_guessed(self, index: int) -> bool:
        """It is a space or a line break that PDFium has put in."""
        return bool(raw.FPDFText_IsGenerated(self._handle, self._numbers[index]) == 1)

    def count_unmapped(self, indexes: list[int]) -> int:
        numbers = map(self._numbers.__getitem__, indexes)
        return list(map(_IS_UNMAPPED, repeat(self._address), numbers)).count(1)

    def is_unmapped(self, index: int) -> bool:
        """Its font gives no letter for it. PDFium gives its number as if it did."""
        return bool(raw.FPDFText_HasUnicodeMapError(self._handle, self._numbers[index]) == 1)

    def _characters(self) -> str:
        """The text in one call is quick, but lacks control characters and marks others U+FFFE."""

        def character(number: int) -> str:
            return chr(min(raw.FPDFText_GetUnicode(self._handle, number), 0x10FFFF))

        count = len(self._numbers)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._handle, 0, count, units) - 1
        text = bytes(units)[: 2 * max(0, written)].decode("utf-16-le", "surrogatepass")
        if not len(text) == written == count:
            return "".join(map(character, self._numbers))
        return regex.sub("\ufffe", lambda found: character(found.start()), text)

    def _origins(self) -> NDArray[np.float64]:
        origins = np.zeros((2, len(self._numbers)))
        xs, ys = (range(e.ctypes.data, e.ctypes.data + e.nbytes, e.itemsize) for e in origins)
        list(map(_ORIGIN, repeat(self._address), self._numbers, xs, ys))
        return origins

    def _style(self, index: int, font: str) -> Style:
        matrix, number = self._matrix, self._numbers[index]
        raw.FPDFText_GetMatrix(self._handle, number, matrix)
        height, width = math.hypot(matrix.c, matrix.d), math.hypot(matrix.a, matrix.b)
        size = abs(raw.FPDFText_GetFontSize(self._handle, number)) * height
        angle = math.atan2(matrix.b, matrix.a) - self._frame.turns * math.pi / 2
        is_upright = math.cos(angle) > 0.98
        if font not in self._scales and is_upright and size:
            self._scales[font] = self._scale(index, size)
        size *= self._scales.get(font, 1)
        return Style(font, size, height / (width or 1), is_upright, *_face_of(font))

    def _scale(self, index: int, size: float) -> float:
        """Some fonts are drawn on a larger square than they declare, so that letters outgrow it."""
        box = self.box(index)
        if box.bottom - box.top < 1.5 * size:
            return 1
        word = regex.match(r"[A-Za-z0-9]{0,12}", self.text, pos=index)
        inks = [self.ink(n) for n in range(*word.span())] if word else []
        is_outgrown = bool(inks) and min(ink.bottom - ink.top for ink in inks) > 0.95 * size
        return (box.bottom - box.top) / size if is_outgrown else 1

    def _overprinted(self) -> set[int]:
        """Bold and shadows are made by printing the same glyphs again, a hair's breadth away."""
        at = self.printed
        codes, x, y = self.codes[at], self.x[at], self.y[at]
        across, down = np.diff(x), np.diff(y)
        is_nudged = (codes[1:] == codes[:-1]) & (np.abs(across) < 1.5) & (np.abs(down) < 1.5)
        goes_back = ((across < 0) & (down < 1.5)) | (down < -5)
        repeats: set[int] = set()

        def has_twin(n: int) -> bool:
            reach = _OVERPRINT * self.style(at[n]).size
            first = n  # The letters of a ligature share one origin.
            while first and x[first - 1] == x[n] and y[first - 1] == y[n]:
                first -= 1
            same = np.flatnonzero(codes[:first] == codes[n])
            return bool(((np.abs(x[same] - x[n]) < reach) & (np.abs(y[same] - y[n]) < reach)).any())

        for n in (np.flatnonzero(is_nudged | goes_back) + 1).tolist():
            while n < len(at) and at[n] not in repeats and has_twin(n):
                repeats.update(range(at[n - 1] + 1, at[n] + 1))
                n += 1
        return repeats

    def _remove(self, indexes: set[int]) -> None:
        kept = [n for n in range(len(self.text)) if n not in indexes]
        self._numbers, self.x, self.y = kept, self.x[kept], self.y[kept]
        self.rewrite("".join(self.text[n] for n in kept))


@cache
def _face_of(font: str) -> tuple[bool, bool]:
    return bool(_BOLD.search(font)), bool(_ITALIC.search(font))
