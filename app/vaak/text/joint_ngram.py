"""A joint n-gram model, which maps one sequence of symbols to another, as letters to phonemes.

Each source symbol is paired with the few target symbols that it stands for, or with none, and the
model is an n-gram over those pairs. `training/joint_ngram.py` fits one.

A file is xz. It holds a line of JSON, with the pairs and the number of n-grams of each order, and
then the columns of `Table`, a byte at a time, since like bytes compress better side by side.
"""

from __future__ import annotations

import json
import lzma
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Symbols = tuple[str, ...]
Pair = tuple[str, Symbols]
_Path = tuple[int, int, Symbols]  # Its cost, its last n-gram, and what it has written.

EDGE: Pair = ("", ())  # The first pair, which begins and ends every sequence.
STEPS_PER_NAT = 6  # A cost is a negative log probability, in these steps.


class Candidate(NamedTuple):
    symbols: Symbols
    score: float  # The natural log of the probability of the source and these symbols together.

    @property
    def text(self) -> str:
        return "".join(self.symbols)


class Table(NamedTuple):
    """A trie, breadth first. Row 0 is the empty n-gram, and siblings are in their pairs' order."""

    pairs: list[Pair]  # Sorted by source symbol.
    sizes: list[int]  # The number of rows of each order, from 0.
    last_pair: NDArray[np.int64]
    children: NDArray[np.int64]
    cost: NDArray[np.int64]
    backoff: NDArray[np.int64]

    def to_bytes(self) -> bytes:
        header = json.dumps({"pairs": self.pairs, "sizes": self.sizes}, ensure_ascii=False)
        wide = [*divmod(self.last_pair, 256), *divmod(self.children, 256)]
        body = np.array([*wide, self.cost, self.backoff], np.uint8).tobytes()
        filters = [{"id": lzma.FILTER_LZMA2, "preset": 6, "lc": 4, "pb": 0}]
        return lzma.compress(header.encode() + b"\n" + body, filters=filters)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Table:
        line, _, body = lzma.decompress(packed).partition(b"\n")
        header = json.loads(line)
        pairs = [(source, tuple(target)) for source, target in header["pairs"]]
        columns = np.frombuffer(body, np.uint8).reshape(6, -1).astype(np.int64)
        last_pair, children = 256 * columns[0] + columns[1], 256 * columns[2] + columns[3]
        return cls(pairs, header["sizes"], last_pair, children, columns[4], columns[5])

    def suffixes(self) -> NDArray[np.int64]:
        """For each n-gram, the row of the one that lacks its first pair."""
        parent = np.append(0, np.repeat(np.arange(len(self.children)), self.children))
        keys = parent[1:] * len(self.pairs) + self.last_pair[1:]
        suffix = np.zeros_like(parent)
        ends = np.cumsum(self.sizes)
        for rows in map(slice, ends[1:], ends[2:]):
            wanted = suffix[parent[rows]] * len(self.pairs) + self.last_pair[rows]
            suffix[rows] = 1 + np.searchsorted(keys, wanted)
        return suffix


class _Trie:
    """Memory views, because Python indexes them faster than arrays, and lists would be large."""

    def __init__(self, table: Table) -> None:
        self.targets = [target for _, target in table.pairs]
        self.pairs_of: dict[str, tuple[int, int]] = {}
        for index, (source, _) in enumerate(table.pairs):
            self.pairs_of[source] = self.pairs_of.get(source, (index,))[0], index + 1
        self.last_pair = table.last_pair.astype(np.uint16).data
        self.first_child = np.cumsum(np.append(1, table.children)).astype(np.int32).data
        self.suffix = table.suffixes().astype(np.int32).data
        self.cost = table.cost.astype(np.uint8).data
        self.backoff = table.backoff.astype(np.uint8).data

    def extended(self, paths: list[_Path], symbol: str, spread: int) -> list[_Path]:
        """Each path with each pair of this symbol, the best first."""
        low, high = self.pairs_of[symbol]
        last_pair, first_child, costs = self.last_pair, self.first_child, self.cost
        longer: list[_Path] = []
        limit = 1 << 30
        for cost, row, written in paths:
            seen = set()
            while cost < limit:
                end = first_child[row + 1]
                start = bisect_left(last_pair, low, first_child[row], end)
                for child in range(start, bisect_left(last_pair, high, start, end)):
                    pair, total = last_pair[child], cost + costs[child]
                    if total < limit and pair not in seen:
                        longer.append((total, child, written + self.targets[pair]))
                        limit = min(limit, total + spread)
                    seen.add(pair)
                if not row:
                    break
                cost, row = cost + self.backoff[row], self.suffix[row]
        return sorted(path for path in longer if path[0] < limit)


class JointNgram:
    """The file is read at the first use, which takes about a tenth of a second."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _trie(self) -> _Trie:
        return _Trie(Table.from_bytes(self.path.read_bytes()))

    def best(
        self, source: Sequence[str], count: int = 1, beam: int = 16, spread: float = 10.0
    ) -> list[Candidate]:
        """The likeliest targets, the best first. There are none if a symbol is unknown.

        The search keeps `beam` paths, and none that is `spread` nats behind the best.
        """
        trie, steps = self._trie, round(spread * STEPS_PER_NAT)
        if not all(symbol and symbol in trie.pairs_of for symbol in source):
            return []
        paths: list[_Path] = [(0, 1, ())]
        for symbol in (*source, EDGE[0]):
            paths = trie.extended(paths[:beam], symbol, steps)
        scores: dict[Symbols, float] = {}
        for cost, _, written in paths:
            score = -cost / STEPS_PER_NAT
            scores[written] = np.logaddexp(scores[written], score) if written in scores else score
        candidates = (Candidate(written, float(score)) for written, score in scores.items())
        return sorted(candidates, key=lambda each: -each.score)[:count]
