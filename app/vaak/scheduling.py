"""Who goes next, wherever requests wait for one another. Policy only: the queues are elsewhere.

A request waits first for a slot of its model, by `next_claim`. From then on, the listener who
would run out of audio soonest goes first: a `Playhead` gives that time, and each kind of engine
adjusts it below. Times are those of `time.monotonic`.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeVar

T = TypeVar("T")


# Slots


class Claimant(NamedTuple):
    """Slots are shared between keys, and then between the connections of each key."""

    key: str = ""
    connection: str = ""


class Priority(IntEnum):
    """A gap in speech is worse than a wait for it, and a file can wait longest."""

    SPEAKING = 0
    LISTENER = 1
    FILE_BEGUN = 2
    FILE = 3


@dataclass(eq=False)
class Claim:
    """A request's wish for a slot, and then its hold on one.

    One that `is_resuming` has been admitted before, and is never refused. One that `is_overflow`
    found the queue full.
    """

    claimant: Claimant
    has_listener: bool = True
    is_resuming: bool = False
    is_overflow: bool = False
    ahead_in_key: int = 0
    ahead_in_connection: int = 0

    @property
    def key(self) -> str:
        return self.claimant.key

    @property
    def connection(self) -> Claimant:
        """All of a key's files count as one connection, so that they cannot crowd out a socket."""
        return self.claimant if self.has_listener else Claimant(self.key)

    @property
    def priority(self) -> Priority:
        if self.has_listener:
            return Priority.SPEAKING if self.is_resuming else Priority.LISTENER
        return Priority.FILE_BEGUN if self.is_resuming else Priority.FILE

    def count_ahead(self, earlier: Collection["Claim"]) -> None:
        """So that one caller's first request goes before another's tenth."""
        self.ahead_in_key = sum(each.key == self.key for each in earlier)
        self.ahead_in_connection = sum(each.claimant == self.claimant for each in earlier)

    def resume(self) -> None:
        self.is_resuming, self.ahead_in_key, self.ahead_in_connection = True, 0, 0


def _shares(claims: Collection[Claim]) -> tuple[Counter[str], Counter[Claimant]]:
    return Counter(each.key for each in claims), Counter(each.connection for each in claims)


def next_claim(waiting: Iterable[Claim], held: Collection[Claim]) -> Claim:
    """Of the key that holds the fewest slots, the connection that holds the fewest.

    Equals go by priority, and then in the order of `waiting`. Files yield to every listener, unless
    they would be left with no slot at all.
    """
    of_key, of_connection = _shares(held)

    def rank(claim: Claim, share: int, ahead: int) -> tuple[int, ...]:
        can_wait = share > 0 and not claim.has_listener
        return can_wait, share, claim.priority, claim.is_overflow, ahead

    arrivals = {claim: number for number, claim in enumerate(waiting)}
    first_of_key: dict[str, Claim] = {}
    for claim in sorted(
        arrivals, key=lambda c: rank(c, of_connection[c.connection], c.ahead_in_connection)
    ):
        first_of_key.setdefault(claim.key, claim)
    return min(
        first_of_key.values(), key=lambda c: (rank(c, of_key[c.key], c.ahead_in_key), arrivals[c])
    )


def claim_to_displace(
    claim: Claim, candidates: Iterable[Claim], counted: Collection[Claim]
) -> Claim | None:
    """The latest of the caller with the most, if that caller would still have as many as this."""
    of_key, of_connection = _shares(counted)

    def has_too_many(other: Claim) -> bool:
        if other.key == claim.key:
            ours, theirs = of_connection[claim.connection], of_connection[other.connection]
        else:
            ours, theirs = of_key[claim.key], of_key[other.key]
        can_wait = ours > 0 and other.has_listener and not claim.has_listener
        return theirs > ours + 1 and not can_wait

    return max(
        reversed(list(filter(has_too_many, candidates))),
        key=lambda each: (of_key[each.key], not each.has_listener, of_connection[each.connection]),
        default=None,
    )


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


def token_server_due(is_urgent: bool) -> float:
    """For a server that answers only a few prompts at once, as llama.cpp does."""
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
