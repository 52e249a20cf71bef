"""Builds and loads kernel.cpp for this CPU, and lays weights out for it."""

from __future__ import annotations

import ctypes
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vaak.core import Samples
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.native import INT16_NORM, build_library, instruction_sets

_POINTERS = ("weights", "scales", "bias", "forward", "back")
_COUNTS = ("channels", "width", "panel", "taps", "dilation", "stride", "tile", "products")


class LayerFacts(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in _POINTERS),
        *((name, ctypes.c_int32) for name in _COUNTS),
        ("slope", ctypes.c_float),
    )


class SignalFacts(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("kept", "fresh")),
        *((name, ctypes.c_int64) for name in ("kept_rows", "rows")),
    )


class Kernel:
    def __init__(self, cache: Path, instruction_set: str | None = None) -> None:
        instruction_set = instruction_set or instruction_sets()[0]
        flags = ["-ffp-contract=fast", "-fopenmp-simd", "-fno-math-errno", f"-DNORM={INT16_NORM}.f"]
        source = Path(__file__).with_name("kernel.cpp")
        library = ctypes.CDLL(str(build_library(source, instruction_set, cache, flags)))
        address, count = ctypes.c_void_p, ctypes.c_int64
        self.apply_layer = library.apply_layer
        self.apply_layer.argtypes = [*[address] * 6, *[count] * 3]
        self.apply_layer.restype = None
        self._lanes: int = library.lanes()
        # It differs between any two kernels that need their weights laid out differently.
        self.panel: int = library.panel_width()
        self._has_integers = instruction_set != "portable"

    def packed(self, matrices: Weights, may_round: bool) -> dict[str, Samples | NDArray[np.int16]]:
        """From (matrix, row, column). If they `may_round`, they are 16-bit where that is faster."""
        count, depth, width = matrices.shape
        panel = next((n for n in (self._lanes, 2 * self._lanes) if n >= width), self.panel)
        padded = np.pad(matrices, ((0, 0), (0, 0), (0, -width % panel)))
        if not (may_round and self._has_integers and width % self.panel == 0 and depth % 2 == 0):
            panels = padded.reshape(count, depth, -1, panel).swapaxes(1, 2)
            return {"weights": panels.astype(np.float32, order="C")}
        scales = np.maximum(np.linalg.norm(padded, axis=1, keepdims=True), 1e-30) / INT16_NORM
        pairs = np.rint(padded / scales).reshape(count, depth // 2, 2, -1, panel)
        return {
            "weights": pairs.transpose(0, 3, 1, 4, 2).astype(np.int16, order="C"),
            "scales": scales.astype(np.float32),
        }
