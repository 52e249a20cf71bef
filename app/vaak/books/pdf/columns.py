"""Puts right the order of columns, which a PDF may draw in any order."""

from __future__ import annotations

from math import inf

import regex

from vaak.books.pdf.page import Line

# A run of lines, after the box that holds it.
Block = tuple[Line, list[Line]]
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_FEWEST_LINES, _SHORTEST_LINE = 4, 24
# In ems. A table's rows are rightly read across, so a fault is looked for only within one.
_WIDEST_GUTTER, _GAP_BETWEEN_ROWS, _GAP_BETWEEN_SECTIONS = 5, 0.8, 3


def by_columns(blocks: list[Block]) -> list[Block]:
    """Where two columns of prose stand side by side, the left is read whole and then the right."""
    prose = sorted((box for box, run in blocks if _is_prose(run)), key=lambda box: box.left)
    for left in prose:
        for right in prose:
            if _are_side_by_side(left, right):
                blocks = _mended(blocks, left, right, prose)
    return blocks


def _is_prose(run: list[Line]) -> bool:
    full = sum(len(line.text) >= _SHORTEST_LINE and not line.cells for line in run)
    return full >= _FEWEST_LINES and not _RIGHT_TO_LEFT.search(run[0].text)


def _are_side_by_side(left: Line, right: Line) -> bool:
    is_level = left.top < right.bottom and right.top < left.bottom
    is_as_wide = 0.8 * (left.right - left.left) < right.right - right.left
    is_as_wide &= 0.8 * (right.right - right.left) < left.right - left.left
    return is_level and is_as_wide and 0 < right.left - left.right < _WIDEST_GUTTER * left.size


def _mended(blocks: list[Block], left: Line, right: Line, prose: list[Line]) -> list[Block]:
    """Only a fault that is plain is mended, as the PDF's own order is nearly always right."""
    boxes = [box for box, _ in blocks]
    in_left = {n for n, box in enumerate(boxes) if box.shares_column_with(left)}
    in_right = {n for n, box in enumerate(boxes) if box.shares_column_with(right)}
    across = in_left & in_right
    upper = max((boxes[n].top for n in across if boxes[n].top < left.top), default=-inf)
    lower = min((boxes[n].top for n in across if boxes[n].top >= left.top), default=inf)
    sided = {n: boxes[n] for n in sorted(in_left ^ in_right) if upper < boxes[n].top < lower}
    close = _band(left, sided, _GAP_BETWEEN_ROWS)
    sides = [n in in_right for n in close if boxes[n] in prose]
    is_cut = len(set(sides)) > 1 and any(close[0] < n < close[-1] for n in across)
    if sides == sorted(sides) and not is_cut:
        return blocks
    band = _band(left, sided, _GAP_BETWEEN_SECTIONS)
    ordered = sorted(band, key=lambda n: n in in_right)
    between = range(band[0], band[-1] + 1)
    strays = [n for n in between if n not in band]
    top = min(boxes[n].top for n in band)
    before = [n for n in strays if boxes[n].top < top]
    after = [n for n in strays if n not in before]
    order = [*before, *ordered, *after]
    return [*blocks[: between.start], *(blocks[n] for n in order), *blocks[between.stop :]]


def _band(first: Line, boxes: dict[int, Line], ems: float) -> list[int]:
    """Those that go up and down from `first` until a gap of so many `ems` crosses both columns."""
    top, bottom, gap = first.top, first.bottom, ems * first.size
    for box in sorted(boxes.values(), key=lambda each: each.top):
        if box.top < bottom + gap:
            bottom = max(bottom, box.bottom)
    for box in sorted(boxes.values(), key=lambda each: -each.bottom):
        if box.bottom > top - gap:
            top = min(top, box.top)
    return [n for n, box in boxes.items() if top <= box.top < bottom]
