"""Where each phrase and chapter lies in the audio. It is known before any of it is written."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vaak.core import SAMPLE_RATE
from vaak.narration.phrases import Phrase

FASTEST_DUB = 1.5
_LAST_PAUSE = 0.3
# A take ends in a little quiet, which may run past its cue unheard.
_UNHEARD_OVERRUN = 0.1


@dataclass(frozen=True, slots=True)
class Place:
    """In samples. A phrase of a dub may be sped up, and may still `overrun` its cue, in seconds."""

    index: int
    start: int
    length: int
    speed: float = 1.0
    overrun: float = 0.0

    @property
    def end(self) -> int:
        return self.start + self.length


@dataclass(frozen=True)
class Track:
    """A chapter in the audio, from `start` to `end` in samples."""

    number: int
    title: str
    places: Sequence[Place]
    start: int
    end: int


def place_phrases(
    phrases: Sequence[Phrase], lengths: Sequence[int], chapter_gap: float
) -> list[Place]:
    places: list[Place] = []
    for cue, group in groupby(range(len(phrases)), lambda index: phrases[index].cue):
        indexes, position = list(group), places[-1].end if places else 0
        pauses = [round(_pause_before(n, phrases, chapter_gap) * SAMPLE_RATE) for n in indexes]
        speed, overrun = 1.0, 0.0
        if cue:
            position = max(position, round(cue.start * SAMPLE_RATE))
            needed = sum(pauses) + sum(lengths[index] for index in indexes)
            # It may run on into the silence after it.
            following = phrases[indexes[-1] + 1].cue if indexes[-1] + 1 < len(phrases) else None
            until = max(cue.end, following.start) if following else math.inf
            speed, overrun = _fit(needed / SAMPLE_RATE, until - position / SAMPLE_RATE)
        for index, pause in zip(indexes, pauses, strict=True):
            start, length = position + round(pause / speed), round(lengths[index] / speed)
            places.append(
                Place(index, start, length, speed, overrun if index == indexes[-1] else 0)
            )
            position = start + length
    return places


def _pause_before(index: int, phrases: Sequence[Phrase], chapter_gap: float) -> float:
    phrase = phrases[index]
    if phrase.segments[0].follows_break:
        return phrase.pause
    if not index or phrase.cue != phrases[index - 1].cue:
        return 0.0
    return chapter_gap if phrase.chapter != phrases[index - 1].chapter else phrase.pause


def _fit(needed: float, room: float) -> tuple[float, float]:
    speed = min(FASTEST_DUB, max(1.0, needed / room)) if room > 0 else FASTEST_DUB
    overrun = needed / speed - room
    return speed, overrun if overrun > _UNHEARD_OVERRUN else 0.0


def total_length(phrases: Sequence[Phrase], places: Sequence[Place], at_least: float = 0) -> int:
    """`at_least` is in seconds. A dub lasts as long as its subtitles, spoken or not."""
    seconds = max(at_least, *(each.cue.end if each.cue else 0 for each in phrases))
    closing = round((phrases[-1].closing_break or _LAST_PAUSE) * SAMPLE_RATE)
    return max(places[-1].end + closing, round(seconds * SAMPLE_RATE))


def tracks_of(phrases: Sequence[Phrase], places: Sequence[Place]) -> list[Track]:
    """One for each chapter. Each begins halfway through the gap before it."""
    tracks: list[Track] = []
    for chapter, group in groupby(places, lambda place: phrases[place.index].chapter):
        own = list(group)
        after = own[-1].index + 1
        is_last = after == len(places)
        end = total_length(phrases, places) if is_last else (own[-1].end + places[after].start) // 2
        if chapter:
            start = tracks[-1].end if tracks else 0
            tracks.append(Track(chapter.number, chapter.title, own, start, end))
    return tracks
