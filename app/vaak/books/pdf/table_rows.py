"""A table's printed rows as sentences, with the names of their columns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import regex

from vaak.books.pdf.page import Line, PrintedCell
from vaak.books.tables import arranged, worded

_NAME = regex.compile(r"\W*\p{L}.{0,60}(?<![.।]\s*)|.{0,12}\bNo\.")


def with_tables_worded(lines: list[Line]) -> Iterator[Line]:
    """A ruled table that goes on over a page keeps its header, whether or not that is repeated."""
    for _, group in groupby(_with_shapes(lines), key=lambda each: each[0]):
        rows = [line for _, line in group]
        yield from _sentences(rows) if rows[0].cells and len(rows) > 1 else rows


def _with_shapes(lines: list[Line]) -> Iterator[tuple[int, Line]]:
    """The rows of one table have one number."""
    number = 0
    for before, line in zip([None, *lines], lines, strict=False):
        number += not (before and before.cells and line.cells and _is_same_table(before, line))
        yield number, line


def _is_same_table(before: Line, line: Line) -> bool:
    if before.is_ruled and line.is_ruled and before.page == line.page:
        return (before.left, before.right) == (line.left, line.right)
    widths = {sum(cell.columns for cell in each.cells) for each in (before, line)}
    is_next = before.page != line.page or 0 < line.top - before.top < 3 * line.size
    return before.is_ruled == line.is_ruled and len(widths) == 1 and is_next


def _sentences(lines: list[Line]) -> Iterator[Line]:
    first = lines[0]
    lines = [first, *(e for e in lines[1:] if e.text != first.text or e.page == first.page)]
    rows = [list(line.cells) for line in lines]
    if _names_columns(lines):
        rows[0] = [replace(cell, is_header=True) for cell in rows[0]]
    said = arranged(rows)
    if not first.is_ruled and not any(value.names for values in said for value in values):
        yield from lines
        return
    line_of = {id(cell): line for line, row in zip(lines, rows, strict=True) for cell in row}
    left_out = tuple(omission for line in lines for omission in line.left_out)
    for sentence, values in zip(worded(rows), said, strict=True):
        cells = [cell for value in values for cell in (*value.names, value.cell)]
        equations = [e for cell in cells if isinstance(cell, PrintedCell) for e in cell.equations]
        line = line_of.get(id(values[-1].cell), first)
        yield replace(line, text=sentence, equations=tuple(equations), left_out=left_out)
        left_out = ()


def _names_columns(lines: list[Line]) -> bool:
    """Three ruled columns or more, under short names of which none is a figure or a sentence."""
    names = [cell.text for cell in lines[0].cells]
    is_ruled = lines[0].is_ruled and len(names) > 2 and len(lines) > 2
    return is_ruled and all(_NAME.fullmatch(name) for name in names) and len(names[0]) > 1
