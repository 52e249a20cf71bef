"""Audio in whole frames, as a telephone line takes it."""

from __future__ import annotations

import numpy as np

from vaak.audio.pcm import silence
from vaak.core import Samples, Stage
from vaak.errors import BadInput

LONGEST_FRAME_MS = 1_000


def frame_length(frame_ms: int, sample_rate: int) -> int:
    """In samples."""
    if not (isinstance(frame_ms, int) and 1 <= frame_ms <= LONGEST_FRAME_MS):
        message = f"frame_ms: give a whole number from 1 to {LONGEST_FRAME_MS}, not {frame_ms}."
        raise BadInput(message, param="frame_ms")
    length, fraction = divmod(frame_ms * sample_rate, 1_000)
    if fraction:
        step = 1_000 // np.gcd(sample_rate, 1_000)
        message = f"{frame_ms} ms is not a whole number of samples at {sample_rate} Hz"
        raise BadInput(f"frame_ms: {message}. Give a multiple of {step}.", param="frame_ms")
    return length


class Framer(Stage[Samples, Samples]):
    """It comes before the codec, since silence is not a zero byte in mu-law or A-law."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._held = silence(0)

    def push(self, samples: Samples) -> Samples:
        if len(self._held):
            samples = np.concatenate([self._held, samples])
        whole = len(samples) - len(samples) % self._length
        self._held = samples[whole:].copy()
        return samples[:whole]

    def flush(self) -> Samples:
        return self.push(silence(-len(self._held) % self._length))
