"""What speech has lately cost to make, which decides how many streams are admitted."""

from __future__ import annotations

# Seconds of audio after which a measurement counts for half.
_HALF_LIFE = 8.0


class CostMeter:
    def __init__(self) -> None:
        self._work = self._audio = 0.0

    def add(self, work_seconds: float, audio_seconds: float) -> None:
        kept = 0.5 ** (audio_seconds / _HALF_LIFE)
        self._work = kept * self._work + work_seconds
        self._audio = kept * self._audio + audio_seconds

    def work_for(self, audio_seconds: float) -> float:
        return audio_seconds * self._work / self._audio if self._audio else 0.0

    @property
    def times_real_time(self) -> float:
        return self._audio / self._work if self._work else 0.0
