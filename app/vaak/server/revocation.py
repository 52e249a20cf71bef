"""Ends the work of a key that has left the key file."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from vaak.server.errors import HttpError
from vaak.server.keys import Key, KeyRing
from vaak.tasks import stop

_CHECK_SECONDS = 0.5
_LAST_WORDS_SECONDS = 0.2


def revoked() -> HttpError:
    return HttpError(401, "The API key has been revoked.", "invalid_api_key")


@asynccontextmanager
async def until_revoked(
    keys: KeyRing, key: Key | None, warn: Callable[[HttpError], None] | None = None
) -> AsyncIterator[None]:
    """Interrupts the block with an error. `warn` is given it a moment sooner, to tell a client."""
    if key is None:
        yield
        return

    async def watch(deadline: asyncio.Timeout) -> None:
        await asyncio.sleep(_CHECK_SECONDS)
        while await keys.wait_for(key.digest):
            await asyncio.sleep(_CHECK_SECONDS)
        if warn:
            warn(revoked())
            await asyncio.sleep(_LAST_WORDS_SECONDS)
        deadline.reschedule(0)

    deadline = asyncio.timeout(None)
    try:
        async with deadline:
            watcher = asyncio.create_task(watch(deadline))
            try:
                yield
            finally:
                stop(watcher)
    except TimeoutError:
        if deadline.expired():
            raise revoked() from None
        raise
