"""Lets in as many as can be served on time, keeps a few waiting briefly, and refuses the rest."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from vaak.server.errors import Refused


class Admission:
    def __init__(self, slots: int, queue: int, wait_seconds: float) -> None:
        self.slots, self._queue, self._wait_seconds = slots, queue, wait_seconds
        self._free = asyncio.Semaphore(slots)
        self.live = self.queued = 0
        self.draining = False

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        if self.draining:
            raise Refused(503, "The server is shutting down.", "shutting_down", retry_after=1)
        if self.live + self.queued >= self.slots + self._queue:
            raise self._busy()
        self.queued += 1
        try:
            async with asyncio.timeout(self._wait_seconds):
                await self._free.acquire()
        except TimeoutError:
            raise self._busy() from None
        finally:
            self.queued -= 1
        self.live += 1
        try:
            yield
        finally:
            self.live -= 1
            self._free.release()

    def _busy(self) -> Refused:
        message = f"The server is at its limit of {self.slots} at once. Try again shortly."
        wait = max(1, math.ceil(min(self._wait_seconds, 10) / 2))
        return Refused(429, message, "rate_limit_exceeded", retry_after=wait)
