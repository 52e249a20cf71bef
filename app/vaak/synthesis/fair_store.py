"""A bounded store that API keys share, in which no key can crowd out another."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

V = TypeVar("V")
# The digest of an API key, or None where there are no keys.
KeyDigest = str | None


class FairStore(Generic[V]):
    """When it is full, the owner who holds most loses the entry that has gone unused for longest.

    So an owner who holds no more than an equal share never loses one to another.
    """

    def __init__(self, capacity: int, size_of: Callable[[V], int] = lambda _: 1) -> None:
        self.size: float = 0
        self._capacity = capacity
        self._size_of = size_of
        self._shares: dict[KeyDigest, LRUCache[Hashable, V]] = {}

    def get(self, owner: KeyDigest, name: Hashable) -> V | None:
        share = self._shares.get(owner)
        return share.get(name) if share else None

    def put(self, owner: KeyDigest, name: Hashable, value: V) -> None:
        self.pop(owner, name)
        if self._size_of(value) > self._capacity:
            return
        if owner not in self._shares:
            self._shares[owner] = LRUCache(math.inf, self._size_of)
        self._shares[owner][name] = value
        self.size += self._size_of(value)
        while self.size > self._capacity:
            largest = max(self._shares, key=lambda each: self._shares[each].currsize)
            _, oldest = self._shares[largest].popitem()
            self._note_gone(largest, oldest)

    def pop(self, owner: KeyDigest, name: Hashable) -> V | None:
        share = self._shares.get(owner)
        if share is None or name not in share:
            return None
        value = share.pop(name)
        self._note_gone(owner, value)
        return value

    def _note_gone(self, owner: KeyDigest, value: V) -> None:
        self.size -= self._size_of(value)
        if not self._shares[owner]:
            del self._shares[owner]
