"""Brings a file within a preset's limits. What counts is the file as it decodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vaak.audio.limiter import Limiter
from vaak.audio.presets import Figures, Preset
from vaak.core import SAMPLE_RATE, Samples
from vaak.narration.placement import Place, Track

MOST_TRIES = 3
# A take has a little quiet of its own at each end.
_QUIET_BEFORE, _QUIET_AFTER = round(0.65 * SAMPLE_RATE), 2 * SAMPLE_RATE
# Pauses bring a file's RMS two or three decibels under its phrases' loudness.
_FIRST_LUFS = -18.5
# Beyond these, a chapter would stand out from the others, or be squashed by the limiter.
_LUFS = (-24.0, -14.0)
_ROOM_FOR_CODEC_DB = 0.6
# The shop's meter may differ a little from ours.
_MARGIN_DB = 0.4


@dataclass(frozen=True)
class Levels:
    """The `loudness` of each phrase in LUFS, and the ceiling of its true peaks."""

    loudness: float
    ceiling_db: float

    @classmethod
    def first_for(cls, preset: Preset) -> Levels:
        return cls(_FIRST_LUFS, preset.peak_db - _ROOM_FOR_CODEC_DB)

    def limited(self, samples: Samples) -> Samples:
        limiter = Limiter(10 ** (self.ceiling_db / 20))
        return np.append(limiter.push(samples), limiter.flush())

    def corrected(self, figures: Figures, preset: Preset) -> Levels:
        """For the next try. They are the same if the file's levels are right, or cannot be."""
        loudness, ceiling_db = self.loudness, self.ceiling_db
        least, most = preset.rms_db
        if not least + _MARGIN_DB <= figures.rms_db <= most - _MARGIN_DB:
            wanted = np.clip(figures.rms_db, least + 3 * _MARGIN_DB, most - 3 * _MARGIN_DB)
            loudness = float(np.clip(loudness + wanted - figures.rms_db, *_LUFS))
        if figures.peak_db >= preset.peak_db:
            ceiling_db -= figures.peak_db - preset.peak_db + _MARGIN_DB
        return Levels(loudness, ceiling_db)


def after_opening_quiet(places: Sequence[Place]) -> list[Place]:
    """So that the report's times are those of the first file."""
    delay = _QUIET_BEFORE - places[0].start
    return [replace(place, start=place.start + delay) for place in places]


def with_quiet_around(track: Track) -> Track:
    """In the place of the gap between chapters, and of any pause at either end."""
    first, last = track.places[0], track.places[-1]
    return replace(track, start=first.start - _QUIET_BEFORE, end=last.end + _QUIET_AFTER)
