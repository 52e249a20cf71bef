"""Work that a server does only while nobody needs it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from vaak.errors import VaakError
from vaak.server.service import Service
from vaak.tasks import stop_and_wait

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 2


@asynccontextmanager
async def working_when_idle(service: Service) -> AsyncIterator[None]:
    is_over = False

    def may_go_on() -> bool:
        return service.is_idle and not is_over

    async def work() -> None:
        try:
            while True:
                await asyncio.sleep(_PATIENCE_SECONDS)
                for model in service.models:
                    if may_go_on():
                        await model.use_idle_time(may_go_on)
        except VaakError as error:
            log.warning("The models do no more work in idle time until the next start. %s", error)

    task = asyncio.create_task(work())
    try:
        yield
    finally:
        is_over = True
        await stop_and_wait(task)
