"""From segments to chunks of audio: speaks them in order, with the next one always under way."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from vaak.core import Chunk
from vaak.synthesis.job_starter import JobStarter
from vaak.synthesis.segment_job import SegmentJob
from vaak.synthesis.take import Take
from vaak.synthesis.timeline import Timeline
from vaak.tasks import stop_and_wait
from vaak.text.segment import Segment


class Renderer:
    """Renders one request."""

    def __init__(
        self, segments: AsyncGenerator[Segment, None], jobs: JobStarter, timeline: Timeline
    ) -> None:
        self._segments = segments
        self._jobs = jobs
        self._timeline = timeline
        self._running_jobs: list[SegmentJob] = []
        self._next_job: asyncio.Task[SegmentJob | None] | None = None
        self._is_starting_job = False
        self._closing_break = self._waiting_since = 0.0

    async def chunks(self) -> AsyncGenerator[Chunk, None]:
        try:
            while job := await self._look_ahead():
                self._next_job = None
                async with aclosing(self._play(job)) as chunks:
                    async for chunk in chunks:
                        yield chunk
            if self._closing_break:
                for chunk in self._timeline.closing_break(self._jobs.count, self._closing_break):
                    yield chunk
            elif not self._jobs.count:
                for chunk in self._timeline.short_silence():
                    yield chunk
        finally:
            async with aclosing(self._jobs):
                await self._stop()

    async def _play(self, job: SegmentJob) -> AsyncGenerator[Chunk, None]:
        self._timeline.begin_segment(job)
        self._waiting_since = time.perf_counter()
        async with aclosing(job.takes()) as takes:
            async for take in takes:
                async with aclosing(self._play_take(take)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                if not job.is_complete:
                    for chunk in self._timeline.end_take(take, is_broken=bool(take.fault)):
                        yield chunk
        self._running_jobs.remove(job)
        is_final = await self._text_has_ended()
        slots = self._jobs.mode.slots
        if slots and not (self._running_jobs or self._is_starting_job):
            slots.release()
        for chunk in self._timeline.end_segment(take, is_final):
            yield chunk

    async def _play_take(self, take: Take) -> AsyncGenerator[Chunk, None]:
        stages = self._jobs.report.stats.stages
        async with aclosing(take.samples()) as spoken:
            async for samples in spoken:
                stages["engine"] += time.perf_counter() - self._waiting_since
                for chunk in self._timeline.add(take, samples):
                    yield chunk
                    self._look_ahead()  # Only now, so that it never delays the first audio.
                self._waiting_since = time.perf_counter()

    async def _text_has_ended(self) -> bool:
        """Live text is not waited for. All that the timeline keeps back is 50 ms of quiet."""
        next_job = self._look_ahead()
        if self._jobs.mode.live_text and not next_job.done():
            return False
        return await next_job is None and not self._closing_break

    def _look_ahead(self) -> asyncio.Task[SegmentJob | None]:
        if self._next_job is None:
            self._next_job = asyncio.create_task(self._start_job())
        return self._next_job

    async def _start_job(self) -> SegmentJob | None:
        segment = await anext(self._segments, None)
        if segment is None or not segment.text:
            self._closing_break = segment.pause if segment else 0
            return None
        listener_is_waiting = not self._jobs.count
        if self._jobs.mode.live_text and not self._running_jobs:
            listener_is_waiting = True
            self._jobs.playhead.restart_if_dry()
        self._is_starting_job = True
        job = await self._jobs.start(segment, listener_is_waiting)
        self._is_starting_job = False
        self._running_jobs.append(job)
        return job

    async def _stop(self) -> None:
        next_job, self._next_job = self._next_job, None
        if next_job:
            await stop_and_wait(next_job)
        await asyncio.gather(*(job.aclose() for job in self._running_jobs))
        self._running_jobs.clear()
        await self._segments.aclose()
