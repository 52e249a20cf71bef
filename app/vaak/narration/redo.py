"""Which phrases `--redo` and `--use-take` mean."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

from vaak.core import SAMPLE_RATE
from vaak.errors import BadInput
from vaak.narration.placement import Place

_NUMBER = re.compile(r"\d{1,9}")
_USE = re.compile(r"(\d{1,9})=(\d{1,9})")
_TIME = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:\.\d+)?)")


def parse_redo(lists: Sequence[str], phrase_count: int) -> tuple[set[int], list[float]]:
    """The indexes of the phrases that were numbered, and the times in seconds."""
    indexes, times = set(), []
    for item in " ".join(lists).replace(",", " ").split():
        if time := _TIME.fullmatch(item):
            times.append(3600 * int(time[1] or 0) + 60 * int(time[2]) + float(time[3]))
        elif _NUMBER.fullmatch(item) and 1 <= int(item) <= phrase_count:
            indexes.add(int(item) - 1)
        else:
            raise BadInput(
                f"redo: {item!r} is not a phrase from 1 to {phrase_count}, "
                "or a time such as 1:02:15."
            )
    return indexes, times


def parse_uses(lists: Sequence[str], phrase_count: int) -> dict[int, int]:
    """The number of a take, by the index of the phrase that is to play it."""
    uses = {}
    for item in " ".join(lists).replace(",", " ").split():
        if not (use := _USE.fullmatch(item)) or not 1 <= int(use[1]) <= phrase_count:
            raise BadInput(
                f"use_take: {item!r} is not a phrase from 1 to {phrase_count} and a take, "
                "such as 1=7.",
                param="use_take",
            )
        uses[int(use[1]) - 1] = int(use[2])
    return uses


def phrase_at(seconds: float, places: Sequence[Place]) -> int:
    """In a pause, it is the phrase that has just been heard."""
    if seconds > places[-1].end / SAMPLE_RATE + 1:
        raise BadInput(f"redo: the audio ends at {places[-1].end / SAMPLE_RATE:.0f} seconds.")
    return max(0, bisect_right(places, seconds * SAMPLE_RATE, key=lambda place: place.start) - 1)
