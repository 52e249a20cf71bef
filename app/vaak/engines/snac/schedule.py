"""Which streams a free worker decodes next. Policy only: no tensors, threads or clocks."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")

# A listener with less than this in hand is served before a fuller batch is worth waiting for.
URGENT_SECONDS = 0.35
# A stream with more than this in hand leaves the worker free while another is close to dry.
FAR_AHEAD_SECONDS = 1.0


def next_batch(leads: Mapping[T, float], most: int, anyone_urgent: bool) -> list[T]:
    """`leads` has the seconds of audio in hand of each stream that has a frame to decode.

    `anyone_urgent` also counts streams whose next frame is still on its way from the model.
    """
    ranked = sorted(leads, key=leads.__getitem__)
    if ranked and leads[ranked[0]] < URGENT_SECONDS:
        ranked = [each for each in ranked if leads[each] < URGENT_SECONDS]
    elif anyone_urgent:
        ranked = [each for each in ranked[:1] if leads[each] < FAR_AHEAD_SECONDS]
    return ranked[:most]
