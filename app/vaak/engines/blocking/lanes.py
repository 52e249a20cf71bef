"""The threads that run a model's steps, most urgent listener first."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from vaak.core import Samples
from vaak.engines.semaphore import DeadlineSemaphore


class Lanes:
    def __init__(self, count: int) -> None:
        self.count = count
        self._turns = DeadlineSemaphore(count)
        self._threads = ThreadPoolExecutor(count, "vaak-lane")
        self._running_since: dict[object, float] = {}
        self._busy = 0
        self._share = 0.0
        self._shared_at = time.perf_counter()

    async def step(
        self, pieces: Iterator[Samples], due: Callable[[], float]
    ) -> tuple[Samples | None, float]:
        """The next piece, if there is one, and the seconds of the machine that it took."""
        async with self._turns.acquire(due):
            started = self._count_busy(+1)
            try:
                samples = await asyncio.wrap_future(self._threads.submit(self._next, pieces))
            finally:
                ended = self._count_busy(-1)
        return samples, ended - started

    @property
    def longest_running(self) -> float:
        """In seconds. A step whose caller has left still counts."""
        now = time.monotonic()
        return now - min(list(self._running_since.values()), default=now)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _count_busy(self, change: int) -> float:
        """Reads a clock that runs at 1/n of the time while n lanes share the cores."""
        now = time.perf_counter()
        if self._busy:
            self._share += (now - self._shared_at) / self._busy
        self._shared_at = now
        self._busy += change
        return self._share

    def _next(self, pieces: Iterator[Samples]) -> Samples | None:
        self._running_since[pieces] = time.monotonic()
        try:
            return next(pieces, None)
        finally:
            del self._running_since[pieces]
