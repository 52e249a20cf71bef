"""Loudness and true peak, as ITU-R BS.1770 defines them."""

from __future__ import annotations

import math
from collections import deque
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples

SILENT_LUFS = -70.0
_OFFSET_DB = -0.691
# The standard's K filter, at 48 kHz: a shelf, and then a high-pass.
_K_FILTER = (
    ([1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]),
    ([1, -2, 1], [1, -1.99004745, 0.99007225]),
)
_STEPS_A_SECOND, _STEPS_A_BLOCK = 10, 4
# Most streams never ask for their loudness, and many steps at once cost little more than one.
_MOST_UNMEASURED = 20

PEAK_REACH = 12
_OFFSETS = np.arange(-PEAK_REACH, PEAK_REACH + 1) + np.array([[0.25], [0.5], [0.75]])
_BETWEEN_SAMPLES = np.sinc(_OFFSETS) * np.cos(np.pi * _OFFSETS / (2 * PEAK_REACH + 2)) ** 2


def decibels(amplitude: float) -> float:
    return 20 * math.log10(max(amplitude, 1e-10))


def true_peaks(samples: Samples) -> Samples:
    """The height of the wave around each sample, but for `PEAK_REACH` of them at each end."""
    between = [np.convolve(samples, taps, "valid") for taps in _BETWEEN_SAMPLES.astype(np.float32)]
    peaks: Samples = np.abs([samples[PEAK_REACH:-PEAK_REACH], *between]).max(axis=0)
    return peaks


class Meter:
    """It remembers the last `seconds`, or everything."""

    def __init__(self, rate: int = SAMPLE_RATE, seconds: int | None = None) -> None:
        self._rate, self._step = rate, rate // _STEPS_A_SECOND
        self._unmeasured = silence(0)
        self._powers: deque[float] = deque(maxlen=seconds and seconds * _STEPS_A_SECOND)

    def push(self, samples: Samples) -> None:
        self._unmeasured = np.append(self._unmeasured, samples)
        if len(self._unmeasured) > _MOST_UNMEASURED * self._step:
            self._measure()

    def flush(self) -> None:
        """Fills the first block with silence. The standard ignores any later, unfinished one."""
        self._measure()
        missing = (_STEPS_A_BLOCK - len(self._powers)) * self._step - len(self._unmeasured)
        self.push(silence(max(0, missing)))

    @property
    def lufs(self) -> float:
        blocks = self._sounding_blocks()
        return _OFFSET_DB + 10 * math.log10(blocks.mean()) if len(blocks) else SILENT_LUFS

    @property
    def sounding_seconds(self) -> float:
        blocks = len(self._sounding_blocks())
        return (blocks + _STEPS_A_BLOCK - 1) / _STEPS_A_SECOND if blocks else 0.0

    def _sounding_blocks(self) -> NDArray[np.float64]:
        self._measure()
        powers = np.array(self._powers)
        if len(powers) >= _STEPS_A_BLOCK:
            powers = np.convolve(powers, np.full(_STEPS_A_BLOCK, 1 / _STEPS_A_BLOCK), "valid")
        powers = powers[powers > 10 ** ((SILENT_LUFS - _OFFSET_DB) / 10)]
        return powers[powers > powers.mean() / 10] if len(powers) else powers

    def _measure(self) -> None:
        whole = len(self._unmeasured) // self._step * self._step
        samples, self._unmeasured = self._unmeasured[:whole], self._unmeasured[whole:].copy()
        if whole:
            weighted = np.fft.irfft(np.fft.rfft(samples) * _k_gains(whole, self._rate), whole)
            self._powers.extend(np.square(weighted).reshape(-1, self._step).mean(axis=1))


@lru_cache(32)
def _k_gains(length: int, rate: int) -> Samples:
    z = np.exp(2j * np.pi * np.minimum(0.5, np.fft.rfftfreq(length, 1 / rate) / 48_000))
    stages = [np.polyval(b, z) / np.polyval(a, z) for b, a in _K_FILTER]
    gains: Samples = np.abs(np.prod(stages, axis=0)).astype(np.float32)
    return gains


def loudness_of(samples: Samples) -> float:
    meter = Meter()
    meter.push(samples)
    meter.flush()
    return meter.lufs
