"""The residual blocks of Kokoro's generator, which are five sixths of its time.

Each is six times over: a norm, Snake, and a convolution. onnxruntime makes some fifteen passes over
the whole signal for each, at the speed of memory. layer.cpp does a layer a slice at a time,
while that is in the cache, and this shares the slices among threads.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vaak.core import Samples
from vaak.engines.native import build_library, instruction_sets
from vaak.engines.onnx.kokoro import block_dft

# More tiles in a slice share one reading of the weights, and fewer stay in the cache.
_TILES_A_SLICE = 36


class _LayerFacts(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("forward", "mixing", "back", "bias")),
        *((name, ctypes.c_int32) for name in ("channels", "taps", "dilation", "tile", "products")),
    )


def load_kernel(cache: Path) -> ctypes.CDLL:
    source = Path(__file__).with_name("layer.cpp")
    library = build_library(source, instruction_sets()[0], cache, ["-ffp-contract=fast"])
    kernel = ctypes.CDLL(str(library))
    address, count = ctypes.c_void_p, ctypes.c_int64
    kernel.apply_layer.argtypes = [*[address] * 4, *[count] * 3, *[address] * 2]
    kernel.apply_layer.restype = None
    return kernel


class Signal(NamedTuple):
    """(time, channel) values, with each channel's sum and sum of squares."""

    values: Samples
    sums: block_dft.Weights


def measured(values: Samples) -> Signal:
    # In parts, because one float32 sum of so many would lose digits.
    parts = np.array_split(values, len(values) // 256 + 1)
    sums = [(part.sum(axis=0), np.einsum("tc,tc->c", part, part)) for part in parts]
    return Signal(values, np.sum(sums, axis=0, dtype=np.float64))


@dataclass(frozen=True)
class Layer:
    """Snake is (t + sin²t)/α for t = α·norm(x). `mixing` has been divided by `alpha` already."""

    kernel: ctypes.CDLL
    alpha: Samples
    mixing: Samples
    bias: Samples
    taps: int
    dilation: int
    epsilon: float

    def apply(self, x: Signal, style: Samples, skip: Samples | None, threads: Executor) -> Signal:
        """`style` is the voice's gain and shift for each channel."""
        mean, mean_square = x.sums / len(x.values)
        gain = style[0] / np.sqrt(np.maximum(mean_square - mean**2, 0) + self.epsilon)
        affine = (self.alpha * np.array([gain, style[1] - mean * gain])).astype(np.float32)
        forward, _, back = block_dft.transforms(self.taps)
        (length, channels), (products, tile) = x.values.shape, forward.shape
        assert x.values.flags.c_contiguous and channels == len(self.alpha)
        arrays = (each.ctypes.data for each in (forward, self.mixing, back, self.bias))
        facts = _LayerFacts(*arrays, channels, self.taps, self.dilation, tile, products)
        output = np.empty_like(x.values)
        step = len(back) * self.dilation * (_TILES_A_SLICE // self.dilation)

        def fill(start: int) -> block_dft.Weights:
            sums = np.zeros((2, channels))
            self.kernel.apply_layer(
                ctypes.byref(facts),
                x.values.ctypes.data,
                affine.ctypes.data,
                None if skip is None else skip.ctypes.data,
                length,
                start,
                min(length, start + step),
                output.ctypes.data,
                sums.ctypes.data,
            )
            return sums

        return Signal(output, np.sum(list(threads.map(fill, range(0, length, step))), axis=0))


def residual_block(
    x: Signal, layers: Sequence[Layer], styles: Iterator[Samples], threads: Executor
) -> Samples:
    for first, second in zip(layers[::2], layers[1::2], strict=True):
        inner = first.apply(x, next(styles), None, threads)
        x = second.apply(inner, next(styles), x.values, threads)
    return x.values
