"""Where each phrase and chapter lies in the audio. It is known before any of it is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vaak.core import SAMPLE_RATE, TimedText
from vaak.narration.phrases import Phrase
from vaak.text.splitting.packing import NARRATION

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
class Chapter:
    """From `start` to `end`, in samples."""

    title: str
    places: Sequence[Place]
    start: int
    end: int


def lay_out(phrases: Sequence[Phrase], lengths: Sequence[int]) -> list[Place]:
    places: list[Place] = []
    for cue, group in groupby(range(len(phrases)), lambda index: phrases[index].cue):
        indexes, position = list(group), places[-1].end if places else 0
        pauses = [round(phrases[index].pause * SAMPLE_RATE) for index in indexes]
        if not phrases[indexes[0]].segments[0].follows_break:
            pauses[0] = 0
        speed, overrun = 1.0, 0.0
        if cue:
            position = max(position, round(cue.start * SAMPLE_RATE))
            needed = sum(pauses) + sum(lengths[index] for index in indexes)
            speed, overrun = _fit(needed / SAMPLE_RATE, cue.end - position / SAMPLE_RATE)
        for index, pause in zip(indexes, pauses, strict=True):
            start, length = position + round(pause / speed), round(lengths[index] / speed)
            places.append(
                Place(index, start, length, speed, overrun if index == indexes[-1] else 0)
            )
            position = start + length
    return places


def _fit(needed: float, room: float) -> tuple[float, float]:
    speed = min(FASTEST_DUB, max(1.0, needed / room)) if room > 0 else FASTEST_DUB
    overrun = needed / speed - room
    return speed, overrun if overrun > _UNHEARD_OVERRUN else 0.0


def total_length(phrases: Sequence[Phrase], places: Sequence[Place]) -> int:
    last: TimedText | None = phrases[-1].cue
    closing = round((phrases[-1].closing_break or _LAST_PAUSE) * SAMPLE_RATE)
    return max(places[-1].end + closing, round(last.end * SAMPLE_RATE) if last else 0)


def chapters_of(phrases: Sequence[Phrase], places: Sequence[Place]) -> list[Chapter]:
    """One for each top-level heading. What comes before the first belongs to the first."""
    headings: dict[int, tuple[int, str]] = {}
    for index, phrase in enumerate(phrases):
        if not (level := phrase.segments[0].heading):
            continue
        if (
            headings
            and phrases[index - 1].segments[0].heading
            and phrase.pause == NARRATION.sentence_pause
        ):
            first = next(reversed(headings))  # A second sentence of the same heading.
            headings[first] = level, f"{headings[first][1]} {phrase.written}"
        else:
            headings[index] = level, phrase.written
    if not headings:
        return []
    levels = sorted(Counter(level for level, _ in headings.values()).items())
    # A lone heading above all the others is the book's title.
    top = (
        levels[1][0] if levels[0][1] == 1 and len(levels) > 1 and levels[1][1] > 1 else levels[0][0]
    )
    firsts = [index for index, (level, _) in headings.items() if level == top]
    edges = [0, *firsts[1:], len(phrases)]
    # Each begins halfway through the pause before its heading.
    times = [
        0,
        *((places[i - 1].end + places[i].start) // 2 for i in firsts[1:]),
        total_length(phrases, places),
    ]
    return [
        Chapter(headings[first][1], places[edges[n] : edges[n + 1]], times[n], times[n + 1])
        for n, first in enumerate(firsts)
    ]
