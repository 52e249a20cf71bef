"""Brings speech to a loudness: exactly where a segment is known whole, and otherwise as it goes.

As it goes, a segment starts from its voice's level so far, and is then judged by all of itself that
has come. Its gain soon settles, and depends a little on the pieces in which the speech comes.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from vaak.audio.limiter import Limiter
from vaak.audio.loudness import SILENT_LUFS, Meter, loudness_of
from vaak.core import SAMPLE_RATE, Samples

USUAL_LUFS = -21.0
# The limit is -1 dB. The rest is for resamplers and lossy codecs, which overshoot.
_CEILING = 10 ** (-2.5 / 20)
_REMEMBERED_SECONDS = 60
# How many seconds of speech a known level counts for, and a guessed one.
_KNOWN_WEIGHT, _GUESSED_WEIGHT = 0.8, 0.1
_MOST_GAIN_DB, _DB_A_SECOND = 30.0, 4.0
# The limiter takes loudness away with the peaks. Making up more than this would distort.
_MOST_MAKE_UP_DB = 6.0


class _Level:
    """What has been heard, weighed with what was expected."""

    def __init__(self, expected_lufs: float | None) -> None:
        self.meter = Meter(seconds=_REMEMBERED_SECONDS)
        self._expected = expected_lufs

    @property
    def is_known(self) -> bool:
        return self._expected is not None or self.meter.sounding_seconds > 0

    @property
    def lufs(self) -> float:
        """A mean in decibels, or a loud guess would outweigh any amount of a quiet voice."""
        heard = self.meter.sounding_seconds
        expected = USUAL_LUFS if self._expected is None else self._expected
        weight = _GUESSED_WEIGHT if self._expected is None else _KNOWN_WEIGHT
        return (heard * self.meter.lufs + weight * expected) / (heard + weight)


class Leveller:
    """With no `target`, the first voice is left alone, and the others are brought to its level."""

    def __init__(self, target: float | None) -> None:
        self._target = target
        self._voices: dict[Hashable, _Level] = {}
        self._limiter = Limiter(_CEILING)
        self._unlimited, self._limited = (Meter(seconds=_REMEMBERED_SECONDS) for _ in range(2))

    def begin_segment(
        self,
        voice: Hashable,
        known_lufs: float | None,
        whole: Samples | None = None,
        volume_db: float = 0,
    ) -> None:
        self._volume_db = volume_db
        self._voice = self._voices.setdefault(voice, _Level(known_lufs))
        self._first = next(iter(self._voices.values()))
        self._gain_db: float | None = None
        self._exact_db = None
        if self._target is not None:
            self._segment = _Level(self._voice.lufs if self._voice.is_known else None)
            self._exact_db = None if whole is None else _exact_gain(whole, self._target)

    def push(self, samples: Samples) -> Samples:
        self._voice.meter.push(samples)
        if self._target is None and self._voice is self._first and not self._volume_db:
            return samples
        exact = self._exact_db
        wanted = self._volume_db + (self._running_gain(samples) if exact is None else exact)
        before = wanted if self._gain_db is None else self._gain_db
        most = np.arange(len(samples) + 1, dtype=np.float32) * (_DB_A_SECOND / SAMPLE_RATE)
        gains_db = before + np.clip(wanted - before, -most, most)
        self._gain_db = float(gains_db[-1])
        louder = (samples * 10 ** (gains_db[1:] / 20)).astype(np.float32)
        limited = self._limiter.push(louder)
        if self._target is not None and exact is None:
            self._unlimited.push(louder)
            self._limited.push(limited)
        return limited

    def end_segment(self, samples: Samples) -> Samples:
        return np.append(self.push(samples), self._limiter.flush())

    def _running_gain(self, samples: Samples) -> float:
        if self._target is None:
            return min(_MOST_GAIN_DB, self._first.lufs - self._voice.lufs)
        self._segment.meter.push(samples)
        lost = self._unlimited.lufs - self._limited.lufs if self._limited.sounding_seconds else 0
        make_up = max(0, min(lost, _MOST_MAKE_UP_DB))
        return min(_MOST_GAIN_DB, self._target - self._segment.lufs + make_up)


def _exact_gain(whole: Samples, target: float) -> float:
    if (lufs := loudness_of(whole)) <= SILENT_LUFS:
        return 0.0
    gain_db = plain_db = target - lufs
    for _ in range(5):
        limiter = Limiter(_CEILING)
        limited = np.append(limiter.push(whole * np.float32(10 ** (gain_db / 20))), limiter.flush())
        if (lacking := target - loudness_of(limited)) < 0.1:
            break
        gain_db = min(gain_db + 1.3 * lacking, plain_db + _MOST_MAKE_UP_DB)
    return gain_db
