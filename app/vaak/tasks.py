"""Ending an asyncio task."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any
from weakref import WeakSet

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
