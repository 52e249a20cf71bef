"""A long 1-D convolution as block DFTs.

The signal is cut into overlapping tiles. In a tile's spectrum the convolution is one product of
channels a bin, and a complex product takes three real ones. For 11 taps that is about two products
for each output, in place of 11.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vaak.core import Samples

Weights = NDArray[np.floating[Any]]

# By taps. A longer tile has fewer products, but more weights and a dearer transform.
_TILES = {3: 12, 7: 24, 11: 32}


@cache
def transforms(taps: int) -> tuple[Samples, Weights, Samples]:
    """Matrices such that correlate(x, w) = back @ ((forward @ x) * (of_taps @ w))."""
    tile = _TILES.get(taps, 4 * taps)
    inputs, offsets, outputs = np.arange(tile), np.arange(taps), np.arange(tile - taps + 1)
    rows = []
    for frequency in range(tile // 2 + 1):
        angle = 2 * np.pi * frequency / tile
        x_real, x_imaginary = np.cos(angle * inputs), -np.sin(angle * inputs)
        w_real, w_imaginary = np.cos(angle * offsets), np.sin(angle * offsets)
        y_real, y_imaginary = np.cos(angle * outputs) / tile, -np.sin(angle * outputs) / tile
        if frequency in (0, tile / 2):
            rows.append((x_real, w_real, y_real))
            continue
        # Twice, for the bin's mirror image.
        rows.append((x_real + x_imaginary, w_real, 2 * (y_real + y_imaginary)))
        rows.append((x_real, w_imaginary - w_real, 2 * y_imaginary))
        rows.append((x_imaginary, w_real + w_imaginary, -2 * y_real))
    forward, of_taps, back = map(np.array, zip(*rows, strict=True))
    return forward.astype(np.float32), of_taps, back.T.astype(np.float32, order="C")


def mixing_matrices(weights: Weights) -> Weights:
    """From (out, in, tap) to (product, in, out)."""
    return np.tensordot(transforms(weights.shape[2])[1], weights, axes=(1, 2)).swapaxes(1, 2)
