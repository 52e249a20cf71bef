"""Brings a stream to a loudness as it goes, with no delay.

A voice's loudness is judged from all of it so far, so its gain soon settles and does not follow
the rise and fall of speech. The measure is that of ITU-R BS.1770, taken from spectra of 100 ms.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Hashable

import numpy as np

from vaak.audio.limiter import Limiter
from vaak.core import SAMPLE_RATE, Samples, silence

_BLOCK = SAMPLE_RATE // 10
_REMEMBERED_BLOCKS = 600
# Most streams never ask for their loudness, and many blocks at once cost little more than one.
_MOST_UNMEASURED = 20 * _BLOCK
USUAL_LUFS = -21.0
# How many blocks a voice's known level counts for, and the guess at an unknown one's.
_KNOWN_WEIGHT, _GUESSED_WEIGHT = 15, 2
_MOST_GAIN_DB, _DB_A_SECOND = 30.0, 4.0
# The standard's K filter, at 48 kHz: a shelf, and then a high-pass.
_K_FILTER = (
    ([1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]),
    ([1, -2, 1], [1, -1.99004745, 0.99007225]),
)
_Z = np.exp(2j * np.pi * np.fft.rfftfreq(_BLOCK, 1 / SAMPLE_RATE) / 48_000)
_K_GAINS = np.prod(
    [np.abs(np.polyval(b, _Z) / np.polyval(a, _Z)) ** 2 for b, a in _K_FILTER], axis=0
)
_TAPER = np.sqrt(np.minimum(1, np.hanning(_BLOCK) * 20)).astype(np.float32)
_OFFSET_DB = -0.691


class RunningLoudness:
    def __init__(self, known_lufs: float | None) -> None:
        self._weight = _GUESSED_WEIGHT if known_lufs is None else _KNOWN_WEIGHT
        self._prior = 10 ** (((USUAL_LUFS if known_lufs is None else known_lufs) - _OFFSET_DB) / 10)
        self._unmeasured: list[Samples] = []
        self._unmeasured_length = 0
        self._powers: deque[float] = deque(maxlen=_REMEMBERED_BLOCKS)

    def push(self, samples: Samples) -> None:
        self._unmeasured.append(samples.copy())
        self._unmeasured_length += len(samples)
        if self._unmeasured_length > _MOST_UNMEASURED:
            self._measure()

    def _measure(self) -> None:
        samples = np.concatenate([silence(0), *self._unmeasured])
        whole = len(samples) // _BLOCK * _BLOCK
        self._unmeasured, self._unmeasured_length = [samples[whole:].copy()], len(samples) - whole
        if whole:
            spectra = np.abs(np.fft.rfft(samples[:whole].reshape(-1, _BLOCK) * _TAPER)) ** 2
            self._powers.extend(spectra @ _K_GAINS * 2 / (_BLOCK * np.square(_TAPER).sum()))

    @property
    def lufs(self) -> float:
        self._measure()
        powers = np.array(self._powers)
        if len(powers) >= 4:
            powers = np.convolve(powers, np.full(4, 0.25), "valid")
        sounding = powers[powers > powers.mean() / 10] if len(powers) else powers
        # In decibels, or a loud guess would outweigh any amount of a quiet voice.
        measured = math.log10(sounding.mean()) if len(sounding) else 0.0
        total = len(sounding) * measured + self._weight * math.log10(self._prior)
        return _OFFSET_DB + 10 * total / (len(sounding) + self._weight)


class Leveller:
    """With no `target`, the first voice is left alone, and the others are brought to its level."""

    def __init__(self, target: float | None) -> None:
        self._target = target
        self._voices: dict[Hashable, RunningLoudness] = {}
        self._limiter = Limiter()

    def begin_segment(self, voice: Hashable, known_lufs: float | None) -> None:
        self._loudness = self._voices.setdefault(voice, RunningLoudness(known_lufs))
        self._first = next(iter(self._voices.values()))
        self._gain_db: float | None = None

    def push(self, samples: Samples) -> Samples:
        self._loudness.push(samples)
        if self._target is None and self._loudness is self._first:
            return samples
        target = self._first.lufs if self._target is None else self._target
        wanted = min(_MOST_GAIN_DB, target - self._loudness.lufs)
        before = wanted if self._gain_db is None else self._gain_db
        most = np.arange(len(samples) + 1, dtype=np.float32) * (_DB_A_SECOND / SAMPLE_RATE)
        gains_db = before + np.clip(wanted - before, -most, most)
        self._gain_db = float(gains_db[-1])
        return self._limiter.push((samples * 10 ** (gains_db[1:] / 20)).astype(np.float32))

    def end_segment(self, samples: Samples) -> Samples:
        return np.append(self.push(samples), self._limiter.flush())
