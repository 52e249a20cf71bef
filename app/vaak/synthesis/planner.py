"""From a text to its segments. Speech, the preview, `vaak text` and narration share it."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.models.router import Router
from vaak.options import Options
from vaak.synthesis.source import Lull, TextSource
from vaak.synthesis.speech import Stats
from vaak.text.events import Event, StyleChange, VoiceChange
from vaak.text.languages import languages
from vaak.text.lexicon import Lexicon
from vaak.text.mapped import MappedText
from vaak.text.markup import VOICE_TAG, MarkupScanner
from vaak.text.normalize import spoken_form
from vaak.text.packing import Pacing, Packer, Reading
from vaak.text.segment import Delivery, Passage, Segment
from vaak.text.sentences import DeliveryChange, SentenceSplitter
from vaak.text.spelling import canonical_mapped
from vaak.text.styles import NEUTRAL, Styles

MOST_SPOKEN_CHARACTERS = 4 * MAX_INPUT_CHARACTERS


class Planner:
    """Plans one text. `start` finds its first voice, and `segments` reads the rest as it comes."""

    def __init__(
        self,
        source: TextSource,
        options: Options,
        pacing: Pacing,
        router: Router,
        dictionary: Lexicon,
        stats: Stats,
    ) -> None:
        self._source = source
        self._options = options
        self._router = router
        self._stats = stats
        self._lexicon = dictionary.with_entries(options.pronunciations)
        self._styles = Styles(router.styles)
        self._default_style = self._styles.choose(options.style, options.instructions)
        if options.first_chunk_size:
            pacing = replace(pacing, first_limit=options.first_chunk_size)
        self._packer = Packer(options.chunk_size, pacing, live=source.whole_text is None)

    async def start(self) -> Delivery:
        """Refuses all that can be known to be wrong before anything is spoken."""
        whole_text = self._source.whole_text
        delivery = await self._delivery_for(self._options, await self._source.sample())
        self._delivery = self._styled(delivery, None)
        self._sounds = self._router.model_of(delivery.voice).card.sounds
        self._splitter = SentenceSplitter(self._delivery, first_clause=whole_text is None)
        if whole_text is not None:
            self._check_pronunciations(whole_text)
            await self._check_voices(whole_text)
        return self._delivery

    async def segments(self) -> AsyncGenerator[Segment, None]:
        scanner = self._scanner()
        async with aclosing(self._source.pieces(self._styles)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Lull):
                    segments = self._settle()
                else:
                    with self._stats.timing("text"):
                        events = scanner.push(piece)
                    segments = await self._read(events)
                for segment in segments:
                    yield segment
        segments = await self._read(scanner.flush())
        for segment in segments + self._pack(self._splitter.flush()) + self._packer.flush():
            yield segment

    async def _read(self, events: list[Event]) -> list[Segment]:
        segments: list[Segment] = []
        for event in events:
            if isinstance(event, VoiceChange):
                self._delivery = self._styled(await self._delivery_after(event), None)
                passages = self._splitter.push(DeliveryChange(self._delivery))
            elif isinstance(event, StyleChange):
                self._delivery = self._styled(self._delivery, event.style)
                opens = event.style is not None
                passages = self._splitter.push(DeliveryChange(self._delivery, reaches_back=opens))
            else:
                with self._stats.timing("text"):
                    passages = self._splitter.push(event)
            segments += self._pack(passages)
        return segments

    def _settle(self) -> list[Segment]:
        """A tiny segment waits for a neighbour, but not through a lull."""
        return self._pack(self._splitter.settle()) + self._packer.flush()

    def _pack(self, passages: list[Passage]) -> list[Segment]:
        segments: list[Segment] = []
        with self._stats.timing("text"):
            for passage in passages:
                segments += self._packer.push(Reading(passage, self._spoken(passage)))
        return segments

    def _spoken(self, passage: Passage) -> MappedText:
        if not self._options.normalize:
            return self._lexicon.apply(passage.text).strip()
        pronounced = self._lexicon.apply(canonical_mapped(passage.text))
        return spoken_form(pronounced, languages().get(passage.delivery.language))

    def _scanner(self) -> MarkupScanner:
        return MarkupScanner(self._styles.words, self._sounds, clean=self._options.normalize)

    def _styled(self, delivery: Delivery, style: str | None) -> Delivery:
        style = style or self._default_style
        return replace(delivery, style=None if style == NEUTRAL else style)

    async def _delivery_for(self, options: Options, sample: str) -> Delivery:
        with self._stats.timing("voice"):
            voice, language = await self._router.route(options, sample)
        longest = self._router.model_of(voice).segment_limit(voice, options.sampling)
        return Delivery(voice, language, None, longest)

    async def _delivery_after(self, change: VoiceChange) -> Delivery:
        named = {"voice": change.name, "reference_audio": None, "reference_transcript": None}
        sample = await self._source.sample(change.position)
        return await self._delivery_for(self._options.model_copy(update=named), sample)

    def _check_pronunciations(self, text: str) -> None:
        if not self._options.pronunciations:
            return
        if len(self._lexicon.apply(MappedText.as_written(text))) > MOST_SPOKEN_CHARACTERS:
            raise BadInput(
                f"pronunciations: they make the text over {MOST_SPOKEN_CHARACTERS:,} characters.",
                param="pronunciations",
            )

    async def _check_voices(self, text: str) -> None:
        if not VOICE_TAG.search(text):
            return
        scanner, events = self._scanner(), []
        async for piece in self._source.pieces(self._styles):
            assert isinstance(piece, MappedText)
            events += [each for each in scanner.push(piece) if isinstance(each, VoiceChange)]
        events += [each for each in scanner.flush() if isinstance(each, VoiceChange)]
        for change in {each.name: each for each in events}.values():
            await self._delivery_after(change)
