"""One loaded model with its voices, text rules and pipeline: what every entry point drives."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from vaak import engines
from vaak.audio.read import read_reference
from vaak.cards import Card
from vaak.core import MAX_INPUT_CHARACTERS, SAMPLE_RATE, Chunk, Engine, Reference, Voice
from vaak.errors import BadInput, VaakError
from vaak.hearing.whisper import Ear
from vaak.options import Options
from vaak.pipeline import feed
from vaak.pipeline.playhead import Playhead
from vaak.pipeline.run import Run
from vaak.pipeline.speech import Account, Speech
from vaak.pipeline.stream import AsyncStream, stop
from vaak.settings import Settings
from vaak.text.languages import find_language
from vaak.text.lexicon import read_dictionary
from vaak.text.script import Script
from vaak.voices.baking import bake
from vaak.voices.catalog import Catalog

log = logging.getLogger(__name__)

StartEngine = Callable[[Card, Settings, Voice], Awaitable[Engine]]
_MOST_SPOKEN_CHARACTERS = 4 * MAX_INPUT_CHARACTERS


class Studio:
    """All that a loaded model can do, for Vaak's own use. `AsyncSpeaker` is its public face."""

    def __init__(self, settings: Settings, start_engine: StartEngine | None = None) -> None:
        self.settings, self._start_engine = settings, start_engine or engines.start_engine
        self.card, self.reason = engines.choose_card(settings)
        self.catalog, self.ear = Catalog(self.card, settings), Ear(settings)
        self._dictionary = read_dictionary(settings.vaak_pronunciations)
        self._engine: Engine | None = None
        self._running: set[asyncio.Task[None]] = set()

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            raise VaakError("The speaker is not open. Use it in a `with` or `async with` block.")
        return self._engine

    async def __aenter__(self) -> Self:
        log.info("Speaking with %s, because %s", self.card.name, self.reason)
        catalog = self.catalog
        warm_voice = catalog.preset(catalog.default) or catalog.presets[0]
        self._engine = await self._start_engine(self.card, self.settings, warm_voice)
        named = [("VAAK_VOICE_ALIASES", alias) for alias in self.settings.vaak_voice_aliases]
        for setting, name in [("VAAK_DEFAULT_VOICE", catalog.default), *named]:
            try:
                await catalog.resolve(name, self.engine.find_voice)
            except BadInput as error:
                await self.__aexit__()
                raise BadInput(f"{setting}: {error}", param=setting) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._running:
            stop(task)
        await asyncio.gather(*self._running, return_exceptions=True)
        engine, self._engine = self._engine, None
        self.ear.close()
        if engine:
            await engine.aclose()

    def warm_languages(self) -> None:
        """Compiles each language's rules, which would otherwise stall every stream once."""
        for voice in {voice.language: voice for voice in self.catalog.presets}.values():
            list(self.script(voice, Options()).whole("It is 5."))

    def stream(
        self,
        text: str | AsyncIterable[str],
        options: Options,
        whole: bool = False,
        voice: Voice | None = None,
    ) -> AsyncStream:
        """With `whole`, segments are finished before they are given, and so can be retried.

        `voice` takes the place of the one that the options name.
        """
        if not isinstance(text, AsyncIterable):
            feed.check_text(text)
        return AsyncStream(partial(self._chunks, text, options, whole, voice), self._running)

    async def speak(
        self,
        text: str | AsyncIterable[str],
        options: Options,
        whole: bool = True,
        voice: Voice | None = None,
    ) -> Speech:
        async with self.stream(text, options, whole, voice) as stream:
            samples = np.concatenate([chunk.samples async for chunk in stream])
        return Speech(samples, SAMPLE_RATE, stream.segments, stream.warnings, stream.stats)

    async def voice_for(self, options: Options, text: str = "") -> Voice:
        """The voice that these options mean, in the language that its numbers are read in."""
        language = find_language(options.language).code if options.language else None
        if options.reference_audio is not None:
            self.catalog.require_cloning("reference_audio")
            samples = await asyncio.to_thread(read_reference, options.reference_audio)
            reference = Reference(samples, (options.reference_transcript or "").strip() or None)
            named = self.catalog.preset(options.voice or self.catalog.default)
            voice = Voice("reference", "Reference", named.language if named else "en")
            language = language or self.catalog.for_text(voice, text, None).language
            return replace(voice, language=language, reference=reference)
        if options.reference_transcript:
            raise BadInput("reference_transcript needs reference_audio.", param="reference_audio")
        voice = await self.catalog.resolve(options.voice, self.engine.find_voice)
        if self.catalog.is_alias(options.voice) and voice.reference is None:
            voice = self.catalog.for_text(voice, text, language)
        return replace(voice, language=language or voice.language)

    def script(
        self,
        voice: Voice,
        options: Options,
        text: str = "",
        limit: int | None = None,
        live: bool = False,
    ) -> Script:
        script = Script(
            voice.language,
            options,
            styles=self.card.styles,
            sounds=self.card.sounds,
            dictionary=self._dictionary,
            limit=limit,
            live=live,
        )
        if options.pronunciations and len(script.lexicon.apply(text)) > _MOST_SPOKEN_CHARACTERS:
            raise BadInput(
                f"pronunciations: they make the text over {_MOST_SPOKEN_CHARACTERS:,} characters.",
                param="pronunciations",
            )
        return script

    async def add_voice(
        self,
        name: str,
        recording: bytes,
        transcript: str | None,
        language: str | None,
        consent: str | None,
    ) -> Voice:
        async def prepare(voice: Voice) -> Voice:
            voice = await self.engine.prepare(voice)
            self.engine.segment_limit(voice, Options().sampling)
            return voice

        hear = self.ear.transcript_of
        return await bake(
            self.catalog, prepare, hear, name, recording, transcript, language, consent
        )

    async def _chunks(
        self,
        text: str | AsyncIterable[str],
        options: Options,
        whole: bool,
        voice: Voice | None,
        account: Account,
    ) -> AsyncGenerator[Chunk, None]:
        engine, stats = self.engine, account.stats
        if isinstance(text, str):
            opening, pieces = text, None
        else:
            pieces = aiter(text)
            opening = await feed.peek(pieces)
        playhead = Playhead()
        voice = await engine.prepare(voice or await self.voice_for(options, opening))
        limit = engine.segment_limit(voice, options.sampling)
        stats.stages["voice"] = time.monotonic() - playhead.created
        script = self.script(voice, options, opening, limit, live=pieces is not None)
        if pieces is None:
            segments = feed.whole_segments(script, opening, stats)
        else:
            segments = feed.live_segments(script, opening, pieces, stats)
        run = Run(engine, voice, options, account, playhead, whole=whole, live=pieces is not None)
        async with aclosing(run.chunks(segments)) as chunks:
            async for chunk in chunks:
                yield chunk
