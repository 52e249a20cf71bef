"""Accounts, whose entries have no rules between them, and whose totals are ruled off."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import regex

from vaak.books.pdf.page import Line

FIGURE = regex.compile(r"\W*\d[\d\W]*")
# A row's cells: the lines of each, and how many rows and columns it spans.
Band = Sequence[tuple[list[Line], int, int]]


class Filled(NamedTuple):
    """A cell with its lines. It spans `height` rows and `width` columns."""

    row: int
    left: float
    lines: list[Line]
    height: int
    width: int


def ledger_rows(cells: list[Filled], has_double_rule: bool) -> dict[int, list[Band]]:
    """The rows to read in the place of some ruled rows: one for each line of print.

    The rules of a total cross only the amounts, so the other cells merely seem to span rows.
    """
    entries: dict[int, list[Band]] = {}
    for first, height in sorted({(e.row, e.height) for e in cells if e.height > 1}):
        rows = range(first, first + height)
        body = [cell for cell in cells if cell.row < rows.stop and cell.row + cell.height > first]
        if all(cell.row in rows for cell in body) and _is_ledger(body, height, has_double_rule):
            entries |= {row: [] for row in rows} | {first: _by_line(body)}
    return entries


def _is_ledger(body: list[Filled], height: int, has_double_rule: bool) -> bool:
    amounts = [cell.lines for cell in body if cell.height != height and cell.lines]
    are_figures = all(FIGURE.fullmatch(line.text) for lines in amounts for line in lines)
    is_list = any(len(lines) > 1 for lines in amounts)
    has_entries = any(len(cell.lines) > 1 for cell in body if cell.height == height)
    return bool(amounts) and are_figures and (has_double_rule or (is_list and has_entries))


def _by_line(body: list[Filled]) -> list[Band]:
    widths = {cell.left: cell.width for cell in sorted(body, key=lambda cell: cell.left)}
    placed = [(line, cell.left) for cell in body for line in cell.lines]
    rows: list[list[tuple[Line, float]]] = []
    for line, left in sorted(placed, key=lambda each: each[0].top):
        if not (rows and rows[-1][0][0].shares_row_with(line)):
            rows.append([])
        rows[-1].append((line, left))
    return [
        [([e for e, at in row if at == left], 1, width) for left, width in widths.items()]
        for row in rows
    ]
