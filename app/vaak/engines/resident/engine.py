"""Gives utterances to a worker, most urgent listener first, and turns its replies into samples."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import replace

import numpy as np

from vaak.audio.filters import resampler
from vaak.audio.limiter import Limiter
from vaak.core import SAMPLE_RATE, EngineInfo, Remark, Samples, Utterance
from vaak.engines.cost import CostMeter
from vaak.engines.engine import Engine
from vaak.engines.resident.messages import Audio, Done, Job, Ready, Reply, UnknownLetters
from vaak.engines.resident.supervisor import Supervisor
from vaak.engines.semaphore import DeadlineSemaphore
from vaak.errors import GenerationFailed
from vaak.scheduling import lane_due
from vaak.tasks import stop_and_wait

# Listeners take turns a whole utterance at a time, which needs much slack.
_USABLE_SHARE = 0.5
# A shorter text has room at any pace, so a take of it that runs out has only run on.
_ALWAYS_FITS = 100


class ResidentEngine(Engine):
    def __init__(
        self, name: str, supervisor: Supervisor, ready: Ready, job_of: Callable[[Utterance], Job]
    ) -> None:
        super().__init__(EngineInfo(name, "worker", ready.device, ready.precision, capacity=1))
        self._supervisor = supervisor
        self._rate = ready.sample_rate
        self._job_of = job_of
        self._turn = DeadlineSemaphore(1)
        self._cost = CostMeter()

    @property
    def info(self) -> EngineInfo:
        return replace(self._info, capacity=max(1, int(self._cost.times_real_time * _USABLE_SHARE)))

    async def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        """The whole utterance is made, read or not, so that no slow client holds the worker."""
        utterance.progress.prompt_tokens = len(utterance.text)
        replies: asyncio.Queue[Reply | None] = asyncio.Queue()
        making = asyncio.create_task(self._make(utterance, replies.put_nowait))
        making.add_done_callback(lambda _: replies.put_nowait(None))
        resample, limiter = resampler(self._rate, SAMPLE_RATE), Limiter()
        try:
            while reply := await replies.get():
                match reply:
                    case Audio():
                        yield limiter.push(resample.push(self._samples_of(reply)))
                    case UnknownLetters():
                        _report_unknown(reply.letters, utterance)
                    case Done():
                        _report_end(reply, utterance)
            making.result()
            yield np.append(limiter.push(resample.flush()), limiter.flush())
        finally:
            await stop_and_wait(making)

    async def _make(self, utterance: Utterance, give: Callable[[Reply], None]) -> None:
        def due() -> float:
            return lane_due(utterance.due(), utterance.urgent, unread_seconds=0)

        async with utterance.request_lock, self._turn.acquire(due):
            job = await asyncio.to_thread(self._job_of, utterance)
            await self._supervisor.wait_until_free()
            started, count = time.perf_counter(), 0
            async with aclosing(self._supervisor.run(job)) as replies:
                async for reply in replies:
                    give(reply)
                    if isinstance(reply, Audio):
                        count += len(reply.samples) // np.float32().itemsize
            self._cost.add(time.perf_counter() - started, count / self._rate)

    def _samples_of(self, audio: Audio) -> Samples:
        samples = np.frombuffer(audio.samples, np.float32)
        if not np.isfinite(samples).all():
            raise GenerationFailed(f"{self._info.model} gave samples that are not numbers.")
        return samples

    def outage(self) -> str | None:
        return self._supervisor.outage

    async def aclose(self) -> None:
        await self._supervisor.aclose()


def _report_unknown(letters: frozenset[str], utterance: Utterance) -> None:
    places = [(at, at + 1) for at, each in enumerate(utterance.text) if each in letters]
    cause = f"the voice lacks {len(places)} of its letters"
    utterance.progress.remarks.append(Remark("unreadable_text", "omitted", cause))
    utterance.progress.unread += places


def _report_end(done: Done, utterance: Utterance) -> None:
    utterance.progress.fault = done.fault
    if done.fault == "budget" and len(utterance.text) > _ALWAYS_FITS:
        utterance.progress.longest_text = max(len(utterance.text) // 2, _ALWAYS_FITS)
