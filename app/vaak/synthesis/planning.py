"""All that can be done with a text before a model is loaded. It imports nothing for audio."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from vaak.core import LeftOut
from vaak.models.backends import BACKENDS, Backends
from vaak.models.registry import Registry
from vaak.models.router import Router
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.planner import Planner
from vaak.synthesis.report import SpeechReport, SpeechWarning
from vaak.synthesis.sound import utterance_of
from vaak.synthesis.source import WholeText
from vaak.text.lexicon import read_dictionary
from vaak.text.markup.styles import Styles
from vaak.text.reading.choice import Choice
from vaak.text.segment import Delivery, Segment
from vaak.text.splitting.packing import SPEECH, Pacing


@dataclass(frozen=True)
class Plan:
    """A whole text's segments, and the delivery that it starts with."""

    delivery: Delivery
    segments: list[Segment]
    warnings: list[SpeechWarning]
    left_out: list[LeftOut]
    choices: list[Choice]


class Planning:
    """If it `is_shared`, requests share the event loop, and do not wait long for a voice."""

    def __init__(
        self, settings: Settings, backends: Backends = BACKENDS, *, is_shared: bool = False
    ) -> None:
        self.settings = settings
        self.registry = Registry.from_settings(settings, backends)
        self.router = Router(self.registry, settings, is_shared)
        self._dictionary = read_dictionary(settings.vaak_pronunciations)

    async def check(self, options: Options, router: Router | None = None) -> None:
        """Refuses a wrong voice, language, style or recording, before there is any text."""
        Styles(self.router.styles).choose(options.style, options.instructions)
        voice, _ = await (router or self.router).route(options, "")
        self.router.model_of(voice).segment_limit(voice, options)

    async def phonemes(self, plan: Plan, options: Options) -> list[str | None]:
        """For each segment that has words, as its voice would get them. Adds to the warnings."""
        shown = []
        for index, segment in enumerate(each for each in plan.segments if each.text):
            model = self.router.model_of(segment.delivery.voice)
            utterance = utterance_of(segment, options, model)
            shown.append(await asyncio.to_thread(model.backend.phonemes, utterance))
            plan.warnings.extend(
                SpeechWarning.of(each, index) for each in utterance.progress.remarks
            )
        return shown

    async def plan(
        self,
        text: str,
        options: Options,
        pacing: Pacing = SPEECH,
        *,
        downloads: bool = False,
        is_converted: bool = False,
        explains: bool = False,
        router: Router | None = None,
    ) -> Plan:
        """The segments that would be spoken. The text may be of any length.

        With `downloads` its voices are fetched, and so the synthesizer must have been entered.
        A `router` is ours as one caller sees it.
        """
        source, report = WholeText(text), SpeechReport(choices=[] if explains else None)
        planner = Planner(
            source,
            options,
            pacing,
            router or self.router,
            self._dictionary,
            report,
            downloads=downloads,
            is_converted=is_converted,
        )
        delivery = await planner.start()
        segments = [segment async for segment in planner.segments()]
        return Plan(delivery, segments, report.warnings, report.left_out, report.choices or [])
