"""Layers over a signal that comes in windows. Each keeps the rows that it will need again.

So no row is computed twice, and windows give what the whole would. A layer answers late, by as many
rows as it looks ahead, until it is told that its input has ended.
"""

from __future__ import annotations

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution.backlog import Backlog
from vaak.engines.convolution.layers import Layer, Output, Workers


class Sum:
    """Of branches that are late by different amounts."""

    def __init__(self) -> None:
        self._backlogs: list[Backlog] = []

    def push(self, *branches: Samples) -> Samples:
        width = branches[0].shape[1]
        self._backlogs = self._backlogs or [Backlog(width) for _ in branches]
        for backlog, rows in zip(self._backlogs, branches, strict=True):
            backlog.add(rows)
        total = np.empty((min(map(len, self._backlogs)), width), np.float32)
        for backlog in self._backlogs:
            backlog.add_to(total, is_first=backlog is self._backlogs[0])
            backlog.drop(len(total))
        return total


class LayerStream:
    def __init__(self, layer: Layer, workers: Workers) -> None:
        self._layer, self._workers = layer, workers
        self._input, self._skip = Backlog(layer.shape.channels), Backlog(layer.shape.width)
        self._first = -layer.shape.before
        self._uncropped = layer.shape.transposed // 2

    def push(
        self,
        x: Samples,
        is_last: bool,
        affine: Samples | None = None,
        skip: Samples | None = None,
        measures: bool = False,
    ) -> Output:
        """`skip` is added to the output, and may run ahead of it."""
        shape = self._layer.shape
        self._input.add(x)
        length = len(self._input) + (shape.after if is_last else 0)
        count = max(0, (length - self._first - shape.span) // shape.stride + 1)
        if skip is not None:
            self._skip.add(skip)
        rows, sums = self._layer.apply(
            self._input, self._first, count, self._workers, affine, self._skip, measures
        )
        self._skip.drop(count)
        self._first += count * shape.stride
        used = min(len(self._input), max(0, self._first))
        self._input.drop(used)
        self._first -= used
        return Output(self._cropped(rows, is_last) if shape.transposed else rows, sums)

    def _cropped(self, groups: Samples, is_last: bool) -> Samples:
        factor = self._layer.shape.transposed
        rows = groups.reshape(factor * len(groups), groups.shape[1] // factor)
        start, self._uncropped = self._uncropped, max(0, self._uncropped - len(rows))
        return rows[start : len(rows) - factor // 2 if is_last else None]
