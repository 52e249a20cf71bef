"""Kokoro's decoder: from a sentence's frames, pitch and energy to its generator's input."""

from __future__ import annotations

import numpy as np

from vaak.core import Samples
from vaak.engines.onnx.kokoro.parts import Parts, statistics_of

BLOCKS = ("encode", "decode.0", "decode.1", "decode.2", "decode.3")
NORMS = [f"{block}/norm{half}" for block in BLOCKS for half in (1, 2)]
SLOPE = 0.2


def decode(frames: Samples, pitch: Samples, energy: Samples, parts: Parts) -> Samples:
    """`frames` come 40 a second. The curves, and the result, have twice as many rows."""
    curves = parts.whole("F0_conv", pitch[:, None]), parts.whole("N_conv", energy[:, None])
    reminder = parts.whole("asr_res/asr_res.0", frames)
    x = _block(BLOCKS[0], np.hstack([frames, *curves]), parts)
    for name in BLOCKS[1:]:
        x = _block(name, np.hstack([x, reminder, *curves]), parts)
    return x


def _block(name: str, x: Samples, parts: Parts) -> Samples:
    parts.run.raise_if_stopped()
    shortcut = parts.whole(f"{name}/conv1x1", x)
    affine: Samples | None = parts.affine(f"{name}/norm1", statistics_of(x))
    if affine is not None and name == BLOCKS[-1]:
        x = x * affine[0] + affine[1]
        x, affine = _doubled(np.maximum(x, SLOPE * x), parts.constants["pool"]), None
        shortcut = shortcut.repeat(2, axis=0)
    x, sums = parts.stream(f"{name}/conv1").push(x, True, affine, measures=True)
    affine = parts.affine(f"{name}/norm2", statistics_of(x, sums))
    x = parts.stream(f"{name}/conv2").push(x, True, affine, shortcut).rows
    x *= np.float32(0.5**0.5)
    return x


def _doubled(x: Samples, pool: Samples) -> Samples:
    """A transposed convolution of three taps, for each channel alone."""
    early, middle, late, bias = pool
    doubled = np.empty((2 * len(x), x.shape[1]), np.float32)
    doubled[0::2] = x * middle + bias
    doubled[1::2] = x * late + bias
    doubled[1:-1:2] += x[1:] * early
    return doubled
