"""From a text to its segments. Speech, the preview, `vaak text` and narration share it."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.synthesis.deliveries import Deliveries
from vaak.synthesis.pronouncer import Pronouncer, may_be_respelt
from vaak.synthesis.recurrence import Recurrence
from vaak.synthesis.request import Request
from vaak.synthesis.source import FilledText, Flush, Lull
from vaak.synthesis.text_work import TextWork
from vaak.tasks import in_turn
from vaak.text.ledger import Ledger
from vaak.text.mapped import EMPTY, MappedText
from vaak.text.markup.events import (
    Boundary,
    Break,
    Control,
    Event,
    Heading,
    SayAs,
    Sounded,
    StyleChange,
)
from vaak.text.markup.scanner import MarkupScanner
from vaak.text.markup.styles import Styles
from vaak.text.markup.tokens import MAY_CONTROL
from vaak.text.scripts import outside
from vaak.text.segment import Delivery, Passage, Segment
from vaak.text.splitting.cuts import in_parts
from vaak.text.splitting.packing import SPEECH, Pacing, Packer
from vaak.text.splitting.sentences import DeliveryChange, SentenceSplitter

# Pronunciations can make a passage of any length, and it is then read this much at a time.
_LONGEST_READING = 2000
# For each MAX_INPUT_CHARACTERS of text, which only a narration or a live text can pass.
MOST_SILENCE_SECONDS = 600

_Routed = MappedText | Boundary | Heading | DeliveryChange | Break | Lull


class Planner:
    """Plans one text. `start` finds its first voice, and `segments` reads the rest as it comes."""

    def __init__(
        self,
        request: Request,
        pacing: Pacing = SPEECH,
        *,
        downloads: bool = False,
        foresees: bool = False,
        is_converted: bool = False,
        recurrence: Recurrence | None = None,
    ) -> None:
        """With `downloads`, it fetches each voice, or a stand-in if it cannot be had.

        If it `foresees`, it chooses those same voices, but does not fetch their weights.
        A text that `is_converted` from a document has our own markup, which is never left as typed.
        With a `recurrence`, the sentences that other texts have too get segments of their own.
        """
        source, options = request.source, request.options
        router, report = request.router, request.report
        self._request = request
        self._reads_markup = options.normalize or is_converted
        self._recurrence = recurrence
        self._source = source
        self._options = options
        self._router = router
        self._report = report
        self._ledger = Ledger(source.written, report.left_out)
        self._work = TextWork(report.stats, router.is_shared)
        self._styles = Styles(router.styles)
        style = self._styles.choose(options.style, options.instructions)
        self._deliveries = Deliveries(request, style, downloads=downloads, foresees=foresees)
        self._events = self._routed_events()
        if options.first_chunk_size:
            pacing = replace(pacing, first_limit=options.first_chunk_size)
        # A text that is cached on purpose is cut as a socket would cut it, so that both find it.
        self._is_cut_as_live = source.whole_text is None or (
            options.cache is True and not pacing.by_sentence
        )
        self._packer = Packer(options.chunk_size, pacing, live=self._is_cut_as_live)

    async def start(self) -> None:
        """Refuses all that can be known to be wrong before anything is spoken."""
        whole_text = self._source.whole_text
        entries = self._options.pronunciations
        self._lexicon = await self._work.run(
            sum(len(written) + len(spoken) for written, spoken in entries.items()),
            partial(self._request.dictionary.with_entries, entries),
        )
        self._pronouncer = Pronouncer(
            self._options, self._lexicon, self._report, self._ledger.leave_out
        )
        with self._report.stats.timing("voice"):
            delivery = await self._deliveries.start()
        self._request.delivery = delivery
        model = self._router.model_of(delivery.voice)
        self._sounds = model.card.sounds
        is_slow_to_start = self._request.has_listener and model.is_slow_to_start(delivery.voice)
        is_hurried = self._is_cut_as_live or is_slow_to_start
        self._new_splitter = partial(
            SentenceSplitter, delivery, self._lexicon, first_clause=is_hurried
        )
        self._splitter = self._new_splitter()
        if whole_text is not None:
            may_grow = bool(self._options.pronunciations)
            if (
                may_grow
                or self._options.strict
                or MAY_CONTROL.search(whole_text)
                or outside(delivery.scripts).search(whole_text)
            ):
                await self._rehearse(delivery)

    async def all_segments(self) -> list[Segment]:
        """In the place of `start` and `segments`, for a text that is not spoken as it is read."""
        await self.start()
        return [segment async for segment in self.segments()]

    async def segments(self) -> AsyncGenerator[Segment, None]:
        """A passage is read only when its segments are wanted."""
        async with aclosing(self._passages()) as passages:
            async for item in passages:
                async for segment in self._pack(item):
                    yield self._finished(segment)
        if self._recurrence:
            self._recurrence.end()
        last = self._packer.flush()
        self._pronouncer.check_something_was_readable()
        for segment in last + self._packer.closing_break(self._deliveries.current):
            yield self._finished(segment)
        self._ledger.close()

    def _finished(self, segment: Segment) -> Segment:
        self._ledger.note_spoken(segment.spoken)
        return self._pronouncer.with_phonemes(segment)

    async def _scanned_events(self) -> AsyncGenerator[Event | Lull, None]:
        leave_out = self._ledger.leave_out
        scanner = MarkupScanner(self._styles.words, leave_out, self._sounds, self._reads_markup)
        silence = _SilenceLimit()
        async with aclosing(self._source.pieces(self._styles, leave_out)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Flush):
                    for event in await self._work.run(scanner.backlog, scanner.settle):
                        yield event
                    yield Boundary.LINE
                if isinstance(piece, Lull):
                    yield piece
                    continue
                length = scanner.backlog + len(piece)
                events = await self._work.run(length, partial(scanner.push, piece))
                silence.count(events, len(piece))
                self._report.stats.characters = silence.characters
                for event in events:
                    yield event
        events = await self._work.run(scanner.backlog, scanner.flush)
        silence.count(events, 0)
        for event in events:
            yield event

    async def _routed_events(self) -> AsyncGenerator[_Routed, None]:
        """With each control obeyed, as the delivery that it leads to."""
        scanned = self._scanned_events()
        if isinstance(self._source, FilledText):
            scanned = self._source.with_cells(scanned)
        async with aclosing(scanned) as events:
            async for event in events:
                if isinstance(event, Control):
                    opens_style = isinstance(event, StyleChange) and event.style is not None
                    yield DeliveryChange(await self._deliveries.apply(event), opens_style)
                elif isinstance(event, Sounded):
                    yield self._pronouncer.sounded(event, self._deliveries.current)
                elif isinstance(event, SayAs):
                    language = self._deliveries.current.language
                    say = partial(self._pronouncer.said_as_asked, event, language)
                    yield await self._work.run(len(event.text), say)
                else:
                    yield event

    async def _passages(self) -> AsyncGenerator[Passage | Break | Lull, None]:
        async with aclosing(self._events) as events:
            async for event in events:
                for item in await self._split(self._splitter, event):
                    yield item
        for passage in self._splitter.flush():
            yield passage

    async def _split(
        self, splitter: SentenceSplitter, event: _Routed
    ) -> Sequence[Passage | Break | Lull]:
        if isinstance(event, Lull):
            return [*splitter.settle(), event]
        if isinstance(event, Break):
            return [*splitter.push(Boundary.LINE), event] if event.seconds else []
        length = len(event) if isinstance(event, MappedText) else 0
        return await self._work.run(length, partial(splitter.push, event))

    async def _pack(self, item: Passage | Break | Lull) -> AsyncGenerator[Segment, None]:
        if not isinstance(item, Passage):
            # A tiny segment waits for a neighbour, but not through a break or a lull.
            for segment in self._packer.push_break(item.seconds if isinstance(item, Break) else 0):
                yield segment
            return
        item = replace(item, delivery=await self._deliveries.suited_to(item))
        if self._recurrence:
            item = replace(item, reuse=self._recurrence.reuse_of(item))
        text = await self._readable(self._pronouncer, item.text, item.delivery)
        for part in in_parts(text, _LONGEST_READING):
            read = partial(self._read, item, part)
            is_slow = may_be_respelt(part, item.delivery)
            for segment in await self._work.run(len(part), read, is_slow=is_slow):
                yield segment
            item = replace(item, text=EMPTY, opens_paragraph=False)

    def _read(self, passage: Passage, part: MappedText) -> list[Segment]:
        return self._packer.push(passage, self._pronouncer.spoken(part, passage.delivery))

    async def _readable(
        self, pronouncer: Pronouncer, text: MappedText, delivery: Delivery
    ) -> MappedText:
        # Each character may be read again for each word of the longest entry.
        length = len(text) * self._lexicon.most_words
        return await self._work.run(length, partial(pronouncer.readable, text, delivery))

    async def _rehearse(self, delivery: Delivery) -> None:
        """Meets any unknown voice, over-long pause, unreadable script or runaway pronunciation."""
        events = [event async for event in self._events]
        pronouncer = Pronouncer(self._options, self._lexicon, self._report, lambda *_: None)
        for event in events:
            if isinstance(event, DeliveryChange):
                delivery = event.delivery
            elif isinstance(event, MappedText):
                await self._readable(pronouncer, event, delivery)
        pronouncer.check_something_was_readable()
        if self._options.strict:
            await self._check_voices(events)
        self._events = in_turn(events)

    async def _check_voices(self, events: list[_Routed]) -> None:
        splitter = self._new_splitter()
        for event in [*events, None]:
            items = splitter.flush() if event is None else await self._split(splitter, event)
            for item in items:
                if isinstance(item, Passage):
                    self._deliveries.check_strictly(item)


class _SilenceLimit:
    def __init__(self) -> None:
        self._seconds = 0.0
        self.characters = 0

    def count(self, events: list[Event], characters: int) -> None:
        self.characters += characters
        self._seconds += sum(event.seconds for event in events if isinstance(event, Break))
        if self._seconds > MOST_SILENCE_SECONDS * max(1, self.characters / MAX_INPUT_CHARACTERS):
            raise BadInput(
                f"input: its pauses add up to more than {MOST_SILENCE_SECONDS} seconds.",
                param="input",
                code="pause_too_long",
            )
