"""From a text to its segments. Speech, the preview, `vaak text` and narration share it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.models.router import Router
from vaak.options import Options
from vaak.synthesis.deliveries import Deliveries
from vaak.synthesis.pronouncer import Pronouncer, said_as_asked
from vaak.synthesis.source import Lull, TextSource
from vaak.synthesis.speech import SpeechReport
from vaak.text.events import Boundary, Break, Control, Event, SayAs, StyleChange
from vaak.text.lexicon import Lexicon
from vaak.text.mapped import MappedText
from vaak.text.markup import MarkupScanner
from vaak.text.markup_tokens import MAY_CONTROL
from vaak.text.packing import Pacing, Packer, Reading
from vaak.text.scripts import outside
from vaak.text.segment import Delivery, Passage, Segment
from vaak.text.sentences import DeliveryChange, SentenceSplitter
from vaak.text.styles import Styles

_LONGEST_TURN = 0.005
# For each MAX_INPUT_CHARACTERS of text, which only a narration or a live text can pass.
MOST_SILENCE_SECONDS = 600


class Planner:
    """Plans one text. `start` finds its first voice, and `segments` reads the rest as it comes."""

    def __init__(
        self,
        source: TextSource,
        options: Options,
        pacing: Pacing,
        router: Router,
        dictionary: Lexicon,
        report: SpeechReport,
        downloads: bool = False,
    ) -> None:
        """With `downloads`, it fetches each voice, or a stand-in if it cannot be had."""
        self._source = source
        self._options = options
        self._router = router
        self._worked_at_last_rest = 0.0
        self._new_pronouncer = partial(
            Pronouncer, options, dictionary.with_entries(options.pronunciations), report
        )
        self._stats = report.stats
        self._download_report = report if downloads else None
        self._pronouncer = self._new_pronouncer()
        self._styles = Styles(router.styles)
        self._default_style = self._styles.choose(options.style, options.instructions)
        if options.first_chunk_size:
            pacing = replace(pacing, first_limit=options.first_chunk_size)
        self._has_listener = pacing.first_limit is not None
        self._packer = Packer(options.chunk_size, pacing, live=source.whole_text is None)

    async def start(self) -> Delivery:
        """Refuses all that can be known to be wrong before anything is spoken."""
        whole_text = self._source.whole_text
        self._deliveries = self._follow_deliveries()
        with self._stats.timing("voice"):
            delivery = await self._deliveries.start()
        model = self._router.model_of(delivery.voice)
        self._sounds = model.card.sounds
        is_hurried = whole_text is None or (model.backend.opens_with_clause and self._has_listener)
        self._splitter = SentenceSplitter(delivery, first_clause=is_hurried)
        if whole_text is not None:
            may_grow = bool(self._options.pronunciations)
            if (
                may_grow
                or MAY_CONTROL.search(whole_text)
                or outside(delivery.scripts).search(whole_text)
            ):
                await self._rehearse()
        return delivery

    async def segments(self) -> AsyncGenerator[Segment, None]:
        async with aclosing(self._events()) as events:
            async for event in events:
                for segment in await self._read(event):
                    yield segment
        last = self._pack(self._splitter.flush()) + self._packer.flush()
        self._pronouncer.check_something_was_readable()
        for segment in last + self._packer.closing_break(self._deliveries.current):
            yield segment

    async def _events(self) -> AsyncGenerator[Event | Lull, None]:
        scanner = MarkupScanner(self._styles.words, self._sounds, clean=self._options.normalize)
        silence = _SilenceLimit()
        async with aclosing(self._source.pieces(self._styles)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Lull):
                    yield piece
                    continue
                with self._stats.timing("text"):
                    events = silence.count(scanner.push(piece), len(piece))
                self._stats.characters = silence.characters
                for event in events:
                    yield event
                await self._share_the_loop()
        for event in silence.count(scanner.flush(), 0):
            yield event

    async def _read(self, event: Event | Lull) -> list[Segment]:
        if isinstance(event, Lull):
            return self._settle()
        if isinstance(event, Control):
            opens_style = isinstance(event, StyleChange) and event.style is not None
            change = DeliveryChange(await self._deliveries.apply(event), reaches_back=opens_style)
            return self._pack(self._splitter.push(change))
        if isinstance(event, Break):
            if not event.seconds:
                return []
            before = self._pack(self._splitter.push(Boundary.LINE))
            return before + self._packer.push_break(event.seconds)
        with self._stats.timing("text"):
            if isinstance(event, SayAs):
                event = said_as_asked(event, self._deliveries.current.language)
            passages = self._splitter.push(event)
        return self._pack(passages)

    async def _share_the_loop(self) -> None:
        """A server's other requests get at least as much of the event loop as this text takes."""
        worked = self._stats.stages["text"] - self._worked_at_last_rest
        if worked > _LONGEST_TURN:
            self._worked_at_last_rest += worked
            await asyncio.sleep(worked if self._router.is_shared else 0)

    def _settle(self) -> list[Segment]:
        """A tiny segment waits for a neighbour, but not through a lull."""
        return self._pack(self._splitter.settle()) + self._packer.flush()

    def _pack(self, passages: list[Passage]) -> list[Segment]:
        segments: list[Segment] = []
        with self._stats.timing("text"):
            for passage in passages:
                spoken = self._pronouncer.spoken(passage.text, passage.delivery)
                segments += self._packer.push(Reading(passage, spoken))
        return segments

    def _follow_deliveries(self) -> Deliveries:
        return Deliveries(
            self._source, self._options, self._router, self._default_style, self._download_report
        )

    async def _rehearse(self) -> None:
        """Meets any unknown voice, over-long pause, unreadable script or runaway pronunciation."""
        deliveries, pronouncer = self._follow_deliveries(), self._new_pronouncer()
        await deliveries.start()
        async for event in self._events():
            if isinstance(event, Control):
                await deliveries.apply(event)
            elif isinstance(event, MappedText):
                with self._stats.timing("text"):
                    pronouncer.readable(event, deliveries.current)
        pronouncer.check_something_was_readable()


class _SilenceLimit:
    def __init__(self) -> None:
        self._seconds = 0.0
        self.characters = 0

    def count(self, events: list[Event], characters: int) -> list[Event]:
        self.characters += characters
        self._seconds += sum(event.seconds for event in events if isinstance(event, Break))
        if self._seconds > MOST_SILENCE_SECONDS * max(1, self.characters / MAX_INPUT_CHARACTERS):
            raise BadInput(
                f"input: its pauses add up to more than {MOST_SILENCE_SECONDS} seconds.",
                param="input",
                code="pause_too_long",
            )
        return events
