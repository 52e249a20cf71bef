"""Rows that are kept from one window to the next."""

from __future__ import annotations

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution.kernel import SignalFacts


class Backlog:
    """A few rows that were kept, and then a fresh window, which is never copied to join them."""

    def __init__(self, width: int) -> None:
        self._kept = self._fresh = np.empty((0, width), np.float32)

    def __len__(self) -> int:
        return len(self._kept) + len(self._fresh)

    def add(self, rows: Samples) -> None:
        """Once between each two drops."""
        # The kernel would read past any other array.
        assert rows.shape[1:] == self._kept.shape[1:] and rows.dtype == np.float32
        self._fresh = np.ascontiguousarray(rows)

    def drop(self, count: int) -> None:
        rest = self._kept[count:], self._fresh[max(0, count - len(self._kept)) :]
        self._kept = np.concatenate(rest)
        self._fresh = self._kept[:0]

    def add_to(self, total: Samples, is_first: bool) -> None:
        """As many of its rows as `total` has."""
        for part, rows in zip(
            np.split(total, [len(self._kept)]), (self._kept, self._fresh), strict=True
        ):
            if is_first:
                part[:] = rows[: len(part)]
            else:
                part += rows[: len(part)]

    def facts(self) -> SignalFacts:
        return SignalFacts(
            self._kept.ctypes.data, self._fresh.ctypes.data, len(self._kept), len(self)
        )
