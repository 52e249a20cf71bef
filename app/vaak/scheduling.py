"""Who goes next, wherever requests wait for one another. Policy only: the queues are elsewhere.

A request waits first for a slot of its model, by `slot_priority`. From then on, the listener who
would run out of audio soonest goes first: a `Playhead` gives that time, and each kind of engine
adjusts it below. Times are those of `time.monotonic`.
"""

import time
from collections.abc import Mapping
from enum import IntEnum
from typing import TypeVar

T = TypeVar("T")


# Slots


class Priority(IntEnum):
    SPEAKING = 0
    LISTENER = 1
    BACKGROUND = 2


def slot_priority(has_listener: bool, was_admitted: bool) -> Priority:
    """A gap in speech is worse than a wait for it, and a file can wait longest."""
    if not has_listener:
        return Priority.BACKGROUND
    return Priority.SPEAKING if was_admitted else Priority.LISTENER


def keeps_its_slot(has_listener: bool, first_waiting: Priority | None) -> bool:
    """Between two segments. Background work gives way to any listener."""
    return has_listener or first_waiting in (None, Priority.BACKGROUND)


# Requests and their segments

# Puts a listener who has heard nothing ahead of any who has, and the longest-waiting first.
_HEAD_START = 60.0
# Puts work that nobody hears live behind every listener.
_UNHURRIED = 86_400.0
_LOOK_AHEAD_GRACE = 0.5


class Playhead:
    """Where a listener would be who began to play at the first sample."""

    def __init__(self, has_listener: bool = True) -> None:
        self.has_listener = has_listener
        self.created = time.monotonic()
        self._dry_at: float | None = None

    def due(self) -> float:
        """When the audio given so far runs out."""
        if not self.has_listener:
            return self.created + _UNHURRIED
        return self.created - _HEAD_START if self._dry_at is None else self._dry_at

    def advance(self, seconds: float) -> bool:
        """Counts audio as delivered, and tells whether it came too late."""
        now = time.monotonic()
        late = self._dry_at is not None and now > self._dry_at
        self._dry_at = max(now, self._dry_at or now) + seconds
        return late

    def restart_if_dry(self) -> None:
        """For when it was the text that ran out, and not the engine that fell behind."""
        if self._dry_at is not None and self._dry_at < time.monotonic():
            self.created = time.monotonic()
            self._dry_at = None


def segment_due(request_due: float, is_playing: bool) -> float:
    """A segment that is being made ahead yields to those that are being heard."""
    return request_due + (0 if is_playing else _LOOK_AHEAD_GRACE)


# The lanes of the CPU voices

# A step cannot be interrupted, so listeners with less than this in hand go before a newcomer.
_SECONDS_BEFORE_NEWCOMERS = 2.5


def lane_due(due: float, is_newcomer: bool, unread_seconds: float) -> float:
    if is_newcomer:
        return max(due, time.monotonic() + _SECONDS_BEFORE_NEWCOMERS)
    return due + unread_seconds


def is_pressing(due: float, audio_seconds: float) -> bool:
    """Whether a listener could run dry while this much audio is made whole, at real time."""
    return due - time.monotonic() < audio_seconds


# A token model, whose order is fixed when it is asked

_LOOK_AHEAD_SECONDS = 1.0


def token_priority(is_urgent: bool) -> int:
    """For vLLM's queue, where the lower goes first."""
    return 0 if is_urgent else 1


def token_slot_due(is_urgent: bool) -> float:
    """For the few slots of llama.cpp."""
    return time.monotonic() + (0 if is_urgent else _LOOK_AHEAD_SECONDS)


# The decode pool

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
