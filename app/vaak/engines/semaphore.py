"""A semaphore that admits whoever is due first."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager


class DeadlineSemaphore:
    def __init__(self, lanes: int) -> None:
        self._free = lanes
        self._waiting: dict[asyncio.Future[None], Callable[[], float]] = {}

    @asynccontextmanager
    async def acquire(self, due: Callable[[], float]) -> AsyncIterator[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting[turn] = due
        self._admit()
        try:
            await asyncio.shield(turn)
            yield
        finally:
            self._waiting.pop(turn, None)
            if turn.done():
                self._free += 1
            # Not at once: a holder who asks again straight away may still be the most urgent.
            turn.get_loop().call_soon(self._admit)

    def _admit(self) -> None:
        while self._free and self._waiting:
            turn = min(self._waiting, key=lambda each: self._waiting[each]())
            del self._waiting[turn]
            self._free -= 1
            turn.set_result(None)
