"""Keeps one worker running, and gives it one job at a time."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from pathlib import Path

from vaak.engines.resident.messages import Cancel, Job, Ready, Reply
from vaak.engines.resident.process import Process, WorkerLost
from vaak.errors import GenerationFailed, ModelUnavailable
from vaak.tasks import stop_and_wait

log = logging.getLogger(__name__)

# Loading reads gigabytes, and may compile kernels.
LOAD_SECONDS = 900
RETRY_SECONDS = 10


class Supervisor:
    """`arguments` are the worker's script and the folder of its weights."""

    def __init__(
        self, name: str, python: Path, arguments: Sequence[Path], stall_seconds: float
    ) -> None:
        self._name = name
        self._python, self._arguments = python, arguments
        self._stall_seconds = stall_seconds
        self._process: Process | None = None
        self._loading: asyncio.Task[Ready] | None = None
        self._watching: asyncio.Task[None] | None = None
        self._is_closed = False
        self.outage: str | None = None

    async def start(self) -> Ready:
        ready = await self._load()
        self._watching = asyncio.create_task(self._restart_when_lost())
        return ready

    async def wait_until_free(self) -> None:
        """For a worker that is loaded, and has ended any job that was cancelled."""
        while (process := await self._running()).has_job:
            with suppress(WorkerLost):  # That job's caller has left, and the next is not to blame.
                await process.receive(self._stall_seconds)

    async def run(self, job: Job) -> AsyncGenerator[Reply, None]:
        """Callers must take turns, and each `wait_until_free`. Closing it cancels the job."""
        process = self._process
        assert process and not process.has_job
        process.send(job)
        try:
            while process.has_job:
                yield await process.receive(self._stall_seconds)
        except WorkerLost as lost:
            message = f"{self._name}'s worker {lost}, and is being restarted. Try again."
            raise GenerationFailed(message) from None
        finally:
            if process.has_job:
                process.send(Cancel())

    async def aclose(self) -> None:
        self._is_closed = True
        await stop_and_wait(*filter(None, [self._watching, self._loading]))
        if self._process:
            await self._process.aclose()

    async def _running(self) -> Process:
        """Callers share one attempt to load, which goes on if they leave."""
        while not self._process or self._process.has_ended.is_set():
            if self._is_closed:
                raise ModelUnavailable(f"{self._name} has been closed.")
            if not self._loading or self._loading.done():
                self._loading = asyncio.create_task(self._reload())
            loading = self._loading
            await asyncio.wait([loading])
            if not loading.cancelled():
                loading.result()
        return self._process

    async def _restart_when_lost(self) -> None:
        while True:
            try:
                process = await self._running()
            except ModelUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
            else:
                await process.has_ended.wait()

    async def _reload(self) -> Ready:
        if lost := self._process:
            status = await lost.aclose()
            self._process = None
            message = "%s's worker was lost (status %d), and is restarted. Its errors end: %r"
            log.error(message, self._name, status, lost.last_words)
        try:
            ready = await self._load()
        except ModelUnavailable:
            self.outage = f"{self._name}'s worker has ended, and cannot be restarted"
            raise
        self.outage = None
        return ready

    async def _load(self) -> Ready:
        try:
            process = await Process.start(self._python, self._arguments)
        except OSError as error:
            raise ModelUnavailable(f"{self._name}'s worker cannot start: {error}.") from error
        try:
            while not isinstance(ready := await process.receive(LOAD_SECONDS), Ready):
                pass
        except WorkerLost as lost:
            status = await process.aclose()
            log.error(
                "%s's worker did not load. Its errors end: %r", self._name, process.last_words
            )
            cause = process.last_words.rpartition("\n")[2] or f"its status was {status}"
            raise ModelUnavailable(f"{self._name}'s worker {lost} as it loaded: {cause}") from None
        except BaseException:
            await process.aclose()
            raise
        self._process = process
        return ready
