"""Tables that are drawn with rules, whose cells may each hold several lines."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
import regex

from vaak.books.pdf.drawing import Box, Rule
from vaak.books.pdf.glyphs import Indexes
from vaak.books.pdf.ledgers import FIGURE, Band, Filled, ledger_rows
from vaak.books.pdf.page import Line, PrintedCell
from vaak.books.pdf.pool import Pool
from vaak.books.pdf.rows import Rows

_TOUCH, _NARROWEST = 2.5, 6  # In points.
_MOST_RULES, _MOST_CELLS = 400, 1500
# Emptier rules are a graph's or a form's, and fuller ones frame a page.
_LEAST_FILLED, _LONGEST_CELL = 0.4, 2500


@dataclass
class Grid:
    across: list[Rule]
    down: list[Rule]

    def __post_init__(self) -> None:
        self.xs = _places(self.down, self.across)
        self.ys = _places(self.across, self.down)

    def has_double_rule(self) -> bool:
        """As stands under a total, across only a part of the table."""
        short = [e for e in self.across if 2 * (e.end - e.start) < self.xs[-1] - self.xs[0]]
        return any(
            1 < abs(a.place - b.place) < 4 and abs(a.start - b.start) < _NARROWEST
            for a, b in combinations(short, 2)
        )

    def cells(self) -> Iterator[tuple[int, Box, int, int]]:
        """Each cell's row and box, and how many rows and columns it spans."""
        xs, ys = self.xs, self.ys
        taken: set[tuple[int, int]] = set()
        for row, (top, bottom) in enumerate(pairwise(ys)):
            for column, (left, right) in enumerate(pairwise(xs)):
                if (row, column) in taken:
                    continue
                end, foot = column + 1, row + 1
                while end < len(xs) - 1 and not _is_ruled(self.down, xs[end], top, bottom):
                    end += 1
                while foot < len(ys) - 1 and not _is_ruled(self.across, ys[foot], left, right):
                    foot += 1
                taken |= {(r, c) for r in range(row, foot) for c in range(column, end)}
                yield row, Box(left, top, xs[end], ys[foot]), foot - row, end - column


def panel_edges(panels: list[Box], down: list[Rule]) -> list[Rule]:
    """A table on a tint may have only rules between its columns, and the tint for its rows."""
    return [
        Rule(panel.left, panel.right, edge)
        for panel in (panels if len(panels) * len(down) < _MOST_RULES**2 else ())
        if any(_divides(rule, panel) for rule in down)
        for edge in (panel.top, panel.bottom)
    ]


def _divides(rule: Rule, panel: Box) -> bool:
    shared = min(rule.end, panel.bottom) - max(rule.start, panel.top)
    is_inside = panel.left + _NARROWEST < rule.place < panel.right - _NARROWEST
    return is_inside and shared > 0.8 * (panel.bottom - panel.top)


def grids_of(across: list[Rule], down: list[Rule]) -> tuple[list[Grid], list[Rule], list[Rule]]:
    """The grids, and the rules across and down that touch no other."""
    if not (across and down):
        return [], across, down
    long_across, long_down = _mended(across), _mended(down)
    if max(len(long_across), len(long_down)) > _MOST_RULES:
        return [], [], []
    meets = _meetings(long_across, long_down)
    grids = []
    waiting = np.asarray(meets.any(axis=1))
    while waiting.any():
        rows = np.arange(len(waiting)) == waiting.argmax()
        while ((grown := meets[:, meets[rows].any(axis=0)].any(axis=1)) != rows).any():
            rows = grown
        waiting &= ~rows
        columns = np.flatnonzero(meets[rows].any(axis=0))
        grid = Grid([long_across[n] for n in np.flatnonzero(rows)], [long_down[n] for n in columns])
        width, height = len(grid.xs) - 1, len(grid.ys) - 1
        if width > 1 and 0 < height <= _MOST_CELLS / width:
            grids.append(grid)
    is_bound = np.asarray(_meetings(across, long_down).any(axis=1))
    bars = [rule for rule, bound in zip(across, is_bound, strict=True) if not bound]
    return grids, bars, [e for n, e in enumerate(long_down) if not meets[:, n].any()]


def _meetings(across: list[Rule], down: list[Rule]) -> np.ndarray:
    left, right, y = np.array(across).T[:, :, None]
    top, bottom, x = np.array(down).T
    is_level = (y > top - _TOUCH) & (y < bottom + _TOUCH)
    return np.asarray(is_level & (x > left - _TOUCH) & (x < right + _TOUCH))


def _mended(rules: list[Rule]) -> list[Rule]:
    """A border is often drawn a cell at a time."""
    whole: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.place), rule.start)):
        last = whole[-1] if whole else None
        if last and round(last.place) == round(rule.place) and rule.start < last.end + _TOUCH:
            whole[-1] = last._replace(end=max(last.end, rule.end))
        else:
            whole.append(rule)
    return whole


def _places(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table may be open at its sides, where only the ends of the crossing rules bound it."""
    ends = [min(rule.start for rule in crossing), max(rule.end for rule in crossing)]
    places: list[float] = []
    for place in sorted([rule.place for rule in rules] + ends):
        if not places or place - places[-1] > _NARROWEST:
            places.append(place)
    return places


def _is_ruled(rules: list[Rule], place: float, start: float, end: float) -> bool:
    middle = (start + end) / 2
    return any(abs(e.place - place) <= _NARROWEST and e.start < middle < e.end for e in rules)


def table_in(grid: Grid, pool: Pool, rows: Rows) -> list[tuple[int, Line]]:
    """A line for each row, with the index at which the table begins. Its glyphs leave the pool."""
    x, y = pool.glyphs.x + 1, pool.glyphs.y - 1
    is_free, built = pool.is_free.copy(), dict(pool.built)
    bands: dict[int, list[tuple[list[Line], int, int]]] = {}
    starts: list[int] = []
    cells: list[Filled] = []
    for row, box, height, width in grid.cells():
        is_inside = (x >= box.left) & (x < box.right) & (y >= box.top) & (y < box.bottom)
        indexes: Indexes = np.flatnonzero(is_inside & is_free)
        if len(indexes) > _LONGEST_CELL:
            return []
        if len(indexes) and _cuts_a_word(pool.glyphs.text, indexes, x, y):
            return []
        is_free[indexes] = False
        stacks = [built.pop(index) for index in list(built) if is_inside[index]]
        found = rows.lines(indexes, stacks)
        starts += [start for start, _ in found]
        cells.append(Filled(row, box.left, [line for _, line in found], height, width))
        bands.setdefault(row, []).append((cells[-1].lines, height, width))
    filled = [bool(lines) for band in bands.values() for lines, _, _ in band]
    if sum(filled) < max(2, _LEAST_FILLED * len(filled)):
        return []
    crowded = sum(_has_columns(lines) for band in bands.values() for lines, _, _ in band)
    if 3 * crowded > sum(filled):  # Only some of its columns are ruled.
        return []
    pool.is_free, pool.built = is_free, built
    entries = ledger_rows(cells, grid.has_double_rule())
    table = [
        _row(each, grid)
        for row, band in bands.items()
        for each in (entries[row] if row in entries else _unruled_rows(band))
    ]
    return [(min(starts), line) for line in table if line]


def _cuts_a_word(text: str, indexes: Indexes, x: np.ndarray, y: np.ndarray) -> bool:
    """Rules that pass through words are a picture's, and no cell's."""
    cuts = indexes[np.append(np.diff(indexes) > 1, True)].tolist()
    cuts += [n - 1 for n in indexes[np.insert(np.diff(indexes) > 1, 0, True)].tolist() if n]
    inside = (n for n in cuts if regex.fullmatch(r"\p{L}\p{Ll}", text[n : n + 2]))
    return any(0 < x[n + 1] - x[n] < 9 and y[n + 1] == y[n] for n in inside)


def _has_columns(lines: list[Line]) -> bool:
    return any(
        a.shares_row_with(b) and b.left - a.right > b.size and len(a.text) > 1
        for a, b in pairwise(lines)
        if not (a.text.endswith((".", ")")) or b.text[0].islower())
    )


def _unruled_rows(band: Band) -> Iterator[Band]:
    """A body may have no rules between its rows. A column of figures or names then tells them."""
    columns = [lines for lines, _, _ in band if len(lines) > 1]
    figures = [lines for lines in columns if all(FIGURE.fullmatch(e.text) for e in lines)]
    if not figures and len(columns) == len(band) > 2 and len(set(map(len, columns))) == 1:
        is_list = len(columns[0]) > 2 and all(e.text[0].isupper() for e in columns[0])
        figures = columns[:1] if is_list else []
    tops = sorted({round(line.top - 0.4 * line.size) for line in max(figures, key=len, default=[])})
    has_partner = any(
        all(any(0 <= e.top - top < e.size for e in lines) for top in tops)
        for lines in columns
        if figures and lines is not max(figures, key=len)
    )
    if len(tops) < 2 or not has_partner or any(height > 1 for _, height, _ in band):
        yield band
        return
    for number in range(len(tops)):
        yield [
            (
                [
                    e
                    for e in lines
                    if max(1, bisect_right(tops, e.top + 0.3 * e.size)) == number + 1
                ],
                1,
                width,
            )
            for lines, _, width in band
        ]


def _row(band: Band, grid: Grid) -> Line | None:
    printed = [line for lines, _, _ in band for line in lines]
    if not printed:
        return None
    cells = tuple(_cell(*each) for each in band)
    return replace(
        max(printed, key=lambda line: len(line.text)),
        text=", ".join(cell.text for cell in cells if cell.text),
        left=grid.xs[0],
        right=grid.xs[-1],
        top=min(line.top for line in printed),
        bottom=max(line.bottom for line in printed),
        equations=tuple(equation for cell in cells for equation in cell.equations),
        cells=cells,
        is_ruled=True,
        is_table_row=True,
    )


def _cell(lines: list[Line], rows: int, columns: int) -> PrintedCell:
    text = regex.sub(r"(?<=\w-)\n", "", "\n".join(line.text for line in lines))
    text = " ".join(text.replace("•", " ").split())
    is_bold = bool(lines) and all(line.is_bold for line in lines)
    equations = tuple(equation for line in lines for equation in line.equations)
    return PrintedCell(text, is_bold, rows, columns, equations)
