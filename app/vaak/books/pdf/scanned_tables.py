"""Keeps the rows of a scanned table together. Tesseract reads some by columns, and all by lines."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from vaak.books.pdf.page import Line
from vaak.books.pdf.rules import Rules
from vaak.books.pdf.tesseract import Picture, Word, box_of, rows_of

_SAME_RULE = 6  # In points.
_CELL_GAP, _WIDEST_HANG = 1.6, 3  # In heights of a line.
_MOST_WORDS_OF_A_CELL = 4


@dataclass
class Row:
    """A line of print has one cell, and a row of a table has several."""

    cells: list[list[Word]]

    @property
    def words(self) -> list[Word]:
        return [word for cell in self.cells for word in cell]


def rows_on(picture: Picture, words: list[Word]) -> list[Row]:
    """In reading order. A table's row stands where the first of its words did."""
    ruled = _ruled_rows(picture, words)
    taken = {word for row in ruled for word in row.words}
    loose = _with_figures(rows_of(word for word in words if word not in taken))
    places = {word: place for place, word in enumerate(words)}
    firsts = sorted(min(map(places.__getitem__, row.words)) for row in ruled)
    placed = list(zip(firsts, ruled, strict=True))  # From the top down, however they were read.
    placed += [(places[first], Row(_parted(line))) for first, line in loose]
    return [row for _, row in sorted(placed, key=lambda each: each[0])]


def _ruled_rows(picture: Picture, words: list[Word]) -> list[Row]:
    rules = Rules(picture)
    cells: dict[Line, list[Word]] = {}
    for word in words:
        if cell := rules.cell_around(word.box):
            same = (each for each in cells if _is_same_cell(each, cell))
            cells.setdefault(next(same, cell), []).append(word)
    rows: list[list[Line]] = []
    for cell in sorted(cells, key=lambda each: each.left):
        # Each is matched to its neighbour, as the rules of a tilted page climb.
        level = (row for row in rows if abs(row[-1].top - cell.top) < _SAME_RULE)
        if row := next(level, None):
            row.append(cell)
        else:
            rows.append([cell])
    rows.sort(key=lambda row: row[0].top)
    return [Row([_in_order(cells[cell]) for cell in row]) for row in rows if len(row) > 1]


def _is_same_cell(one: Line, other: Line) -> bool:
    return abs(one.left - other.left) < _SAME_RULE and abs(one.top - other.top) < _SAME_RULE


def _in_order(words: list[Word]) -> list[Word]:
    lines = sorted(rows_of(words), key=lambda line: box_of(line).top)
    return [word for line in lines for word in line]


def _with_figures(lines: list[list[Word]]) -> list[tuple[Word, list[Word]]]:
    """A column of figures joins the lines beside it. Each line comes with its first own word."""
    figures: list[list[Word]] = []
    for _, group in groupby(lines, lambda line: line[0].row[0]):
        block = list(group)
        is_narrow = median(map(len, block)) <= _MOST_WORDS_OF_A_CELL
        if is_narrow and 2 * sum(map(_is_figure, block)) >= len(block):
            figures += block
    boxes = [box_of(line) for line in figures]
    in_columns = [
        line
        for line, box in zip(figures, boxes, strict=True)
        if sum(map(box.shares_column_with, boxes)) > 1
    ]
    joined = {line[0]: line for line in lines}
    for line in sorted(in_columns, key=lambda each: -each[0].box.left):
        whole = joined[line[0]]
        box = box_of(whole)
        beside = [e for e in joined if e != line[0] and box_of(joined[e]).shares_row_with(box)]
        before = [e for e in beside if e.box.left < box.left]
        if beside:
            first = min(before or beside, key=lambda each: abs(each.box.left - box.left))
            joined[first] = sorted(joined[first] + joined.pop(line[0]), key=lambda e: e.box.left)
    return _with_labels(joined)


def _with_labels(lines: dict[Word, list[Word]]) -> list[tuple[Word, list[Word]]]:
    """A lone word that hangs before a line, such as a clause's number, is read with it."""
    blocks = Counter(first.row[:2] for first in lines)
    for label in [e for e, line in lines.items() if len(line) == 1 and blocks[e.row[:2]] == 1]:
        for first, line in lines.items():
            gap = line[0].box.left - label.box.right
            if 0 < gap < _WIDEST_HANG * first.row_height and label.box.shares_row_with(first.box):
                lines[first] = lines.pop(label) + line
                break
    return list(lines.items())


def _is_figure(line: list[Word]) -> bool:
    text = "".join(word.text for word in line)
    return 0 < sum(map(str.isdigit, text)) >= sum(map(str.isalpha, text)) / 2


def _parted(line: list[Word]) -> list[list[Word]]:
    """Into cells, if a figure stands well apart in it."""
    cells = [[line[0]]]
    for before, word in pairwise(line):
        if word.box.left - before.box.right > _CELL_GAP * word.row_height:
            cells.append([])
        cells[-1].append(word)
    return cells if any(map(_is_figure, cells[1:])) else [line]
