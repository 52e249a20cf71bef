"""What asyncio lacks: ending a task or a thread's step cleanly, and a list as a stream."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import suppress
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
