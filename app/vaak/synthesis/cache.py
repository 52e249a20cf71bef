"""Segments that have been spoken without a fault, kept in memory to be spoken again at no cost."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Hashable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from vaak.core import Samples, Utterance
from vaak.synthesis.fair_store import FairStore, KeyDigest

# What an entry holds besides its samples, generously.
_OVERHEAD_BYTES = 8192
# One of this many parts of the memory is for takes that are on trial.
_TRIAL_PARTS = 8


@dataclass(frozen=True)
class CachedSegment:
    """What an engine gave for an utterance."""

    pieces: tuple[Samples, ...]
    word_times: tuple[tuple[float, float], ...]
    prompt_tokens: int
    tokens: int
    is_approximate: bool = False

    @property
    def size(self) -> int:
        return _OVERHEAD_BYTES + sum(piece.nbytes for piece in self.pieces)

    async def replay(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        progress = utterance.progress
        progress.word_times += self.word_times
        progress.prompt_tokens, progress.tokens = self.prompt_tokens, self.tokens
        for piece in self.pieces:
            yield piece


class CacheKey(NamedTuple):
    """Each API key has its own entries: a quick answer would tell one what another has said."""

    owner: KeyDigest
    sound: Hashable


class SegmentCache:
    """A take that may never be wanted again is kept on trial, in a small part of the memory.

    So a flood of sentences that are said once cannot push out those that recur.
    """

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        trial_bytes, size_of = most_bytes // _TRIAL_PARTS, attrgetter("size")
        self._on_trial: FairStore[CachedSegment] = FairStore(trial_bytes, size_of)
        self._kept: FairStore[CachedSegment] = FairStore(most_bytes - trial_bytes, size_of)
        self._under_way: dict[CacheKey, asyncio.Future[Any]] = {}

    @property
    def size(self) -> float:
        return self._kept.size + self._on_trial.size

    def get(self, key: CacheKey) -> CachedSegment | None:
        if cached := self._on_trial.pop(*key):
            self._kept.put(*key, cached)
        return self._kept.get(*key)

    def put(self, key: CacheKey, cached: CachedSegment) -> None:
        """Only an entry that was hurried is replaced."""
        earlier = self._kept.get(*key)
        if earlier is None or earlier.is_approximate:
            self._kept.put(*key, cached)

    def replace(self, key: CacheKey, cached: CachedSegment, is_on_trial: bool) -> None:
        self._on_trial.pop(*key)
        was_kept = self._kept.pop(*key) is not None
        store = self._on_trial if is_on_trial and not was_kept else self._kept
        store.put(*key, cached)

    def expect(self, key: CacheKey, take: asyncio.Future[Any]) -> None:
        """For a take that ends by itself, and does not wait for any listener."""
        self._under_way[key] = take
        take.add_done_callback(lambda _: self._under_way.pop(key, None))

    async def get_when_made(self, key: CacheKey) -> CachedSegment | None:
        """Waits for a take that is expected. If that fails, one of those who wait makes another."""
        while take := self._under_way.get(key):
            await asyncio.wait([take])
        return self.get(key)
