"""Segments that have been spoken without a fault, kept in memory to be spoken again at no cost."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import AsyncGenerator, Hashable
from dataclasses import dataclass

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
        self.size = 0
        self._entries: OrderedDict[Hashable, CachedSegment] = OrderedDict()

    def get(self, key: Hashable) -> CachedSegment | None:
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key]

    def put(self, key: Hashable, cached: CachedSegment) -> None:
        earlier = self._entries.get(key)
        if cached.size > self.most_bytes or (earlier and not earlier.is_approximate):
            return
        self.size -= earlier.size if earlier else 0
        self._entries[key] = cached
        self.size += cached.size
        while self.size > self.most_bytes:
            self.size -= self._entries.popitem(last=False)[1].size
