"""What asyncio lacks: ending a task or a step cleanly, a list as a stream, and an idle timer."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from weakref import WeakSet

T = TypeVar("T")

# Task.cancelling() would not do: a timeout inside the task sets it too, for a moment.
_stopped: WeakSet[asyncio.Future[Any]] = WeakSet()


def stop(task: asyncio.Future[Any]) -> None:
    """Once only: a second cancellation would interrupt the clean-up that aborts the engine."""
    if task not in _stopped:
        _stopped.add(task)
        task.cancel()
        task.add_done_callback(_forget_error)


async def stop_and_wait(*tasks: asyncio.Future[Any]) -> None:
    """Waits for their clean-up. What they return or raise is of no more use."""
    for task in tasks:
        stop(task)
    if tasks:
        await asyncio.wait(tasks)


def _forget_error(task: asyncio.Future[Any]) -> None:
    """Until it is asked, a task keeps its cancellation, and so all its frames, in a cycle."""
    with suppress(asyncio.CancelledError):
        task.exception()


async def in_turn(items: Iterable[T]) -> AsyncGenerator[T, None]:
    for item in items:
        yield item


async def in_thread(step: Callable[[], T]) -> T:
    """If it is cancelled it still waits for the step, so that nothing is closed under it."""
    running = asyncio.ensure_future(asyncio.to_thread(step))
    try:
        return await asyncio.shield(running)
    finally:
        if not running.done():
            await asyncio.wait([running])


class IdleTimer:
    """It calls `on_idle` on the event loop, `seconds` after the last use ends. None is never."""

    def __init__(self, seconds: float | None, on_idle: Callable[[], object]) -> None:
        self.users = 0
        self._seconds, self._on_idle = seconds, on_idle
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self.users += 1
        self._cancel()
        try:
            yield
        finally:
            self.users -= 1
            if self._seconds and not self.users:
                self._timer = asyncio.get_running_loop().call_later(self._seconds, self._on_idle)

    def close(self) -> None:
        self._seconds = None
        self._cancel()

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
