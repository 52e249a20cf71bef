"""The ruled lines of a scanned page, which part a table's cells."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vaak.books.pdf.page import Line
from vaak.books.pdf.tesseract import Picture

Mask = NDArray[np.bool_]
# In points. The line over a word of Devanagari is shorter than a rule.
_SHORTEST_ACROSS, _SHORTEST_TO_ERASE, _SHORTEST_DOWN, _THICKEST = 80, 110, 24, 2
_TALLEST_CELL = 0.35  # Of the page. A frame around a column of prose is taller.


def without_rules(picture: Picture) -> Picture:
    """Tesseract takes a table's rules for letters, and misreads the words beside them."""
    rules = Rules(picture).of_tables().repeat(2, axis=0).repeat(2, axis=1)
    pixels = picture.pixels.copy()
    pixels[: rules.shape[0], : rules.shape[1]][rules] = np.median(pixels[::16, ::16])
    return replace(picture, pixels=pixels)


class Rules:
    def __init__(self, picture: Picture) -> None:
        ink = picture.pixels < 0.8 * np.median(picture.pixels[::16, ::16])
        self._scale = picture.scale / 2
        ink = ink[:-1:2] | ink[1::2]
        ink = ink[:, :-1:2] | ink[:, 1::2]
        self._across = _runs(ink, round(_SHORTEST_ACROSS * self._scale))
        self._down = _runs(ink.T, round(_SHORTEST_DOWN * self._scale)).T

    def of_tables(self) -> Mask:
        """Those that frame something, at half the picture's size. A large letter is thicker."""
        reach = round(_THICKEST * self._scale)
        down = self._down & ~_is_thick(self._down.T, reach).T
        across = _runs(self._across, round(_SHORTEST_TO_ERASE * self._scale))
        return (across & _between(down)) | (down & _between(across.T).T)

    def cell_around(self, box: Line) -> Line | None:
        height, width = self._across.shape
        x = min(width - 1, round(self._scale * (box.left + box.right) / 2))
        y = min(height - 1, round(self._scale * (box.top + box.bottom) / 2))
        before, after = _around(self._down[y], x)
        above, below = _around(self._across[:, x], y)
        if above is None or below is None or below - above > _TALLEST_CELL * height:
            return None
        if before is None and after is None:  # A table's outer rule may be faint, or cut off.
            return None
        edges = (before or 0, after or width, above, below)
        left, right, top, bottom = (edge / self._scale for edge in edges)
        return Line("", 0, left, top, right, bottom, box.page)


def _runs(ink: Mask, length: int) -> Mask:
    """The ink that lies in a level run of that length. It may be a little tilted."""
    thick = ink | np.roll(ink, 1, axis=0) | np.roll(ink, -1, axis=0)
    runs = np.zeros_like(thick)
    for y in np.flatnonzero(thick.sum(axis=1) >= max(1, length)):
        edges = np.flatnonzero(np.diff(thick[y], prepend=False, append=False)).reshape(-1, 2)
        for start, end in edges[edges[:, 1] - edges[:, 0] >= length]:
            runs[y, start:end] = True
    return runs


def _around(rules: Mask, place: int) -> tuple[int | None, int | None]:
    before, after = np.flatnonzero(rules[:place]), np.flatnonzero(rules[place:])
    return int(before[-1]) if len(before) else None, place + int(after[0]) if len(after) else None


def _is_thick(runs: Mask, reach: int) -> Mask:
    cores = runs & np.roll(runs, reach, axis=0) & np.roll(runs, -reach, axis=0)
    return np.logical_or(cores, np.roll(cores, reach, axis=0) | np.roll(cores, -reach, axis=0))


def _between(marks: Mask) -> Mask:
    """What has a mark to its left and to its right."""
    after: Mask = np.logical_or.accumulate(marks, axis=1)
    before: Mask = np.logical_or.accumulate(marks[:, ::-1], axis=1)[:, ::-1]
    return after & before
