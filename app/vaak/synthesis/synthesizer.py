"""What every entry point drives. `Synthesizer._synthesize` is the story of one request."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Self

import numpy as np

from vaak.asr.transcriber import Transcriber
from vaak.core import SAMPLE_RATE, Chunk, EngineInfo, Voice
from vaak.models.backends import BACKENDS, Backends
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.front_end import FrontEnd
from vaak.synthesis.planner import Planner
from vaak.synthesis.recurrence import History, LearntRecurrence
from vaak.synthesis.renderer import Renderer
from vaak.synthesis.request import Request
from vaak.synthesis.source import Flush, open_text
from vaak.synthesis.speech import Speech
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.tasks import in_turn, stop_and_wait
from vaak.text.languages import languages
from vaak.text.normalize import warm_up
from vaak.text.segment import Segment
from vaak.voices.enrollment import Enrollment, enroll_voice
from vaak.voices.owners import OPERATOR, Caller


class Synthesizer(FrontEnd):
    """It plans as soon as it is made, and speaks once it has been entered."""

    def __init__(
        self, settings: Settings, backends: Backends = BACKENDS, *, is_shared: bool = False
    ) -> None:
        super().__init__(settings, backends, is_shared=is_shared)
        self.transcriber = Transcriber(settings)
        self.cache = SegmentCache(settings.vaak_cache_mb << 20)
        self._history = History()
        self._running: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        await self.router.check_settings()
        await self.registry.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await stop_and_wait(*self._running)
        self.transcriber.close()
        await self.registry.aclose()

    def start(self, request: Request) -> AsyncSpeechStream:
        """The work begins when the stream is first read."""
        if request.options.loudness is None and self.settings.vaak_loudness is not None:
            usual = {"loudness": self.settings.vaak_loudness}
            request.options = request.options.model_copy(update=usual)
        return AsyncSpeechStream(self._synthesize(request), request.report, self._running)

    async def _synthesize(self, request: Request) -> AsyncGenerator[Chunk, None]:
        async with aclosing(request.source) as source:
            # The listener's clock starts when there is text. Live text may be long in coming.
            await source.sample(patient=request.router.follows_text(request.options))
            request.start_clock()

            # The planner finds the voice, and so the model, and turns the text into segments.
            planner = Planner(request, downloads=True, recurrence=self._recurrence_of(request))
            await planner.start()

            # The renderer takes a slot, has the engine speak each segment, and joins the audio.
            renderer = Renderer(request, planner.segments(), self.cache)
            async with aclosing(renderer.chunks()) as chunks:
                async for chunk in chunks:
                    yield chunk

    def _recurrence_of(self, request: Request) -> LearntRecurrence | None:
        """Not with a seed, whose segments, and so whose audio, must owe nothing to other texts."""
        options = request.options
        if options.cache is not None or options.seed is not None or not self.cache.most_bytes:
            return None
        return LearntRecurrence(self._history, request.caller.digest, request.source)

    def stream(
        self, text: str | AsyncIterable[str | Flush], options: Options, *, has_listener: bool = True
    ) -> AsyncSpeechStream:
        return self.start(self.request(open_text(text), options, has_listener=has_listener))

    async def speak(self, text: str | AsyncIterable[str], options: Options) -> Speech:
        return await _collect(self.stream(text, options, has_listener=False))

    async def render(self, request: Request, segments: Sequence[Segment]) -> Speech:
        """Speaks segments of the request's text that were planned earlier, with `downloads`."""
        chunks = Renderer(request, in_turn(segments), self.cache).chunks()
        return await _collect(AsyncSpeechStream(chunks, request.report, self._running))

    @property
    def info(self) -> EngineInfo:
        return self.registry.default.info

    def voices(self) -> list[Voice]:
        return self.router.voices()

    def remove_voice(self, name: str) -> Voice:
        return self.router.store.remove(name)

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
