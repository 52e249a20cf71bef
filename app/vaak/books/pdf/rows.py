"""Glyphs as lines of print. Only a row with scripts or stacks is read a glyph at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import numpy as np
import regex

from vaak.books.pdf.formulas import OPERATOR, RELATION, written
from vaak.books.pdf.glyphs import Glyphs, Indexes
from vaak.books.pdf.page import EQUATION, Line
from vaak.books.pdf.pool import Pool
from vaak.books.pdf.terms import ACCENTS, SCRIPT_SIZE, SHAPED, Atom, Term, main_of, terms_of

_UNPRINTED = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\ufffd-\uffff]")
_NEEDS_TERMS = regex.compile(rf"[{RELATION.pattern[1:-1]}{''.join(ACCENTS)}\ufffd]")
_WORD = regex.compile(r"[\p{L}\p{M}]{4}")
_LETTER_SPACED = regex.compile(r"(?:\p{Lu} ){4,}\p{Lu}")
_DROP_CAP, _WIDE_GAP = 1.6, 0.95  # In ems.
_LONGEST_SCRIPT = 24

Span = tuple[int, int]


@dataclass(slots=True)
class _Row:
    """`size` and `baseline` are those of its largest type. `top` and `bottom` take in stacks."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    baseline: float
    size: float
    spans: list[Span] = field(default_factory=list)
    stacks: list[Atom] = field(default_factory=list)
    is_plain: bool = True
    is_upright: bool = True

    def takes(self, other: _Row) -> bool:
        if not (self.is_upright and other.is_upright):
            return False
        if self.bottom < other.top - 0.45 * min(self.size, other.size) and other.size == self.size:
            return False  # The next line, as it nearly always is.
        small, large = sorted((self, other), key=lambda row: row.size)
        step = abs(small.baseline - large.baseline)
        gap = max(small.left - large.right, large.left - small.right)
        if step < 0.3 * small.size:
            are_prose = _WORD.search(self.text) and _WORD.search(other.text)
            return not (are_prose and (other.left < self.right - self.size or gap > large.size))
        if gap > large.size:
            return False
        if 0.4 * large.size < small.size < SCRIPT_SIZE * large.size:
            is_level = (
                large.top - 0.1 * large.size < small.baseline < large.bottom + 0.45 * large.size
            )
            is_drop_cap = len(large.text) <= 2 and small.size * _DROP_CAP < large.size
            is_short = len(small.text) <= _LONGEST_SCRIPT or not _WORD.search(small.text)
            return is_level and is_short and not (is_drop_cap and len(small.text) > 5)
        # The scraps of an equation that was not understood must not be read as lines.
        is_scrap = not (_WORD.search(self.text) and _WORD.search(other.text))
        is_equation = RELATION.search(self.text + other.text) or self.stacks or other.stacks
        return bool(step < 0.8 * small.size and is_scrap and is_equation)

    def add(self, other: _Row) -> None:
        is_level = abs(other.baseline - self.baseline) < 0.06 * self.size
        self.is_plain &= other.is_plain and is_level and other.left > self.right - 1
        is_larger = other.size * SCRIPT_SIZE > self.size
        if is_larger or (other.size > SCRIPT_SIZE * self.size and len(other.text) > len(self.text)):
            self.size, self.baseline = other.size, other.baseline
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.top = min(self.baseline - 0.7 * self.size, *(e.top for e in (self, other)))
        self.bottom = max([self.baseline, *(e.bottom for e in self.stacks + other.stacks)])
        self.text += f" {other.text}"
        self.spans += other.spans
        self.stacks += other.stacks


class Rows:
    def __init__(self, pool: Pool, page: int) -> None:
        self._pool, self._glyphs, self._page = pool, pool.glyphs, page
        self._run_of = _runs(pool.glyphs)

    def lines(self, indexes: Indexes, stacks: Sequence[Atom]) -> list[tuple[int, Line]]:
        """Each with the index at which its row begins. A wide gap ends a line."""
        pieces = [(start, self._piece(start, end)) for start, end in self._spans(indexes)]
        pieces += [(stack.index, _row_of(stack)) for stack in stacks]
        rows: list[tuple[int, _Row]] = []
        for start, row in sorted(pieces, key=lambda piece: piece[0]):
            while rows and rows[-1][1].takes(row):
                rows[-1][1].add(row)
                start, row = rows.pop()
            rows.append((start, row))
        _place_strays(rows)
        return [(start, line) for start, row in rows for line in self._lines(row) if line.text]

    def line(self, start: int, end: int) -> Line:
        glyphs = self._glyphs
        text = glyphs.text[start:end]
        sample = [n for n in range(start, end, (end - start) // 5 + 1) if glyphs.text[n].strip()]
        sizes = [glyphs.style(index).size for index in sample or [start]]
        size = sorted(sizes)[len(sizes) // 2]
        usual = (sample or [start])[sizes.index(size)]
        usual = start if glyphs.style(start).size == size else usual
        boxes = {index: glyphs.box(index) for index in {start, usual, end - 1}}
        corners = boxes.values()
        left, right = min(box.left for box in corners), max(box.right for box in corners)
        if text[1:2] == " " and sizes[0] > _DROP_CAP * size and text[0].isalpha():
            text = with_drop_cap(text[0], text[2:])
        elif text[-1].isdigit() and glyphs.style(end - 1).size > _DROP_CAP * size:
            text = regex.sub(r"(?<=\p{L})(?=\d+$)", " ", text)
        elif text.isupper() and min(sizes) < SCRIPT_SIZE * max(sizes):
            text = _small_capitals(glyphs, start, end)
        _, top, _, bottom = boxes[usual]
        text = closed_up(_printable(text.replace(EQUATION, "")))
        is_bold = all(glyphs.style(index).is_bold for index in sample)
        is_sideways = not glyphs.style(usual).is_upright
        place = (left, top, right, bottom, self._page)
        return Line(text, round(size, 1), *place, is_bold=is_bold, is_sideways=is_sideways)

    def _spans(self, indexes: Indexes) -> Iterator[Span]:
        if not len(indexes):
            return
        places = np.searchsorted(self._glyphs.printed, indexes)
        ends = np.flatnonzero((np.diff(places) != 1) | (np.diff(self._run_of[places]) != 0)) + 1
        for first, last in pairwise([0, *ends.tolist(), len(indexes)]):
            yield int(indexes[first]), int(indexes[last - 1]) + 1

    def _piece(self, start: int, end: int) -> _Row:
        glyphs = self._glyphs
        text, first, last = glyphs.text[start:end], glyphs.style(start), glyphs.style(end - 1)
        size = min(first.size, last.size) if len(text) > 5 else max(first.size, last.size)
        left, right, y = float(glyphs.x[start]), glyphs.box(end - 1).right, float(glyphs.y[start])
        row = _Row(text, left, right, y - 0.7 * size, y, y, size, [(start, end)])
        row.is_upright = first.is_upright
        row.is_plain = not (first.is_upright and _NEEDS_TERMS.search(text))
        return row

    def _lines(self, row: _Row) -> Iterator[Line]:
        if row.is_plain:
            yield from (self.line(*span) for span in row.spans)
            return
        atoms = [atom for span in row.spans for atom in self._pool.among(*span)] + row.stacks
        terms = terms_of([atom for atom in atoms if atom.text != EQUATION] or atoms)
        ends = [n for n in range(1, len(terms)) if _are_apart(terms[n - 1], terms[n])]
        for first, last in pairwise([0, *ends, len(terms)]):
            yield self._line_of(terms[first:last])

    def _line_of(self, terms: list[Term]) -> Line:
        text, equations = written(terms)
        bases = [term.atom for term in terms]
        glyphs = [atom for atom in bases if atom.text.isalnum() and not atom.is_stack]
        main = main_of(glyphs or bases)
        size = median(atom.size for atom in glyphs or bases)
        top, bottom = main.baseline - 0.8 * size, main.baseline + 0.22 * size
        if glyphs and (box := self._glyphs.box(main.index)).bottom - box.top < 1.7 * size:
            top, bottom = box.top, box.bottom
        left, right = min(atom.left for atom in bases), max(term.right for term in terms)
        is_bold = bool(glyphs) and all(self._glyphs.style(e.index).is_bold for e in glyphs[:3])
        place = (left, top, right, bottom, self._page)
        return Line(_printable(text), round(size, 1), *place, equations=equations, is_bold=is_bold)


def _runs(glyphs: Glyphs) -> Indexes:
    """For each printed glyph, the number of its run: glyphs that go forward on one baseline."""
    at = glyphs.printed
    across, down = np.diff(glyphs.x[at]), np.abs(np.diff(glyphs.y[at]))
    breaks = np.cumsum((glyphs.codes == ord("\n")) | (glyphs.codes == ord("\r")))
    ends = (np.diff(breaks[at]) > 0) | (glyphs.codes[at][:-1] == 2)
    wide = 2.8 * np.median(np.abs(across)) if len(across) else 0
    for n in np.flatnonzero(~ends & ((down > 0.6) | (across < -0.5) | (across > wide))).tolist():
        before, after = int(at[n]), int(at[n + 1])
        first, second = glyphs.style(before), glyphs.style(after)
        size = min(first.size, second.size)
        if not (first.is_upright and second.is_upright):
            ends[n] = first.is_upright != second.is_upright
        elif glyphs.x[after] - glyphs.box(before).right > _WIDE_GAP * size:
            ends[n] = True
        elif down[n] > 0.6 or across[n] < -0.5:
            pair = glyphs.text[before] + glyphs.text[after]
            is_shaped = SHAPED.search(pair) and not any(map(str.isdigit, pair))
            ends[n] = not is_shaped or down[n] > size
    return np.concatenate([[0], np.cumsum(ends)])


def _small_capitals(glyphs: Glyphs, start: int, end: int) -> str:
    """PDFium misses the spaces between words where the size of the type changes."""
    gaps = {n: glyphs.x[n] - glyphs.box(n - 1).right for n in range(start + 1, end)}
    least = max(0, median(gaps.values())) + 0.18 * glyphs.style(start).size
    return glyphs.text[start] + "".join(" " * bool(gaps[n] > least) + glyphs.text[n] for n in gaps)


def _row_of(atom: Atom) -> _Row:
    text = EQUATION if atom.is_stack else atom.text
    edges = (atom.left, atom.right, atom.top, atom.bottom, atom.baseline)
    return _Row(text, *edges, atom.size, stacks=[atom], is_plain=False)


def _place_strays(rows: list[tuple[int, _Row]]) -> None:
    """An equation may be drawn long after the line that it stands in."""
    for entry in [each for each in rows if not each[1].is_plain and not _WORD.search(each[1].text)]:
        stray = entry[1]
        for _, host in rows:
            gap = max(host.left - stray.right, stray.left - host.right)
            is_near = gap < 0.8 * host.size and abs(host.baseline - stray.baseline) < host.size
            if host is not stray and is_near and host.takes(stray):
                host.add(stray)
                rows[:] = [each for each in rows if each is not entry]
                break


def _are_apart(before: Term, term: Term) -> bool:
    gap = (term.atom.left - before.right) / (min(before.atom.size, term.atom.size) or 1)
    is_in_equation = OPERATOR.fullmatch(before.atom.text) or RELATION.fullmatch(term.atom.text)
    return gap > (2.5 if is_in_equation else _WIDE_GAP)


def _printable(text: str) -> str:
    if text.isprintable() and text.isascii():
        return " ".join(text.split())
    text = text.replace("◯c", "©")  # TeX draws it from two glyphs.
    return " ".join(_UNPRINTED.sub("", text.replace("\x02", "-").replace("\t", " ")).split())


def closed_up(text: str) -> str:
    """A title's letters may be set apart, as in "N O T E S"."""
    if not _LETTER_SPACED.fullmatch(text):
        return text
    from wordfreq import zipf_frequency  # Slow to import, and seldom needed.

    word = text.replace(" ", "")
    return word if zipf_frequency(word, "en") > 3 else text


def with_drop_cap(letter: str, rest: str) -> str:
    """A and I may be whole words. The rest of the word is often in small capitals."""
    from wordfreq import zipf_frequency  # Slow to import, and seldom needed.

    word = regex.split(r"\P{L}", rest, maxsplit=1)[0]
    rest = word.lower() + rest[len(word) :] if word.isupper() else rest
    is_joined = zipf_frequency(letter[-1] + word, "en") > zipf_frequency(word, "en") - 1
    return letter + rest if letter[-1] not in "AIO" or is_joined else f"{letter} {rest}"
