"""Brings speech to a loudness: exactly where a segment is known whole, and otherwise as it goes.

As it goes, a voice is judged from all of it so far, so its gain soon settles and does not follow
the rise and fall of speech. That gain depends a little on the pieces in which the speech comes.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from vaak.audio.limiter import Limiter
from vaak.audio.loudness import SILENT_LUFS, Meter, loudness_of
from vaak.core import SAMPLE_RATE, Samples

USUAL_LUFS = -21.0
# The limit is -1 dB. The rest is for resamplers and lossy codecs, which overshoot.
CEILING_DB = -2.5
_REMEMBERED_SECONDS = 60
# How many seconds of speech a voice's known level counts for, and the guess at an unknown one's.
_KNOWN_WEIGHT, _GUESSED_WEIGHT = 1.5, 0.2
_MOST_GAIN_DB, _DB_A_SECOND = 30.0, 4.0


class _VoiceLevel:
    def __init__(self, known_lufs: float | None) -> None:
        self.meter = Meter(seconds=_REMEMBERED_SECONDS)
        self._prior = USUAL_LUFS if known_lufs is None else known_lufs
        self._weight = _GUESSED_WEIGHT if known_lufs is None else _KNOWN_WEIGHT

    @property
    def lufs(self) -> float:
        """A mean in decibels, or a loud guess would outweigh any amount of a quiet voice."""
        heard = self.meter.sounding_seconds
        return (heard * self.meter.lufs + self._weight * self._prior) / (heard + self._weight)


class Leveller:
    """With no `target`, the first voice is left alone, and the others are brought to its level."""

    def __init__(self, target: float | None) -> None:
        self._target = target
        self._voices: dict[Hashable, _VoiceLevel] = {}
        self._limiter = Limiter(10 ** (CEILING_DB / 20))

    def begin_segment(
        self,
        voice: Hashable,
        known_lufs: float | None,
        whole: Samples | None = None,
        volume_db: float = 0,
    ) -> None:
        self._volume_db = volume_db
        self._level = self._voices.setdefault(voice, _VoiceLevel(known_lufs))
        self._first = next(iter(self._voices.values()))
        self._gain_db: float | None = None
        self._exact_db = None if whole is None else self._gain_for(whole)

    def push(self, samples: Samples) -> Samples:
        self._level.meter.push(samples)
        if self._target is None and self._level is self._first and not self._volume_db:
            return samples
        wanted = self._volume_db + (
            self._running_gain() if self._exact_db is None else self._exact_db
        )
        before = wanted if self._gain_db is None else self._gain_db
        most = np.arange(len(samples) + 1, dtype=np.float32) * (_DB_A_SECOND / SAMPLE_RATE)
        gains_db = before + np.clip(wanted - before, -most, most)
        self._gain_db = float(gains_db[-1])
        return self._limiter.push((samples * 10 ** (gains_db[1:] / 20)).astype(np.float32))

    def end_segment(self, samples: Samples) -> Samples:
        return np.append(self.push(samples), self._limiter.flush())

    def _running_gain(self) -> float:
        target = self._first.lufs if self._target is None else self._target
        return min(_MOST_GAIN_DB, target - self._level.lufs)

    def _gain_for(self, whole: Samples) -> float | None:
        if self._target is None:
            return None
        lufs = loudness_of(whole)
        return self._target - lufs if lufs > SILENT_LUFS else 0.0
