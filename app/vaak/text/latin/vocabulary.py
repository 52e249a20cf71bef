"""A language's words: how common each is, what follows it, and how people are known to type it.

A file is xz around numpy's npz, with an array for each field of `Columns`.
"""

from __future__ import annotations

import io
import lzma
import math
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# These stand among the words, for the edge of a clause, a number and any English word.
EDGE, NUMBER, ENGLISH = "^", "0", "*"
STEPS_PER_NAT = 4
_PRIOR_PAIRS, _DISCOUNT = 0.3, 0.7


class Columns(NamedTuple):
    """A cost is a negative log probability, in steps. Text is sorted lines of UTF-8."""

    words: NDArray[np.uint8]
    cost: NDArray[np.uint8]
    letters_cost: NDArray[np.uint8]  # What the word's letters alone would cost.
    counts: NDArray[np.uint32]  # In the running text that the pairs of words come from.
    followers: NDArray[np.uint16]  # How many of the next two columns' rows are each word's.
    follower: NDArray[np.uint32]
    follower_count: NDArray[np.uint16]
    typings: NDArray[np.uint8]  # Latin letters, the word, and the cost of typing it so.
    unlisted_share: NDArray[np.float64]

    def to_bytes(self) -> bytes:
        archive = io.BytesIO()
        arrays: dict[str, Any] = self._asdict()
        np.savez(archive, **arrays)
        return lzma.compress(archive.getvalue())


class Vocabulary:
    """Scores are natural logs of probabilities. Sorted lists load much faster than dicts would."""

    def __init__(self, path: Path) -> None:
        with np.load(io.BytesIO(lzma.decompress(path.read_bytes()))) as arrays:
            columns = Columns(**arrays)
        self._words = columns.words.tobytes().decode().split("\n")
        self._typings = columns.typings.tobytes().decode().split("\n")
        self._cost, self._letters_cost = columns.cost.data, columns.letters_cost.data
        self._counts, self._total = columns.counts.data, int(columns.counts.sum())
        self._first_follower = np.append(0, np.cumsum(columns.followers, dtype=np.int64)).data
        self._follower, self._follower_count = columns.follower.data, columns.follower_count.data
        self.unlisted_score = math.log(columns.unlisted_share)

    def row(self, word: str) -> int | None:
        row = bisect_left(self._words, word)
        return row if row < len(self._words) and self._words[row] == word else None

    def score(self, row: int) -> float:
        return -self._cost[row] / STEPS_PER_NAT

    def letters_score(self, row: int) -> float:
        return -self._letters_cost[row] / STEPS_PER_NAT

    def typed_as(self, typed: str) -> Iterator[tuple[str, float]]:
        """The words that were seen typed so, each with the score of its being typed so."""
        start, end = (bisect_left(self._typings, typed + edge) for edge in "\t\n")
        for line in self._typings[start:end]:
            _, word, cost = line.split("\t")
            yield word, -int(cost) / STEPS_PER_NAT

    def attraction(self, first: int | None, second: int | None) -> float:
        """How much oftener than by chance the second word follows the first."""
        if first is None or second is None:
            return 0.0
        expected = self._counts[first] * self._counts[second] / self._total
        start, end = self._first_follower[first], self._first_follower[first + 1]
        place = bisect_left(self._follower, second, start, end)
        if place < end and self._follower[place] == second:
            seen = self._follower_count[place] - _DISCOUNT
        else:  # A pair that was seen only once is not kept.
            seen = _DISCOUNT * min(expected, 1)
        return math.log((seen + _PRIOR_PAIRS) / (expected + _PRIOR_PAIRS))
