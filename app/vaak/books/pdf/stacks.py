"""What an equation sets on several rows: fractions, roots, tall brackets and large operators.

Each becomes one atom on its row's baseline. Inner ones are narrower, so they are built first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import regex

from vaak.books.pdf.drawing import Box, Rule
from vaak.books.pdf.pool import AXIS, Pool
from vaak.books.pdf.terms import SCRIPT_SIZE, Atom, latex_of, main_of

_WIDEST_BAR, _MOST_BARS = 400, 600
_REACH = 32  # How far from its bar a numerator's baseline may be, in points.
# In ems. An underline is closer to its baseline than a bar is to its numerator's.
_LEAST_RISE, _WIDEST_GAP = 0.17, 0.75
_LARGE_OPERATOR = regex.compile("[∑∏∐∫∬∭∮⋃⋂⋀⋁⨀⨁⨂⨄⌠]")
_BRACKETS = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩⎪", "}": "⎫⎬⎭", "|": "⏐"}
_WHOLE = {part: whole for whole, parts in _BRACKETS.items() for part in parts}
_BRACKET = regex.compile(r"[()\[\]{}⎛-⎭⏐]")
_CLOSING = {"(": ")]", "[": "])", "{": "}", "|": "|"}
_ARROW = regex.compile(r"[⎯→⟶](?:(?<=⎯)[⎯\s]*→?)?")
_TAKES_A_LIMIT = regex.compile(r"(?:lim|max|min)(?<![a-z]...)(?![a-z]{2})")
_LONGEST_CASES = 250  # In characters, on either side of the brace.


def build(pool: Pool, bars: Sequence[Rule], uprights: Sequence[Rule], slants: list[Box]) -> None:
    """`bars` and `uprights` are the rules that belong to no table."""
    for found in _ARROW.finditer(pool.glyphs.text):
        _arrow(pool, pool.among(*found.span()))
    jobs: list[tuple[float, Callable[[], None]]] = []
    for found in _LARGE_OPERATOR.finditer(pool.glyphs.text):
        jobs.append((0, partial(_large_operator, pool, found.start())))
    for found in _TAKES_A_LIMIT.finditer(pool.glyphs.text):
        jobs.append((0, partial(_limit, pool, *found.span())))
    for bar in bars if len(bars) <= _MOST_BARS else ():
        if bar.end - bar.start < _WIDEST_BAR:
            jobs.append((bar.end - bar.start, partial(_barred, pool, bar, slants)))
    for opening, closing in _pairs(_tall_brackets(pool)):
        width = closing.left - opening.left if closing else _WIDEST_BAR
        jobs.append((width, partial(_bracketed, pool, opening, closing)))
    for left, right in pairwise(uprights):
        if abs(left.start - right.start) + abs(left.end - right.end) < 1:
            jobs.append((abs(right.place - left.place), partial(_determinant, pool, left, right)))
    for _, job in sorted(jobs, key=lambda job: job[0]):
        job()


def _barred(pool: Pool, bar: Rule, slants: list[Box]) -> None:
    left, right, y = bar
    under = pool.within(Box(left, y, right, y + _REACH))
    below = _nearest_row(under, lambda atom: atom.top - y)
    if not below or _root(pool, bar, below, slants):
        return
    above = _nearest_row(pool.within(Box(left, y - _REACH, right, y)), lambda e: y - e.bottom)
    if above and _is_fraction(pool, bar, above, below):
        numerator, denominator = latex_of(above), latex_of(below)
        latex = numerator and denominator and rf"\frac{{{numerator}}}{{{denominator}}}"
        size = max(main_of(above).size, main_of(below).size)
        pool.stack(above + below, latex, y + AXIS * size, bar)
    elif len(below) <= 4 and _slack(bar, below) < 0.4 and _is_close(bar, below):
        is_underline = above and y - main_of(above).baseline < 0.3 * main_of(above).size
        if not is_underline and (inner := latex_of(below)):
            pool.stack(below, rf"\overline{{{inner}}}", main_of(below).baseline, bar)


def _is_close(bar: Rule, below: list[Atom]) -> bool:
    return main_of(below).baseline - bar.place < 0.95 * main_of(below).size


def _nearest_row(atoms: list[Atom], gap: Callable[[Atom], float]) -> list[Atom]:
    """The atoms next to a bar, with their scripts, and without the line of prose beyond them."""
    nearest = min(atoms, key=gap, default=None)
    if nearest is None or gap(nearest) > _WIDEST_GAP * max(nearest.size, 9):
        return []
    main = main_of([e for e in atoms if abs(e.baseline - nearest.baseline) <= 0.5 * e.size])

    def belongs(atom: Atom) -> bool:
        reach = 0.62 if atom.size < SCRIPT_SIZE * main.size else 0.3
        return abs(atom.baseline - main.baseline) <= reach * main.size

    return list(filter(belongs, atoms))


def _slack(bar: Rule, row: list[Atom]) -> float:
    """How much longer the bar is, in ems."""
    width = max(atom.right for atom in row) - min(atom.left for atom in row)
    return (bar.end - bar.start - width) / (main_of(row).size or 1)


def _is_fraction(pool: Pool, bar: Rule, above: list[Atom], below: list[Atom]) -> bool:
    """An underline, a table's border and the rule over a total also have print on both sides."""
    top = main_of(above)
    if bar.place - top.baseline < _LEAST_RISE * top.size:
        return False
    for row in (above, below):
        ends = min(atom.left for atom in row) + max(atom.right for atom in row)
        if abs(ends - bar.start - bar.end) > 0.9 * top.size:
            return False
    if not -0.4 < min(_slack(bar, above), _slack(bar, below)) < 1:
        return False
    beside = Box(bar.start - top.size, top.baseline - 0.5, bar.end + top.size, top.baseline + 0.5)
    outer = (e for e in pool.within(beside) if e not in above and e.text.isalpha())
    if any(max(e.left - bar.end, bar.start - e.right) < 0.15 * top.size for e in outer):
        return False  # It is part of a word in the line above.
    reach = 1.5 * top.size
    axis = Box(bar.start - reach, bar.place, bar.end + reach, bar.place + 0.55 * top.size)
    if any(atom not in below for atom in pool.within(axis)):
        return True
    over = Box(bar.start, top.baseline - 1.4 * top.size, bar.end, top.baseline - 0.7 * top.size)
    words = regex.findall(r"\p{L}{4}", "".join(atom.text for atom in above + below))
    return not words and not pool.within(over)


def _root(pool: Pool, bar: Rule, below: list[Atom], slants: list[Box]) -> bool:
    """Its sign is a glyph or a stroke that rises to the bar's left end."""
    near = pool.within(Box(bar.start - 14, bar.place - 3, bar.start + 1, bar.place + _REACH))
    signs = [(pool.glyphs.ink(e.index), [e]) for e in near if e.text == "√" and not e.is_stack]
    for box, sign in [*signs, *((slant, []) for slant in slants)]:
        if abs(box.right - bar.start) > 2.5 or abs(box.top - bar.place) > 2.5:
            continue
        if box.bottom - box.top < max(5, box.right - box.left):
            continue
        inner = pool.within(Box(bar.start, bar.place, bar.end, box.bottom + 1)) or below
        main, left = main_of(inner), box.left - (0 if sign else 3)
        crook = pool.within(Box(left, box.top, bar.start, main.baseline - 0.25 * main.size))
        degree = [e for e in crook if e.size < 0.75 * main.size and e.text.isalnum()]
        radicand, order = latex_of(inner), f"[{latex_of(degree)}]" if degree else ""
        latex = radicand and rf"\sqrt{order}{{{radicand}}}"
        pool.stack([*sign, *degree, *inner], latex, main.baseline, bar._replace(start=left))
        return True
    return False


def _limits_of(pool: Pool, box: Box, size: float) -> list[Atom]:
    """The small print over and under a sign, with as much as runs on past its sides."""
    reach = 1.15 * size
    near = pool.within(Box(box.left - 40, box.top - 0.6 * size, box.right + 40, box.bottom + reach))
    small = [e for e in near if e.size < SCRIPT_SIZE * size]
    found = [e for e in small if box.left < e.middle < box.right]
    for atom in sorted(small, key=lambda e: abs(e.middle - (box.left + box.right) / 2)):
        touches = (
            abs(atom.baseline - e.baseline) < 0.3 * size
            and max(atom.left - e.right, e.left - atom.right) < 0.3 * size
            for e in found
        )
        if atom not in found and any(touches):
            found.append(atom)
    return found


def _large_operator(pool: Pool, index: int) -> None:
    for sign in pool.among(index, index + 1):
        ink = pool.glyphs.ink(index)
        size = min(sign.size, pool.usual_size)
        limits = _limits_of(pool, ink._replace(right=ink.right + 0.3 * size), size)
        baseline = (ink.top + ink.bottom) / 2 + AXIS * size
        pool.stack([replace(sign, size=size), *limits], None, baseline)


def _limit(pool: Pool, start: int, end: int) -> None:
    if len(word := pool.among(start, end)) < end - start:
        return
    first = word[0]
    box = Box(first.left, first.baseline + first.size, word[-1].right, first.baseline)
    if under := _limits_of(pool, box, first.size):
        latex, name = latex_of(under), pool.glyphs.text[start:end]
        pool.stack(word + under, latex and rf"\{name}_{{{latex}}}", first.baseline)


def _arrow(pool: Pool, parts: list[Atom]) -> None:
    """A reaction's conditions are written over and under its arrow."""
    if not parts or (len(parts) == 1 and parts[0].right - parts[0].left < 1.2 * parts[0].size):
        return
    last = parts[-1]
    left, right = min(e.left for e in parts), max(e.right for e in parts)
    box = Box(left, last.baseline - 0.6 * last.size, right, last.baseline)
    labels = sorted(_limits_of(pool, box, 1.1 * last.size), key=lambda atom: atom.index)
    words = "".join(" " * (e.index > e.follows + 1) + e.text for e in labels).strip()
    text = " → " if "→" in (e.text for e in parts) or words else " "
    pool.replace(parts + labels, replace(last, text=text + f"({words}) " * bool(words), left=left))


def _tall_brackets(pool: Pool) -> list[Atom]:
    glyphs = pool.glyphs
    columns: list[tuple[str, Box, list[Atom]]] = []
    marks = [(glyphs.ink(e.start()), e.start()) for e in _BRACKET.finditer(glyphs.text)]
    for ink, index in sorted(marks, key=lambda mark: mark[0].top):
        letter = glyphs.text[index]
        if letter not in _WHOLE and ink.bottom - ink.top < 1.15 * pool.usual_size:
            continue
        for atom in pool.among(index, index + 1):
            if letter not in _WHOLE and ink.bottom - ink.top < 1.15 * atom.size:
                continue
            for number, (whole, box, parts) in enumerate(columns):
                is_under = abs(parts[0].left - atom.left) < 1.5 and ink.top < box.bottom + 2
                if is_under and letter in _WHOLE and parts[0].text in _WHOLE:
                    grown = box._replace(bottom=max(box.bottom, ink.bottom))
                    columns[number] = whole, grown, [*parts, atom]
                    break
            else:
                columns.append((_WHOLE.get(letter, letter), ink, [atom]))
    brackets = []
    for whole, box, parts in columns:
        baseline = (box.top + box.bottom) / 2 + AXIS * parts[0].size
        bracket = replace(parts[0], text=whole, top=box.top, bottom=box.bottom, baseline=baseline)
        brackets.append(pool.replace(parts, bracket))
    return brackets


def _pairs(brackets: list[Atom]) -> Iterator[tuple[Atom, Atom | None]]:
    waiting: list[Atom] = []
    for bracket in sorted(brackets, key=lambda atom: atom.left):
        for opening in reversed(waiting):
            is_level = abs(opening.top - bracket.top) + abs(opening.bottom - bracket.bottom) < 4
            if is_level and bracket.text in _CLOSING[opening.text]:
                waiting.remove(opening)
                yield opening, bracket
                break
        else:
            waiting += [bracket] if bracket.text in _CLOSING else []
    yield from ((opening, None) for opening in waiting if opening.text == "{")


def _bracketed(pool: Pool, opening: Atom, closing: Atom | None) -> None:
    """Several rows between brackets are a matrix, and after a brace they are cases."""
    right = closing.left if closing else np.inf
    inner = pool.within(Box(opening.middle + 0.1, opening.top, right, opening.bottom))
    if not closing:
        inner = [atom for atom in inner if abs(atom.index - opening.index) < _LONGEST_CASES]
    if inner:
        atoms = [opening, *inner, *filter(None, [closing])]
        pool.stack(atoms, latex_of(atoms), opening.baseline)


def _determinant(pool: Pool, first: Rule, second: Rule) -> None:
    left, right = sorted((first.place, second.place))
    if right - left > _WIDEST_BAR / 2 or first.end - first.start > 4 * _REACH:
        return
    inner = pool.within(Box(left, first.start, right, first.end))
    if inner and not regex.search(r"\p{L}{5}", "".join(atom.text for atom in inner)):
        middle, latex = (first.start + first.end) / 2, latex_of(inner)
        baseline = main_of(inner).baseline if latex else middle + AXIS * main_of(inner).size
        pool.stack(inner, latex and f"|{latex}|", baseline, Rule(left, right, middle))
