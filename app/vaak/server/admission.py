"""Lets in as many as can be served on time, keeps a few waiting briefly, and refuses the rest."""

from __future__ import annotations

import asyncio
import math
from bisect import insort
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from vaak.scheduling import Priority
from vaak.server.errors import HttpError

_SHORTEST_QUEUE = 16
# A caller who hangs up and asks again may arrive before its own slot has been freed.
_FREEING_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class _Waiter:
    priority: Priority
    is_overflow: bool
    granted: asyncio.Future[None]


class Admission:
    """`capacity` gives the number of slots, which may change. By default the queue is as long."""

    def __init__(
        self,
        capacity: Callable[[], int],
        queue: int | None,
        wait_seconds: float,
        subject: str = "The server",
    ) -> None:
        self._subject = subject
        self._capacity = capacity
        self._queue = queue
        self._wait_seconds = wait_seconds
        self._waiting: list[_Waiter] = []
        self.live = 0

    @property
    def slots(self) -> int:
        return self._capacity()

    @property
    def queued(self) -> int:
        return sum(not waiter.is_overflow for waiter in self._waiting)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        await self.acquire()
        try:
            yield
        finally:
            self.release()

    @property
    def first_waiting(self) -> Priority | None:
        return min((waiter.priority for waiter in self._waiting), default=None)

    async def acquire(
        self, priority: Priority = Priority.LISTENER, is_resuming: bool = False
    ) -> None:
        """Work that `is_resuming` has been admitted before, and is never refused."""
        if not self._waiting and self.live < self.slots:
            self.live += 1
            return
        longest = max(_SHORTEST_QUEUE, self.slots) if self._queue is None else self._queue
        is_overflow = not is_resuming and self.queued >= longest
        waiter = _Waiter(priority, is_overflow, asyncio.get_running_loop().create_future())
        insort(self._waiting, waiter, key=lambda each: (each.is_overflow, each.priority))
        self._admit()
        seconds = _FREEING_SECONDS if is_overflow else self._wait_seconds
        try:
            await asyncio.wait([waiter.granted], timeout=None if is_resuming else seconds)
        except asyncio.CancelledError:
            self._leave(waiter)
            raise
        if not waiter.granted.done():
            self._leave(waiter)
            raise self._busy()

    def release(self) -> None:
        self.live -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self.live < self.slots:
            self.live += 1
            self._waiting.pop(0).granted.set_result(None)

    def _leave(self, waiter: _Waiter) -> None:
        if waiter.granted.done():
            self.release()
        else:
            self._waiting.remove(waiter)

    def _busy(self) -> HttpError:
        message = f"{self._subject} is at its limit of {self.slots} at once. Try again shortly."
        wait = max(1, math.ceil(min(self._wait_seconds, 10) / 2))
        return HttpError(429, message, "rate_limit_exceeded", retry_after=wait)
