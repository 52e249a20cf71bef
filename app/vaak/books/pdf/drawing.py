"""What a page draws: its fonts, its pictures, and the rules of its fractions and tables."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

_THICKEST_RULE, _SHORTEST_RULE = 2.6, 2.7
# A path with more corners is a picture, and so is a page with more paths.
_MOST_CORNERS, _MOST_PATHS = 60, 4000
_DEEPEST_FORM = 15


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Rule(NamedTuple):
    """It runs from `start` to `end`, across the page or down it, at `place` on the other axis."""

    start: float
    end: float
    place: float


class Frame:
    """Turns a PDF's own points into those of the page as it is shown, turned or cropped."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._left, bottom, right, self._top = page.get_bbox()
        self._width, self._height = right - self._left, self._top - bottom
        self.turns: int = page.get_rotation() // 90

    def point(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Takes numbers, or arrays of them."""
        x, y, width, height = x - self._left, self._top - y, self._width, self._height
        for _ in range(self.turns):
            x, y, width, height = height - y, x, height, width
        return x, y

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        if not self.turns and left <= right and bottom <= top:
            return Box(left - self._left, self._top - top, right - self._left, self._top - bottom)
        (x, y), (other_x, other_y) = self.point(left, top), self.point(right, bottom)
        return Box(min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y))


def address_of(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


class Drawing:
    """`fonts` has the font's name for each text object, by its address. `panels` are boxes."""

    def __init__(self, page: pypdfium2.PdfPage, frame: Frame) -> None:
        self.fonts: dict[int, str] = {}
        self.across: list[Rule] = []
        self.down: list[Rule] = []
        self.slants: list[Box] = []
        self.panels: list[Box] = []
        self.paths = self.pictures = 0
        self.picture_area = 0.0
        self._frame = frame
        self._names: dict[int, str] = {}
        count = raw.FPDFPage_CountObjects(page.raw)
        self.is_empty = count < 1
        for number in range(count):
            self._visit(raw.FPDFPage_GetObject(page.raw, number), pypdfium2.PdfMatrix(), 0)

    def _visit(self, drawn: Any, matrix: pypdfium2.PdfMatrix, depth: int) -> None:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            self.fonts[address_of(drawn)] = self._name(raw.FPDFTextObj_GetFont(drawn))
            return
        self.paths += kind == raw.FPDF_PAGEOBJ_PATH
        self.pictures += kind == raw.FPDF_PAGEOBJ_IMAGE
        if kind == raw.FPDF_PAGEOBJ_PATH and self.paths > _MOST_PATHS:
            return
        box = self._bounds(drawn, matrix)
        # A picture inside a form may be clipped, so the form is measured instead.
        if not depth and kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM):
            self.picture_area += (box.right - box.left) * (box.bottom - box.top)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            inner = _matrix_of(drawn).multiply(matrix)
            for number in range(raw.FPDFFormObj_CountObjects(drawn)):
                self._visit(raw.FPDFFormObj_GetObject(drawn, number), inner, depth + 1)
        elif min(box.right - box.left, box.bottom - box.top) <= _THICKEST_RULE:
            self._add(box, _THICKEST_RULE)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            if raw.FPDFPath_CountSegments(drawn) in (4, 5):
                self.panels.append(box)
            for stroke in self._strokes(drawn, matrix):
                self._add(stroke, 0.3)

    def _add(self, box: Box, thickest: float) -> None:
        width, height = box.right - box.left, box.bottom - box.top
        if max(width, height) < _SHORTEST_RULE:
            return
        if height <= thickest:
            self.across.append(Rule(box.left, box.right, (box.top + box.bottom) / 2))
        elif width <= thickest:
            self.down.append(Rule(box.top, box.bottom, (box.left + box.right) / 2))
        else:
            self.slants.append(box)

    def _strokes(self, path: Any, outer: pypdfium2.PdfMatrix) -> Iterator[Box]:
        """The straight parts of a path that is drawn in outline."""
        count, fill, is_stroked = raw.FPDFPath_CountSegments(path), ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
        if count > _MOST_CORNERS or not is_stroked.value:
            return
        matrix = _matrix_of(path).multiply(outer)
        x, y, before = ctypes.c_float(), ctypes.c_float(), (0.0, 0.0)
        for number in range(count):
            segment = raw.FPDFPath_GetPathSegment(path, number)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = matrix.on_point(x.value, y.value)
            if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                yield self._frame.box(before[0], before[1], point[0], point[1])
            before = point

    def _bounds(self, drawn: Any, matrix: pypdfium2.PdfMatrix) -> Box:
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(drawn, *edges)
        return self._frame.box(*matrix.on_rect(*(edge.value for edge in edges)))

    def _name(self, font: Any) -> str:
        address = address_of(font)
        if address not in self._names:
            name = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, name, len(name))
            self._names[address] = name.value.decode(errors="replace")
        return self._names[address]


def _matrix_of(drawn: Any) -> pypdfium2.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(drawn, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix)
