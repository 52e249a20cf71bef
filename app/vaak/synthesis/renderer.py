"""From segments to chunks of audio: speaks them in order, with the next one always under way."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from vaak.core import Chunk
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.job_starter import JobStarter
from vaak.synthesis.request import Mode, Request
from vaak.synthesis.segment_job import SegmentJob
from vaak.synthesis.take import Take
from vaak.synthesis.timeline import Timeline
from vaak.synthesis.word_tracker import WordTracker
from vaak.tasks import stop_and_wait
from vaak.text.segment import Segment


class Renderer:
    """Renders one request."""

    def __init__(
        self, request: Request, segments: AsyncGenerator[Segment, None], cache: SegmentCache
    ) -> None:
        options, report = request.options, request.report
        words = WordTracker(request.source.written, report) if options.word_timestamps else None
        self._request = request
        self._segments = segments
        self._jobs = JobStarter(request, cache)
        self._timeline = Timeline(options, request.playhead, report, words)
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
        lease = self._request.lease
        if lease and not (self._running_jobs or self._is_starting_job):
            lease.release()
        for chunk in self._timeline.end_segment(take, is_final):
            yield chunk

    async def _play_take(self, take: Take) -> AsyncGenerator[Chunk, None]:
        stages = self._request.report.stats.stages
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
        if self._request.mode is Mode.LIVE_TEXT and not next_job.done():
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
        is_urgent = not self._jobs.count
        if self._request.mode is Mode.LIVE_TEXT and not self._running_jobs:
            is_urgent = True
            self._request.playhead.restart_if_dry()
        self._is_starting_job = True
        job = await self._jobs.start(segment, is_urgent)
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
