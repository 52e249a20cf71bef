"""Speaks segments in order, one ahead, and joins them."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

import numpy as np

from vaak.audio.filters import tempo
from vaak.audio.join import Joiner
from vaak.core import SAMPLE_RATE, Chunk, Engine, Samples, Utterance, Voice, silence
from vaak.options import Options
from vaak.pipeline.playhead import Playhead
from vaak.pipeline.speech import Account, SegmentTiming
from vaak.pipeline.take import Take
from vaak.text.segments import Segment

# An engine may give a whole sentence at once. In slices, its start is encoded and sent sooner.
LONGEST_CHUNK = SAMPLE_RATE // 2
# For text with nothing to say. Clients take an empty reply for an error.
SHORT_SILENCE = SAMPLE_RATE // 4


class Run:
    """One request. `whole` means that nobody hears a segment before it is complete."""

    def __init__(
        self,
        engine: Engine,
        voice: Voice,
        options: Options,
        account: Account,
        playhead: Playhead,
        *,
        whole: bool,
        live: bool,
    ) -> None:
        self._engine, self._voice, self._options = engine, voice, options
        self._account, self._playhead, self._whole, self._live = account, playhead, whole, live
        self._joiner, self._tempo = Joiner(), tempo(options.speed)
        self._takes: list[Take] = []
        self._upcoming: asyncio.Task[tuple[Segment, Take] | None] | None = None
        self._started = self._given = 0

    async def chunks(self, segments: AsyncGenerator[Segment, None]) -> AsyncGenerator[Chunk, None]:
        self._segments = segments
        try:
            while started := await self._look_ahead():
                self._upcoming = None
                async with aclosing(self._speak(*started)) as chunks:
                    async for chunk in chunks:
                        yield chunk
            if not self._started:
                for chunk in self._slices(silence(SHORT_SILENCE), 0, "", last=True):
                    yield chunk
        finally:
            if self._upcoming:
                self._upcoming.cancel()
                await asyncio.gather(self._upcoming, return_exceptions=True)
            await asyncio.gather(*(take.aclose() for take in self._takes))
            await segments.aclose()

    def _look_ahead(self) -> asyncio.Task[tuple[Segment, Take] | None]:
        self._upcoming = self._upcoming or asyncio.create_task(self._start_next())
        return self._upcoming

    async def _start_next(self) -> tuple[Segment, Take] | None:
        if (segment := await anext(self._segments, None)) is None:
            return None
        options, resumed = self._options, self._live and not self._takes
        opening = resumed or not self._started
        if resumed:
            self._playhead.rest()
        utterance = Utterance(
            segment.text, self._voice, segment.style, options.seed, options.sampling, opening
        )
        take = Take(
            self._engine,
            utterance,
            self._started,
            self._playhead,
            self._account,
            strict=options.strict,
            whole=self._whole,
        )
        self._started += 1
        self._takes.append(take)
        return segment, take

    async def _speak(self, segment: Segment, take: Take) -> AsyncGenerator[Chunk, None]:
        stages, start = self._account.stats.stages, self._given / SAMPLE_RATE
        joined, asked = False, time.perf_counter()
        async with aclosing(take.samples()) as spoken:
            async for samples in spoken:
                stages["engine"] += time.perf_counter() - asked
                if not joined:
                    samples = self._joiner.begin(samples, take.trimmer.lead, segment.pause)
                    joined = True
                for chunk in self._slices(samples, take.index, segment.text):
                    yield chunk
                    self._look_ahead()  # Only now, so that it never delays the first audio.
                asked = time.perf_counter()
        upcoming = self._look_ahead()
        self._takes.remove(take)
        rest = self._joiner.end(take.trimmer.flush(), take.trimmer.quiet)
        # Live text may never go on. What the joiner then keeps is 50 ms of quiet, and no more.
        if (upcoming.done() or not self._live) and await upcoming is None:
            rest = np.append(rest, self._joiner.flush())
        closing = list(self._slices(rest, take.index, segment.text, last=True))
        self._account.segments.append(SegmentTiming(segment.text, start, self._given / SAMPLE_RATE))
        for chunk in closing:
            yield chunk

    def _slices(self, whole: Samples, index: int, text: str, last: bool = False) -> Iterator[Chunk]:
        stats = self._account.stats
        for start in range(0, max(1, len(whole)), LONGEST_CHUNK):
            began, final = time.perf_counter(), last and start + LONGEST_CHUNK >= len(whole)
            samples = self._tempo.push(whole[start : start + LONGEST_CHUNK])
            if final:
                samples = np.append(samples, self._tempo.flush())
            stats.stages["audio"] += time.perf_counter() - began
            if not (len(samples) or final):
                continue
            if stats.time_to_first_audio is None:
                stats.time_to_first_audio = time.monotonic() - self._playhead.created
            stats.late_chunks += self._playhead.give(len(samples) / SAMPLE_RATE) and not self._whole
            self._given += len(samples)
            stats.audio_seconds = self._given / SAMPLE_RATE
            yield Chunk(samples, SAMPLE_RATE, index, text, final)
