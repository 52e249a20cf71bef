"""A table's rows as sentences, in which each value follows the name of its column.

No word is added, so the wording suits any language.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import regex

AFTER_NAME, BETWEEN_NAMES, BETWEEN_VALUES = ": ", ", ", "; "
# A longer heading is a sentence, which nobody wants to hear again in every row.
_LONGEST_NAME = 80
_MOST_COLUMNS, _MOST_HEADER_ROWS = 100, 4
_FIGURE = regex.compile(r"\W*(?:Rs\.? ?)?\d[\d\W]*")
_ENDS_SENTENCE = regex.compile(r"[.!?।॥…:;,][\"'”’)\]]*$")


@dataclass(frozen=True, eq=False)
class Cell:
    """It is listed only in the first of the `rows` and `columns` that it spans."""

    text: str
    is_header: bool = False
    rows: int = 1
    columns: int = 1


@dataclass(frozen=True)
class Value:
    """A cell, with the headers that are said before it, from the top down."""

    cell: Cell
    names: tuple[Cell, ...] = ()


Rows = Sequence[Sequence[Cell]]


def worded(rows: Rows) -> list[str]:
    """A sentence for each row, such as "Crop: Rice; Tonnes: 40." """
    sentences = (BETWEEN_VALUES.join(map(_worded, values)) for values in arranged(rows))
    return [sentence + full_stop(sentence) for sentence in sentences]


def full_stop(sentence: str) -> str:
    return "" if _ENDS_SENTENCE.search(sentence[-8:]) else "."


def _worded(value: Value) -> str:
    names = BETWEEN_NAMES.join(name.text.strip().rstrip(":") for name in value.names)
    return names + AFTER_NAME * bool(names) + value.cell.text.strip()


def arranged(rows: Rows) -> list[list[Value]]:
    """What is said for each row. A header that names no value is said in its own place."""
    grid = [row for row in _grid(rows) if any(cell.text.strip() for cell in row.values())]
    headers: list[dict[int, Cell]] = []
    header_count = _header_count(grid)
    said: list[list[Value]] = []
    for number, row in enumerate(grid):
        if number < header_count and not _is_title(row):
            headers.append(row)
            said.append(list(_values(row, [])))
        elif header_count and _is_new_header(row):
            is_second = number > header_count and _is_new_header(grid[number - 1])
            headers = [*headers[-1:], row] if is_second else [row]
            said.append(list(_values(row, [])))
        else:
            said.append(list(_values(row, [] if _is_title(row) else headers)))
    heard = {name for values in said for value in values for name in value.names}
    for number, values in enumerate(said):
        values[:] = [value for value in values if value.cell not in heard]
        if number < header_count:
            heard.update(value.cell for value in values)
    return [values for values in said if values]


def _grid(rows: Rows) -> Iterator[dict[int, Cell]]:
    """Each row's cells by their columns. Only a short cell is repeated in the rows below it."""
    hanging: dict[int, tuple[Cell, int]] = {}
    for number, cells in enumerate(rows):
        hanging = {column: each for column, each in hanging.items() if each[1] > number}
        row = {column: cell for column, (cell, _) in hanging.items()}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            below = cell if len(cell.text) <= _LONGEST_NAME else Cell("")
            for place in range(column, max(column + 1, min(column + cell.columns, _MOST_COLUMNS))):
                row.setdefault(place, cell)
                if cell.rows > 1 and place < _MOST_COLUMNS:
                    hanging[place] = below, number + cell.rows
        if any(cell.text.strip() for cell in cells):
            yield dict(sorted(row.items()))


def _is_title(row: dict[int, Cell]) -> bool:
    """One cell lies across the table."""
    return len(row) > 1 and len(set(row.values())) == 1


def _header_count(grid: list[dict[int, Cell]]) -> int:
    """The rows that are marked as headers, or else a row of words over columns of figures."""
    titles = len(list(takewhile(_is_title, grid)))
    rows = grid[titles:]
    if max(map(len, rows), default=0) < 2:
        return 0
    marked = len(list(takewhile(_is_header_row, rows)))
    if not marked and any(cell.is_header and cell.text.strip() for cell in rows[0].values()):
        return 0  # It is the header of its own row.
    if marked:
        return titles + (marked if marked < min(len(rows), _MOST_HEADER_ROWS + 1) else 1)
    depth = min(max(cell.rows for cell in rows[0].values()), _MOST_HEADER_ROWS)
    return titles + depth if _stands_over_figures(rows[:depth], rows[depth:]) else 0


def _is_header_row(row: dict[int, Cell]) -> bool:
    """A row's own header, with nothing beside it, names no column."""
    filled = [cell for cell in row.values() if cell.text.strip()]
    is_beside = any(cell.text.strip() for column, cell in row.items() if column)
    return is_beside and all(cell.is_header for cell in filled)


def _is_new_header(row: dict[int, Cell]) -> bool:
    """A row of totals may be marked as a header too."""
    has_figures = any(_FIGURE.fullmatch(cell.text.strip()) for cell in row.values())
    return _is_header_row(row) and not (has_figures or _is_title(row))


def _stands_over_figures(top: list[dict[int, Cell]], body: list[dict[int, Cell]]) -> bool:
    """Two columns are as often a list of labels and their values, so it takes more rows."""
    texts = [cell.text.strip() for row in top for cell in row.values()]
    if any(_FIGURE.fullmatch(text) or len(text) > _LONGEST_NAME for text in texts):
        return False
    if not all(texts[1:]) or len(body) < (2 if len(top[-1]) > 2 else 3):
        return False
    for column in top[-1]:
        below = [text for row in body if column in row and (text := row[column].text.strip())]
        figures = sum(bool(_FIGURE.fullmatch(text)) for text in below)
        if figures > 1 and figures >= 0.8 * len(below):
            return True
    return False


def _values(row: dict[int, Cell], headers: list[dict[int, Cell]]) -> Iterator[Value]:
    """A header over several columns is said before the first of their values."""
    places: dict[Cell, list[int]] = {}
    for column, cell in row.items():
        places.setdefault(cell, []).append(column)
    said: set[Cell] = set()
    for cell, columns in places.items():
        if not cell.text.strip():
            continue
        above = [header[place] for header in headers for place in columns if place in header]
        names = [name for name in dict.fromkeys(above) if _is_name(name) and name is not cell]
        yield Value(cell, tuple(name for name in names if name not in said or name is names[-1]))
        said.update(names)


def _is_name(header: Cell) -> bool:
    return 0 < len(header.text.strip()) <= _LONGEST_NAME
