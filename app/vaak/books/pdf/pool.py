"""A page's atoms, found by their place, while stacks are built from them."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from statistics import median

import numpy as np

from vaak.books.pdf.drawing import Box, Rule
from vaak.books.pdf.glyphs import Glyphs
from vaak.books.pdf.terms import Atom, atom_of, main_of, text_of

# How far over the baseline a fraction's bar is, in ems.
AXIS = 0.27
_WIDEST_GLYPH = 8


class Pool:
    """A glyph `is_free` until it is part of one of the `built`. Atoms are made only on demand."""

    def __init__(self, glyphs: Glyphs) -> None:
        self.glyphs = glyphs
        self.is_free = np.zeros(len(glyphs.text), bool)
        self.is_free[glyphs.printed] = True
        self.built: dict[int, Atom] = {}
        self._atoms: dict[int, Atom] = {}

    @cached_property
    def usual_size(self) -> float:
        sample = self.glyphs.printed[:: len(self.glyphs.printed) // 15 + 1]
        return median(self.glyphs.style(index).size for index in sample)

    def among(self, start: int, end: int) -> list[Atom]:
        return [self._atom(index) for index in range(start, end) if self.is_free[index]]

    def within(self, box: Box) -> list[Atom]:
        """Those that have their middle and their baseline in it."""
        x, y = self.glyphs.x, self.glyphs.y
        is_near = (y > box.top) & (y <= box.bottom) & (x > box.left - _WIDEST_GLYPH)
        indexes = np.flatnonzero(is_near & (x < box.right) & self.is_free).tolist()
        built = (e for e in self.built.values() if box.top < e.baseline <= box.bottom)
        return [e for e in (*map(self._atom, indexes), *built) if box.left < e.middle < box.right]

    def replace(self, parts: list[Atom], whole: Atom) -> Atom:
        for part in parts:
            self.is_free[part.index] = False
            self.built.pop(part.index, None)
        whole = replace(whole, index=min(part.index for part in parts), follows=-2)
        self.built[whole.index] = whole
        return whole

    def stack(
        self, parts: list[Atom], latex: str | None, baseline: float, bar: Rule | None = None
    ) -> None:
        """Without `latex`, it is an equation that could not be read."""
        whole = Atom(
            text_of(parts),
            min(bar.start if bar else np.inf, *(part.left for part in parts)),
            max(bar.end if bar else -np.inf, *(part.right for part in parts)),
            min(part.top for part in parts),
            max(part.bottom for part in parts),
            baseline,
            max(main_of(parts).size, parts[0].size if not latex else 0),
            index=0,
            is_stack=True,
            latex=latex or "",
            is_unread=not latex,
        )
        self.replace(parts, whole)

    def _atom(self, index: int) -> Atom:
        if index not in self._atoms:
            self._atoms[index] = atom_of(self.glyphs, index)
        return self._atoms[index]
