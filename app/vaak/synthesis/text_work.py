"""Runs one request's text stages, so that no text can hold up the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TypeVar

from vaak.synthesis.report import Stats

T = TypeVar("T")

# In characters. The costliest text of this length takes about 20 ms, and prose takes 3.
LONGEST_ON_LOOP = 300
_LONGEST_TURN = 0.005


class TextWork:
    """If the loop `is_shared`, other requests get at least as much time as this text takes."""

    def __init__(self, stats: Stats, is_shared: bool) -> None:
        self._stats = stats
        self._is_shared = is_shared
        self._worked_at_last_rest = 0.0

    async def run(self, length: int, step: Callable[[], T], *, is_slow: bool = False) -> T:
        """`step` works on this many characters. Only a long or a slow one is worth a thread."""
        await self._rest()
        with self._stats.timing("text"):
            return await asyncio.to_thread(step) if is_slow or length > LONGEST_ON_LOOP else step()

    async def _rest(self) -> None:
        worked = self._stats.stages["text"] - self._worked_at_last_rest
        if worked > _LONGEST_TURN:
            self._worked_at_last_rest += worked
            await asyncio.sleep(worked if self._is_shared else 0)
