"""The residual block of which both Kokoro's decoder and its energy curve are made."""

from __future__ import annotations

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.onnx.kokoro.parts import Parts, Statistics, statistics_of

SLOPE = 0.2


def norms_of(blocks: tuple[str, ...]) -> list[str]:
    return [f"{block}/norm{half}" for block in blocks for half in (1, 2)]


class Blocks:
    """For one sentence. With no `statistics`, it fills them in, and must be given all of it."""

    def __init__(self, parts: Parts, statistics: Statistics | None = None) -> None:
        self.statistics = statistics or {}
        self._parts = parts

    def apply(self, name: str, x: Samples) -> Samples:
        """A block that has a pool gives two rows for each."""
        parts = self._parts
        parts.run.raise_if_stopped()
        shortcut = parts.whole(f"{name}/conv1x1", x) if f"{name}/conv1x1" in parts.layers else x
        affine = self._affine(f"{name}/norm1", x)
        first = parts.stream(f"{name}/conv1")
        if (pool := parts.constants.get(f"{name}/pool")) is None:
            x, sums = first.push(x, True, affine, measures=True)
        else:
            x = x * affine[0] + affine[1]
            x, sums = first.push(_doubled(np.maximum(x, SLOPE * x), pool), True, measures=True)
            shortcut = shortcut.repeat(2, axis=0)
        affine = self._affine(f"{name}/norm2", x, sums)
        x = parts.stream(f"{name}/conv2").push(x, True, affine, shortcut).rows
        x *= np.float32(0.5**0.5)
        return x

    def _affine(self, norm: str, x: Samples, sums: Weights | None = None) -> Samples:
        if norm not in self.statistics:
            self.statistics[norm] = statistics_of(x, sums)
        return self._parts.affine(norm, self.statistics[norm])


def _doubled(x: Samples, pool: Samples) -> Samples:
    """A transposed convolution of three taps, for each channel alone."""
    early, middle, late, bias = pool
    doubled = np.empty((2 * len(x), x.shape[1]), np.float32)
    doubled[0::2] = x * middle + bias
    doubled[1::2] = x * late + bias
    doubled[1:-1:2] += x[1:] * early
    return doubled
