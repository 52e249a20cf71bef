"""Layers for the kernel: written to a folder once, and mapped from it at every start."""

from __future__ import annotations

import ctypes
import json
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution import block_dft
from vaak.engines.convolution.backlog import Backlog
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.convolution.kernel import Kernel, LayerFacts

SNAKE = math.nan
# More in a slice share one reading of the weights, and fewer stay in the cache.
_TILES_A_SLICE = 36
_FEWEST_ROWS, _VALUES_A_SLICE = 150, 24_576


@dataclass(frozen=True)
class Shape:
    """`before` and `after` are rows of padding. `slope` is a leaky ReLU's on its input, or `SNAKE`.

    One that is `transposed` makes that many rows of each, of which it crops half at each end.
    """

    channels: int
    width: int
    taps: int
    before: int
    after: int
    dilation: int = 1
    stride: int = 1
    slope: float = 1.0
    transposed: int = 0
    by_dfts: bool = False

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1


class LayerWriter:
    """If its layers `may_round`, their products are in 16-bit integers, to about 65 dB."""

    def __init__(self, kernel: Kernel, folder: Path, may_round: bool) -> None:
        self._kernel, self._folder, self._may_round = kernel, folder, may_round
        self._shapes: dict[str, Shape] = {}

    def convolution(
        self,
        name: str,
        weights: Weights,
        bias: Weights | None = None,
        *,
        pads: Sequence[int] = (0, 0),
        dilation: int = 1,
        stride: int = 1,
        slope: float = 1.0,
        by_dfts: bool = False,
        may_round: bool = True,
    ) -> None:
        """`weights` is (out, in, tap)."""
        width, channels, taps = weights.shape
        shape = Shape(channels, width, taps, pads[0], pads[1], dilation, stride, slope, 0, by_dfts)
        matrices = (
            block_dft.mixing_matrices(weights) if by_dfts else weights.T.reshape(1, -1, width)
        )
        self._write(name, shape, matrices, np.zeros(width) if bias is None else bias, may_round)

    def transposed(self, name: str, weights: Weights, bias: Weights, slope: float) -> None:
        """`weights` is (in, out, two strides), so each row of output comes from two of input."""
        channels, width, stride = *weights.shape[:2], weights.shape[2] // 2
        halves = weights.reshape(channels, width, 2, stride)[:, :, ::-1]
        matrix = halves.transpose(2, 0, 3, 1).reshape(1, 2 * channels, -1)
        shape = Shape(channels, stride * width, 2, 1, 1, slope=slope, transposed=stride)
        self._write(name, shape, matrix, np.tile(bias, stride), may_round=True)

    def close(self) -> None:
        shapes = {name: asdict(shape) for name, shape in self._shapes.items()}
        (self._folder / "layers.json").write_text(json.dumps(shapes))

    def _write(
        self, name: str, shape: Shape, matrices: Weights, bias: Weights, may_round: bool
    ) -> None:
        arrays = self._kernel.packed(matrices, may_round and self._may_round)
        for kind, array in {**arrays, "bias": bias.astype(np.float32)}.items():
            np.save(self._folder / f"{len(self._shapes)}.{kind}.npy", array)
        self._shapes[name] = shape


class Workers(ThreadPoolExecutor):
    """Helpers for one sentence. In a shared pool, a short one would queue behind a long one."""

    def __init__(self, count: int) -> None:
        super().__init__(max(1, count - 1), "vaak-layer")
        self.count = count


class Output(NamedTuple):
    """`sums` has each channel's sum and its sum of squares, if they were asked for."""

    rows: Samples
    sums: Weights | None


class Layer:
    def __init__(self, kernel: Kernel, shape: Shape, arrays: dict[str, Samples]) -> None:
        self.shape = shape
        self._kernel, self._arrays = kernel, arrays
        tile = products = 0
        self._grain, self._slice = 6, max(_FEWEST_ROWS, _VALUES_A_SLICE // shape.channels)
        if shape.by_dfts:
            arrays["forward"], _, arrays["back"] = block_dft.transforms(shape.taps)
            products, tile = arrays["forward"].shape
            self._grain = len(arrays["back"]) * shape.dilation
            self._slice = self._grain * (_TILES_A_SLICE // shape.dilation)
        self._facts = LayerFacts(
            **{kind: array.ctypes.data for kind, array in arrays.items()},
            **{name: getattr(shape, name) for name in ("channels", "width", "taps", "dilation")},
            panel=arrays["weights"].shape[3],
            stride=shape.stride,
            tile=tile,
            products=products,
            slope=shape.slope,
        )

    def apply(
        self,
        x: Backlog,
        first: int,
        count: int,
        workers: Workers,
        affine: Samples | None,
        skip: Backlog,
        measures: bool,
    ) -> Output:
        """`count` rows, of which the first has its first tap at row `first` of `x`."""
        shape, output = self.shape, np.empty((count, self.shape.width), np.float32)
        assert affine is None or (
            affine.shape == (2, shape.channels) and affine.dtype == np.float32
        )
        assert not 0 < len(skip) < count
        # As many slices for each worker, and none that is too long.
        slices = workers.count * math.ceil(count / (workers.count * self._slice)) or 1
        step = self._grain * math.ceil(count / slices / self._grain) or 1
        starts = range(0, count, step)
        sums = np.zeros((len(starts), 2, shape.width), np.float32) if measures else None
        signals = ctypes.byref(x.facts()), ctypes.byref(skip.facts()) if len(skip) else None
        arrays = None if affine is None else affine.ctypes.data, output.ctypes.data
        fill = partial(self._kernel.apply_layer, ctypes.byref(self._facts), *signals, *arrays)
        waiting = iter(starts)

        def work() -> None:
            for start in waiting:
                its_sums = None if sums is None else sums[start // step].ctypes.data
                fill(its_sums, first, start, min(step, count - start))

        helpers = [workers.submit(work) for _ in range(min(workers.count, len(starts)) - 1)]
        work()
        wait([helper for helper in helpers if not helper.cancel()])
        return Output(output, None if sums is None else sums.sum(axis=0, dtype=np.float64))


def read_layers(kernel: Kernel, folder: Path) -> dict[str, Layer]:
    layers = {}
    for number, (name, shape) in enumerate(
        json.loads((folder / "layers.json").read_bytes()).items()
    ):
        paths = {path.name.split(".")[1]: path for path in folder.glob(f"{number}.*.npy")}
        arrays = {kind: np.asarray(np.load(path, mmap_mode="r")) for kind, path in paths.items()}
        layers[name] = Layer(kernel, Shape(**shape), arrays)
    return layers
