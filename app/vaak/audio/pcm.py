"""Silence, and samples as 16-bit little-endian bytes."""

import numpy as np

from vaak.core import Samples


def silence(length: int) -> Samples:
    return np.zeros(length, np.float32)


def to_pcm(samples: Samples) -> bytes:
    # Not `clip`, whose overhead shows on small chunks.
    scaled: Samples = np.minimum(np.maximum(np.rint(samples * 32768), -32768), 32767)
    return scaled.astype("<i2").tobytes()


def from_pcm(pcm: bytes) -> Samples:
    samples: Samples = np.frombuffer(pcm, "<i2") / np.float32(32768)
    return samples
