"""From segments to chunks of audio: speaks them in order, with the next one always under way."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Protocol

from vaak.audio.join import CROSSFADE, SegmentEnd, SegmentStart
from vaak.core import Chunk, Engine, Samples, Utterance, Voice, silence
from vaak.models.registry import Model, Registry
from vaak.options import Options
from vaak.synthesis.playhead import Playhead
from vaak.synthesis.segment_job import SegmentJob
from vaak.synthesis.speech import SpeechReport
from vaak.synthesis.timeline import Timeline
from vaak.text.segment import Segment


class Slots(Protocol):
    """One request's claim on the capacity of the models that it uses."""

    async def acquire(self, model: Model) -> None:
        """Waits for a place, or refuses. It returns at once if the request already has one."""


@dataclass(frozen=True)
class RenderMode:
    """If `buffered`, nobody hears a segment before it is complete, so any fault can be retried.

    With `live_text`, the next segment may be long in coming, or never come.
    """

    buffered: bool = False
    live_text: bool = False
    slots: Slots | None = None


class Renderer:
    """Renders one request."""

    def __init__(
        self,
        segments: AsyncGenerator[Segment, None],
        options: Options,
        mode: RenderMode,
        registry: Registry,
        playhead: Playhead,
        report: SpeechReport,
    ) -> None:
        self._segments = segments
        self._options = options
        self._mode = mode
        self._registry = registry
        self._playhead = playhead
        self._report = report
        self._timeline = Timeline(options.speed, playhead, report, not mode.buffered)
        self._prepared: dict[Voice, Voice] = {}
        self._running_jobs: list[SegmentJob] = []
        self._next_job: asyncio.Task[SegmentJob | None] | None = None
        self._job_count = 0
        self._closing_break = 0.0

    async def chunks(self) -> AsyncGenerator[Chunk, None]:
        try:
            while job := await self._look_ahead():
                self._next_job = None
                async with aclosing(self._play(job)) as chunks:
                    async for chunk in chunks:
                        yield chunk
            if self._closing_break:
                for chunk in self._rest(self._closing_break):
                    yield chunk
            elif not self._job_count:
                for chunk in self._timeline.short_silence():
                    yield chunk
        finally:
            await self._stop()

    async def _play(self, job: SegmentJob) -> AsyncGenerator[Chunk, None]:
        timeline, stages = self._timeline, self._report.stats.stages
        timeline.begin_segment(job.index, job.segment.text)
        is_first, waiting_since = True, time.perf_counter()
        async with aclosing(job.samples()) as spoken:
            async for samples in spoken:
                stages["engine"] += time.perf_counter() - waiting_since
                for chunk in self._opening(job, samples) if is_first else timeline.add(samples):
                    yield chunk
                    self._look_ahead()  # Only now, so that it never delays the first audio.
                is_first, waiting_since = False, time.perf_counter()
        self._running_jobs.remove(job)
        end = SegmentEnd(job.trimmer.flush(), job.trimmer.quiet)
        for chunk in timeline.end_segment(end, is_final=await self._text_has_ended()):
            yield chunk

    def _opening(self, job: SegmentJob, samples: Samples) -> Iterator[Chunk]:
        pause = job.segment.pause
        if job.segment.follows_break:
            yield from self._timeline.rest(pause)
            pause = 0
        yield from self._timeline.add(SegmentStart(samples, job.trimmer.lead, pause))

    def _rest(self, seconds: float) -> list[Chunk]:
        """The segment with no words that a break at the end of the text makes."""
        self._timeline.begin_segment(self._job_count, "")
        chunks = list(self._timeline.rest(seconds))
        return chunks + self._timeline.end_segment(SegmentEnd(silence(CROSSFADE), 0), is_final=True)

    async def _text_has_ended(self) -> bool:
        """Live text is not waited for. All that the timeline keeps back is 50 ms of quiet."""
        next_job = self._look_ahead()
        if self._mode.live_text and not next_job.done():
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
        engine, voice = await self._engine_for(segment.delivery.voice)
        listener_is_waiting = not self._job_count
        if self._mode.live_text and not self._running_jobs:
            listener_is_waiting = True
            self._playhead.restart_if_dry()
        options = self._options
        utterance = Utterance(
            segment.text,
            voice,
            segment.delivery.style,
            options.seed,
            options.sampling,
            urgent=listener_is_waiting,
        )
        job = SegmentJob(
            engine,
            segment,
            utterance,
            self._job_count,
            self._playhead,
            self._report,
            strict=options.strict,
            buffered=self._mode.buffered,
        )
        self._job_count += 1
        self._running_jobs.append(job)
        return job

    async def _engine_for(self, voice: Voice) -> tuple[Engine, Voice]:
        """A download or an encoding comes before the slot, which it would only hold idle."""
        model = self._registry.model_of(voice)
        if voice not in self._prepared:
            with self._report.stats.timing("voice"):
                self._prepared[voice] = await model.prepare(voice)
        if self._mode.slots:
            await self._mode.slots.acquire(model)
        return model.engine, self._prepared[voice]

    async def _stop(self) -> None:
        if self._next_job:
            self._next_job.cancel()
            await asyncio.gather(self._next_job, return_exceptions=True)
        await asyncio.gather(*(job.aclose() for job in self._running_jobs))
        await self._segments.aclose()
