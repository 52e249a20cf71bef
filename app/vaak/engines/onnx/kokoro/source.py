"""Kokoro's source: the harmonics of a pitch curve, as the spectra that its generator is given."""

from __future__ import annotations

import numpy as np

from vaak.core import SAMPLE_RATE, Samples
from vaak.engines.onnx.kokoro.parts import Parts

FRAME, HOP = 20, 5
STEP = 300  # Samples for each value of the curve.
LOWEST_VOICED_HZ = 10
_HALF = np.float32(0.5)


class Source:
    """Phases grow large, so their rounding can be heard. It is done as the stock graph does it."""

    def __init__(self, pitch: Samples, parts: Parts) -> None:
        self._parts = parts
        self._is_voiced = pitch > LOWEST_VOICED_HZ
        orders = np.arange(1, len(parts.constants["harmonics"]) + 1, dtype=np.float32)
        turns = orders[:, None] * pitch / np.float32(SAMPLE_RATE)
        turns -= np.floor(turns)
        middles = (np.arange(len(pitch), dtype=np.float32) + _HALF) / np.float32(1 / STEP) - _HALF
        turns = _between(turns, turns, middles % 1)
        self._phases = np.cumsum(turns, axis=1) * 2 * np.float32(np.pi) * STEP

    def spectra(self, start: int, stop: int) -> Samples:
        """Magnitudes and then phases, for these values of the curve. The last has a row more."""
        last = STEP * len(self._is_voiced) - 1
        end = STEP * stop - (0 if stop == len(self._is_voiced) else HOP)
        times = np.abs(np.arange(STEP * start - FRAME // 2, end + FRAME // 2))
        times = np.minimum(times, 2 * last - times)  # Reflected at both ends.
        is_voiced = self._is_voiced[times // STEP]
        wave = np.zeros(len(times), np.float32)
        wave[is_voiced] = self._harmonics(times[is_voiced])
        wave = np.tanh(wave + self._parts.constants["source_bias"])

        spectra = self._parts.whole("stft", wave[:, None])
        is_unvoiced = ~(is_voiced[: 1 - FRAME : HOP] | is_voiced[FRAME - 1 :: HOP])
        spectra[is_unvoiced] = self._parts.constants["unvoiced_spectrum"]
        real, imaginary = map(np.ascontiguousarray, np.hsplit(spectra, 2))
        return np.hstack([np.sqrt(real**2 + imaginary**2), np.arctan2(imaginary, real)])

    def _harmonics(self, times: np.ndarray) -> Samples:
        last = len(self._is_voiced) - 1
        places = np.clip((times.astype(np.float32) + _HALF) / STEP - _HALF, 0, last)
        before = places.astype(np.intp)
        after = np.minimum(before + 1, last)
        phases = _between(self._phases.take(before, 1), self._phases.take(after, 1), places % 1)
        sines = np.sin(phases) * np.float32(0.1)
        total: Samples = np.einsum("ht,h->t", sines, self._parts.constants["harmonics"])
        return total


def _between(before: Samples, after: Samples, share: Samples) -> Samples:
    """Summed as onnxruntime's Resize sums it: in two halves, and the last row in four quarters."""
    left, right = before * (1 - share), after * share
    twice: Samples = left + right + left + right
    twice[-1] = (twice[-1] + left[-1] + right[-1] + left[-1] + right[-1]) / 2
    return twice * _HALF
