"""Lets in as many as can be served on time, keeps a few waiting briefly, and refuses the rest."""

from __future__ import annotations

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from vaak.server.errors import HttpError

_SHORTEST_QUEUE = 16


class Admission:
    """`capacity` gives the number of slots, which may change. By default the queue is as long."""

    def __init__(self, capacity: Callable[[], int], queue: int | None, wait_seconds: float) -> None:
        self._capacity = capacity
        self._queue = queue
        self._wait_seconds = wait_seconds
        self._waiting: deque[asyncio.Future[None]] = deque()
        self.live = 0

    @property
    def slots(self) -> int:
        return self._capacity()

    @property
    def queued(self) -> int:
        return len(self._waiting)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        await self.acquire()
        try:
            yield
        finally:
            self.release()

    async def acquire(self) -> None:
        if not self._waiting and self.live < self.slots:
            self.live += 1
            return
        longest = max(_SHORTEST_QUEUE, self.slots) if self._queue is None else self._queue
        if self.queued >= longest:
            raise self._busy()
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await asyncio.wait([turn], timeout=self._wait_seconds)
        except asyncio.CancelledError:
            self._leave(turn)
            raise
        if not turn.done():
            self._leave(turn)
            raise self._busy()

    def release(self) -> None:
        self.live -= 1
        while self._waiting and self.live < self.slots:
            self.live += 1
            self._waiting.popleft().set_result(None)

    def _leave(self, turn: asyncio.Future[None]) -> None:
        if turn.done():
            self.release()
        else:
            self._waiting.remove(turn)

    def _busy(self) -> HttpError:
        message = f"The server is at its limit of {self.slots} at once. Try again shortly."
        wait = max(1, math.ceil(min(self._wait_seconds, 10) / 2))
        return HttpError(429, message, "rate_limit_exceeded", retry_after=wait)
