"""A page's lines in reading order, with its line numbers and side notes told from its text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from vaak.books.pdf.columns import Block, by_columns
from vaak.books.pdf.page import ENDS_SENTENCE, SMALL_PRINT, Line, PrintedCell
from vaak.books.pdf.rows import closed_up

_DROP_CAP, _CELL_GAP = 1.6, 1.15  # In ems.
_WORD = regex.compile(r"[\p{L}\p{M}]{3}")
_OF_AN_EQUATION = regex.compile(r"[+=→](?: .*)?|.* [+=→]|\(\d+\.\d+\)|and|or")
_ENDS_IN_A_STOP = regex.compile(r"\p{Ll}{2}[.?!,;:]$")
_SHORTEST_PROSE = 30  # In characters.
_WIDEST_NOTE = 0.55  # Against the text beside it.
_FEWEST_NUMBERED_LINES, _MOST_RUNS = 8, 150


def laid_out(lines: list[Line]) -> list[Line]:
    """`lines` are in the order in which they are drawn, and end at any wide gap."""
    numbers = _line_numbers(lines)
    lines = [line for line in lines if line not in numbers] if numbers else lines
    notes = _side_notes(lines)
    ordered = _in_order(list(_joined([line for line in lines if line not in notes])))
    for note in _paragraphs(notes):
        place = _place_for(note[0], ordered)
        ordered[place:place] = [replace(line, is_aside=True) for line in note]
    for number in numbers:
        beside = (n + 1 for n, line in enumerate(ordered) if line.shares_row_with(number))
        ordered.insert(next(beside, len(ordered)), replace(number, is_line_number=True))
    return ordered


def _line_numbers(lines: list[Line]) -> list[Line]:
    """Figures down a margin that count the lines between them."""
    figures = [e for e in lines if e.text.isdecimal() and len(e.text) < 5]
    text = [line for line in lines if not line.text.isdecimal()]
    found: list[Line] = []
    while len(figures) > 1:
        column = sorted(filter(figures[0].shares_column_with, figures), key=lambda e: e.top)
        figures = [line for line in figures[1:] if line not in column]
        steps = {int(b.text) - int(a.text) for a, b in pairwise(column)}
        if len(steps) == 1 and _count_lines(column, steps.pop(), text):
            found += column
    return found


def _count_lines(column: list[Line], step: int, text: list[Line]) -> bool:
    first, last = column[0], column[-1]
    beside = [e for e in text if first.top < (e.top + e.bottom) / 2 < last.bottom]
    if not beside or any(map(last.shares_column_with, beside)):
        return False
    rows = len({round(line.bottom / 4) for line in beside})
    if step == 1:  # A list or a table is numbered too, but its sentences do not run on.
        runs_on = sum(e.text[0].islower() and len(e.text) > _SHORTEST_PROSE for e in beside)
        is_overfull = len(column) > 40 and len(column) > rows and first.size <= beside[0].size
        return len(column) >= _FEWEST_NUMBERED_LINES and (3 * runs_on > len(beside) or is_overfull)
    counted = step * (len(column) - 1) + 1
    return step in (4, 5, 10) and int(first.text) % step == 0 and counted <= rows <= 1.3 * counted


def _side_notes(lines: list[Line]) -> list[Line]:
    """Glosses and boxes: narrow print beside running text, where the page has no second column."""
    prose = [e for e in lines if len(e.text) > _SHORTEST_PROSE and not e.cells]
    if not prose:
        return []
    least_right, most_left = min(e.right for e in prose), max(e.left for e in prose)
    outer = (e for e in lines if e.left > least_right or e.right < most_left)
    return [e for e in outer if _WORD.search(e.text) and not e.cells and _is_note(e, prose)]


def _is_note(line: Line, prose: list[Line]) -> bool:
    least_width = (line.right - line.left) / _WIDEST_NOTE
    wide = [e for e in prose if e.right - e.left > least_width]
    near = [e for e in wide if abs(e.top - line.top) < 2.5 * e.size]
    if len(near) < 2 or any(map(line.shares_column_with, near)):
        return False
    if all(e.text[0].isupper() or not e.text[0].isalpha() for e in near):
        return False
    text = max(near, key=lambda each: each.right - each.left)
    own_column = (e for e in prose if e.shares_column_with(line) and not e.shares_column_with(text))
    if any(e.right - e.left > _WIDEST_NOTE * (text.right - text.left) for e in own_column):
        return False
    is_small = line.size < SMALL_PRINT * text.size
    is_level = any(abs(e.bottom - line.bottom) < 1 for e in near)
    return is_small or not is_level or (line.left > text.right and line.text[0].islower())


def _paragraphs(notes: list[Line]) -> list[list[Line]]:
    paragraphs: list[list[Line]] = []
    for line in notes:
        if paragraphs and _is_under(paragraphs[-1][-1], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _place_for(note: Line, lines: list[Line]) -> int:
    """After the paragraph that it stands beside, or before one that it heads."""
    text = [(n, line) for n, line in enumerate(lines) if not line.is_aside]
    first = min(range(len(text)), key=lambda n: abs(text[n][1].top - note.top), default=0)
    if first and note.right < text[first][1].left and ENDS_SENTENCE.search(text[first - 1][1].text):
        return text[first][0]
    for (_, line), (place, following) in pairwise(text[first:]):
        is_last = line.right < following.right - line.size or following.left > line.left + 3
        if (is_last and ENDS_SENTENCE.search(line.text)) or not _is_under(line, following):
            return place
    return len(lines)


def _joined(lines: list[Line]) -> Iterator[Line]:
    row: list[Line] = []
    for line in lines:
        if row and not _goes_on(row[-1], line):
            yield _as_one(row)
            row = []
        row.append(line)
    if row:
        yield _as_one(row)


def _goes_on(before: Line, line: Line) -> bool:
    is_drop_cap = before.size > _DROP_CAP * line.size and len(before.text) <= 2
    is_next = line.shares_row_with(before) and line.left > before.right - 2
    return is_next and not (
        is_drop_cap or before.cells or line.cells or line.is_sideways or before.is_sideways
    )


def _as_one(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    groups = [[row[0]]]
    gaps = []
    for before, line in pairwise(row):
        if line.left - before.right > _CELL_GAP * line.size and before.text != "•":
            gaps.append(line.left - before.right)
            groups.append([])
        groups[-1].append(line)
    cells = tuple(
        PrintedCell(
            " ".join(line.text for line in group),
            all(line.is_bold for line in group),
            equations=tuple(equation for line in group for equation in line.equations),
        )
        for group in groups
    )
    is_row = len(cells) > 2 and not _is_spread_out(cells, gaps)
    return replace(
        max(row, key=lambda line: len(line.text)),
        text=closed_up((", " if is_row else " ").join(cell.text for cell in cells)),
        left=row[0].left,
        right=row[-1].right,
        equations=tuple(equation for cell in cells for equation in cell.equations),
        is_table_row=is_row,
        cells=cells if is_row else (),
    )


def _is_spread_out(cells: tuple[PrintedCell, ...], gaps: list[float]) -> bool:
    """A justified line, a spaced title and a numbered equation have wide gaps too."""
    if max(gaps) - min(gaps) < 1 and all(cell.text[0].islower() for cell in cells[1:]):
        return True
    if all(_ENDS_IN_A_STOP.search(cell.text) for cell in cells[:-1]):
        return True
    if all(len(cell.text) == 1 and cell.text.isupper() for cell in cells) and len(cells) > 4:
        return True
    return any(_OF_AN_EQUATION.fullmatch(cell.text) for cell in cells)


def _is_under(above: Line, line: Line) -> bool:
    is_next = above.top < line.top < above.bottom + 1.2 * min(above.size, line.size)
    return is_next and above.left - 3 * line.size < line.right and line.left < above.right + 20


def _in_order(lines: list[Line]) -> list[Line]:
    """A block that is drawn late goes before those under it."""
    runs = _paragraphs(lines)
    if len(runs) > _MOST_RUNS:
        return lines
    placed: list[Block] = []
    for run in runs:
        left, right = min(e.left for e in run), max(e.right for e in run)
        box = replace(run[0], left=left, right=right, bottom=run[-1].bottom)
        earlier = [n for n, (other, _) in enumerate(placed) if _precedes(other, box)]
        after = range(earlier[-1] + 1 if earlier else 0, len(placed))
        under = (n for n in after if _stands_over(box, placed[n][0]))
        placed.insert(next(under, len(placed)), (box, run))
    return [line for _, run in by_columns(placed) for line in run]


def _stands_over(box: Line, other: Line) -> bool:
    shared = min(box.right, other.right) - max(box.left, other.left)
    narrower = min(box.right - box.left, other.right - other.left)
    return 2 * shared > narrower and box.bottom < other.top + 0.5 * other.size


def _precedes(other: Line, box: Line) -> bool:
    is_beside = other.right < box.left + box.size and other.top < box.bottom
    return is_beside or (other.shares_column_with(box) and other.top < box.top)
