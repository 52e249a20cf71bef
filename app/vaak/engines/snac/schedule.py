"""Which streams a free worker decodes next. Policy only: no tensors, threads or clocks."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")

# With less audio than this in hand, a listener shares a batch only with others like it.
URGENT_SECONDS = 0.35
# With less than this, it could not wait out another stream's step.
CRITICAL_SECONDS = 0.2


def next_batch(leads: Mapping[T, float], most: int, keep_free: bool) -> list[T]:
    """`leads` has the seconds of audio in hand of each stream that is waiting for a step.

    `keep_free` says that a critical stream is about to ask, and that no other worker is idle.
    Streams that are well ahead then wait, even if that leaves the worker with nothing to do.
    """
    ranked = sorted(leads, key=leads.__getitem__)
    urgent = [each for each in ranked if leads[each] < URGENT_SECONDS]
    return (urgent if urgent or keep_free else ranked)[:most]
