"""Work that a server does only while nobody needs it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from vaak.errors import VaakError
from vaak.server.service import Service
from vaak.tasks import in_thread, stop_and_wait

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 2


@asynccontextmanager
async def rehearsing_when_idle(service: Service) -> AsyncIterator[None]:
    is_over = False

    def may_go_on() -> bool:
        return service.is_idle and not is_over

    async def rehearse() -> None:
        try:
            while True:
                await asyncio.sleep(_PATIENCE_SECONDS)
                for model in service.synthesizer.registry:
                    if may_go_on():
                        await in_thread(partial(model.backend.rehearse, may_go_on))
        except VaakError as error:
            log.warning("No more voices will be rehearsed until the next start. %s", error)

    task = asyncio.create_task(rehearse())
    try:
        yield
    finally:
        is_over = True
        await stop_and_wait(task)
