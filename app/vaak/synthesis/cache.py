"""Segments that have been spoken without a fault, kept in memory to be spoken again at no cost."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Hashable
from dataclasses import dataclass

from cachetools import LRUCache

from vaak.core import Samples, Utterance

# What an entry holds besides its samples, generously.
_OVERHEAD_BYTES = 8192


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


class SegmentCache:
    """When it is full, the entry that has gone unused for longest leaves."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._entries: LRUCache[Hashable, CachedSegment] = LRUCache(
            most_bytes, getsizeof=lambda cached: cached.size
        )

    @property
    def size(self) -> float:
        return self._entries.currsize

    def get(self, key: Hashable) -> CachedSegment | None:
        return self._entries.get(key)

    def put(self, key: Hashable, cached: CachedSegment) -> None:
        """Only an entry that was hurried is replaced."""
        earlier = self._entries.get(key)
        if cached.size <= self.most_bytes and (earlier is None or earlier.is_approximate):
            self._entries[key] = cached
