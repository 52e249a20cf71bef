"""All that is needed to plan a text before a model is loaded. It imports nothing for audio."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from vaak.engines.backend import ShownPhonemes
from vaak.models.backends import BACKENDS, Backends
from vaak.models.registry import Registry
from vaak.models.router import Router
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.report import SpeechWarning
from vaak.synthesis.request import Request
from vaak.synthesis.sound import utterance_of
from vaak.synthesis.source import TextSource
from vaak.text.lexicon import read_dictionary
from vaak.text.segment import Segment
from vaak.voices.owners import Caller


class FrontEnd:
    """If it `is_shared`, requests share the event loop, and do not wait long for a voice."""

    def __init__(
        self, settings: Settings, backends: Backends = BACKENDS, *, is_shared: bool = False
    ) -> None:
        self.settings = settings
        self.registry = Registry.from_settings(settings, backends)
        self.router = Router(self.registry, settings, is_shared)
        self._dictionary = read_dictionary(settings.vaak_pronunciations)

    async def check(self, options: Options, text: str = "") -> None:
        """For a command, which would otherwise fetch the first model before it met a mistake."""
        await self.router.check_settings()
        await self.router.check(options, text)

    def request(
        self,
        source: TextSource,
        options: Options,
        *,
        has_listener: bool = True,
        caller: Caller | None = None,
    ) -> Request:
        """Every request is made here."""
        return Request(
            source=source,
            options=options,
            router=self.router.seen_by(caller) if caller else self.router,
            dictionary=self._dictionary,
            has_listener=has_listener,
        )


async def phonemes_of(segments: Iterable[Segment], request: Request) -> list[ShownPhonemes | None]:
    """For each segment that has words. Adds to the warnings."""
    shown = []
    for index, segment in enumerate(each for each in segments if each.text):
        model = request.router.model_of(segment.delivery.voice)
        utterance = replace(utterance_of(segment, request.options, model), wants_word_times=True)
        shown.append(await asyncio.to_thread(model.backend.phonemes, utterance))
        remarks = utterance.progress.remarks
        request.report.warnings.extend(SpeechWarning.of(each, index) for each in remarks)
    return shown
