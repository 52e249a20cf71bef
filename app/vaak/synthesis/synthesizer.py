"""What every entry point drives. `Synthesizer._synthesize` is the story of one request."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from vaak.asr.transcriber import Transcriber
from vaak.core import SAMPLE_RATE, Chunk, Voice
from vaak.models.backends import BACKENDS, Backends
from vaak.models.router import Router
from vaak.options import Options
from vaak.scheduling import Playhead
from vaak.settings import Settings
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.job_starter import JobStarter, RenderMode, Slots
from vaak.synthesis.planner import Planner
from vaak.synthesis.planning import Planning
from vaak.synthesis.renderer import Renderer
from vaak.synthesis.report import SpeechReport
from vaak.synthesis.source import Flush, TextSource, WholeText, open_text
from vaak.synthesis.speech import Speech
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.synthesis.timeline import Timeline
from vaak.synthesis.word_tracker import WordTracker
from vaak.tasks import in_turn, stop_and_wait
from vaak.text.languages import languages
from vaak.text.normalize import warm_up
from vaak.text.segment import Segment
from vaak.text.splitting.packing import SPEECH
from vaak.voices.enrollment import Enrollment, enroll_voice
from vaak.voices.owners import OPERATOR, Caller


class Synthesizer(Planning):
    """It plans as soon as it is made, and speaks once it has been entered."""

    def __init__(
        self, settings: Settings, backends: Backends = BACKENDS, *, is_shared: bool = False
    ) -> None:
        super().__init__(settings, backends, is_shared=is_shared)
        self.transcriber = Transcriber(settings)
        self.cache = SegmentCache(settings.vaak_cache_mb << 20)
        self._running: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        await self.router.check_settings()
        await self.registry.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await stop_and_wait(*self._running)
        self.transcriber.close()
        await self.registry.aclose()

    def stream(
        self,
        text: str | AsyncIterable[str | Flush],
        options: Options,
        *,
        buffered: bool = False,
        slots: Slots | None = None,
        router: Router | None = None,
    ) -> AsyncSpeechStream:
        """If `buffered`, a take is finished before it is given, so no broken one is heard."""
        source, router = open_text(text), router or self.router
        tenant = router.caller.digest or ""
        if options.loudness is None and self.settings.vaak_loudness is not None:
            options = options.model_copy(update={"loudness": self.settings.vaak_loudness})
        mode = RenderMode(buffered, live_text=source.whole_text is None, slots=slots, tenant=tenant)
        synthesize = partial(self._synthesize, source, options, router, mode)
        return AsyncSpeechStream(synthesize, self._running)

    async def _synthesize(
        self,
        source: TextSource,
        options: Options,
        router: Router,
        mode: RenderMode,
        report: SpeechReport,
    ) -> AsyncGenerator[Chunk, None]:
        async with aclosing(source):
            # The listener's clock starts when there is text. Live text may be long in coming.
            await source.sample(patient=router.follows_text(options))
            playhead = Playhead(has_listener=not mode.buffered)

            # The planner finds the voice, and so the model, and turns the text into segments.
            pacing = replace(SPEECH, has_listener=playhead.has_listener)
            planner = Planner(
                source, options, pacing, router, self._dictionary, report, downloads=True
            )
            await planner.start()

            # The renderer takes a slot, has the engine speak each segment, and joins the audio.
            renderer = self._renderer(planner.segments(), source, options, mode, playhead, report)
            async with aclosing(renderer.chunks()) as chunks:
                async for chunk in chunks:
                    yield chunk

    async def speak(self, text: str | AsyncIterable[str], options: Options) -> Speech:
        return await _collect(self.stream(text, options, buffered=True))

    async def render(
        self, segments: Sequence[Segment], text: str, options: Options, *, buffered: bool = True
    ) -> Speech:
        """Speaks segments that `plan` gave for this text, with `downloads`."""

        def chunks(report: SpeechReport) -> AsyncGenerator[Chunk, None]:
            mode, playhead = RenderMode(buffered), Playhead(has_listener=not buffered)
            return self._renderer(
                in_turn(segments), WholeText(text), options, mode, playhead, report
            ).chunks()

        return await _collect(AsyncSpeechStream(chunks, self._running))

    def _renderer(
        self,
        segments: AsyncGenerator[Segment, None],
        source: TextSource,
        options: Options,
        mode: RenderMode,
        playhead: Playhead,
        report: SpeechReport,
    ) -> Renderer:
        jobs = JobStarter(options, mode, self.registry, self.cache, playhead, report)
        words = WordTracker(source.written, report) if options.word_timestamps else None
        return Renderer(segments, jobs, Timeline(options, playhead, report, words))

    async def add_voice(self, enrollment: Enrollment, caller: Caller = OPERATOR) -> Voice:
        model = self.router.cloning_model("audio_sample")
        self.router.check_new_name(enrollment.name)
        hear = self.transcriber.transcript_of
        voice = await enroll_voice(enrollment, self.router.store, caller, model.try_reference, hear)
        return replace(voice, model=model.name)

    def warm_languages(self) -> None:
        """Compiles the default voice's rules, so that the first request does not wait for them."""
        if language := languages().get(self.registry.default.catalog.default_preset.language):
            warm_up(language.code)


async def _collect(stream: AsyncSpeechStream) -> Speech:
    async with stream:
        samples = np.concatenate([chunk.samples async for chunk in stream])
    return Speech(
        samples,
        SAMPLE_RATE,
        stream.segments,
        stream.warnings,
        stream.stats,
        stream.words,
        stream.left_out,
    )
