"""The layers and constants that graph.py wrote, as one sentence uses them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.convolution.layers import Layer, Workers
from vaak.engines.convolution.streams import LayerStream
from vaak.engines.onnx.session import Runner

EPSILON = 1e-5
# For each norm, two rows: the mean and the variance of each of its channels.
Statistics = dict[str, Weights]


@dataclass(frozen=True)
class Parts:
    layers: Mapping[str, Layer]
    constants: Mapping[str, Samples]
    style: Samples
    workers: Workers
    run: Runner

    def stream(self, name: str) -> LayerStream:
        return LayerStream(self.layers[name], self.workers)

    def whole(self, name: str, x: Samples) -> Samples:
        return self.stream(name).push(x, is_last=True).rows

    def affine(self, norm: str, statistics: Weights) -> Samples:
        """The gain and shift of each channel that normalise a signal, and give it the style."""
        mean, variance = statistics
        gain, shift = self.whole(f"{norm}/style", self.style).reshape(2, -1)
        gain = gain / np.sqrt(variance + EPSILON)
        alpha = self.constants.get(f"{norm}/alpha", 1)
        affine: Samples = (alpha * np.array([gain, shift - mean * gain])).astype(np.float32)
        return affine


def statistics_of(rows: Samples, sums: Weights | None = None) -> Weights:
    """Each channel's mean and variance. The `sums` of the layer that made the rows spare a pass."""
    if sums is None:  # In parts, because one float32 sum of so many would lose digits.
        parts = np.array_split(rows, len(rows) // 256 + 1)
        each = [(part.sum(axis=0), np.einsum("tc,tc->c", part, part)) for part in parts]
        sums = np.sum(each, axis=0, dtype=np.float64)
    mean, mean_square = sums / len(rows)
    return np.array([mean, np.maximum(mean_square - mean**2, 0)])
