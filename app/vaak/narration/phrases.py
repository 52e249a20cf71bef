"""A script, as the phrases that are spoken, kept and checked one by one.

A phrase is a sentence, so an edit to one sentence changes no other phrase.
"""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import get_args

from vaak.books.book import Book, Chapter
from vaak.cards import Card
from vaak.core import Layout, TimedText
from vaak.errors import BadInput
from vaak.options import Options
from vaak.synthesis.sound import sound_name, utterance_of
from vaak.synthesis.synthesizer import Synthesizer
from vaak.text.languages import languages
from vaak.text.mapped import MappedText
from vaak.text.segment import Delivery, Segment
from vaak.text.splitting.packing import NARRATION


@dataclass(frozen=True, slots=True)
class Phrase:
    """One segment, or the several of a long sentence. `key` changes whenever its sound would.

    Its spans are places in `script`. In a dub, it belongs to a `cue`. `other_keys` are what its key
    would be in the other prompt layouts.
    """

    segments: list[Segment]
    key: str
    script: str
    cue: TimedText | None = None
    other_keys: tuple[str, ...] = ()
    chapter: Chapter | None = None

    @property
    def written(self) -> str:
        return " ".join(filter(None, (segment.written for segment in self.segments)))

    @property
    def spoken(self) -> str:
        return " ".join(segment.text for segment in self.segments if segment.text)

    @property
    def to_speak(self) -> list[Segment]:
        """Without the breaks around it, which are no part of a take. Its spans are in `spoken`."""
        segments, start = [], 0
        for segment in filter(lambda each: each.text, self.segments):
            spoken = MappedText.as_written(segment.text, start)
            delivery = replace(segment.delivery, volume=0.0)  # It is set as the take is played.
            segments.append(replace(segment, spoken=spoken, delivery=delivery, follows_break=False))
            start += len(spoken) + 1
        return segments

    @property
    def as_recorded(self) -> Segment:
        """As one segment, for a take that has its pace and its inner pauses already."""
        spoken = MappedText.join(segment.spoken + " " for segment in self.segments).strip()
        delivery = replace(self.delivery, speed=1.0)
        return replace(self.segments[0], spoken=spoken, delivery=delivery, follows_break=False)

    @property
    def closing_break(self) -> float:
        return 0 if self.segments[-1].text else self.segments[-1].pause

    @property
    def delivery(self) -> Delivery:
        return self.segments[0].delivery

    @property
    def pause(self) -> float:
        return self.segments[0].pause


async def phrases_of(book: Book, synthesizer: Synthesizer, options: Options) -> list[Phrase]:
    """Every voice is found here, so a misspelt one stops the run before anything is spoken."""
    if book.cues:
        # The whole text chooses the voice, so that a cue of one English word does not change it.
        voice, language = await synthesizer.router.route(options, book.text)
        if synthesizer.router.follows_text(options):
            options = options.model_copy(
                update={
                    "voice": voice.id,
                    "language": language if language in languages() else None,
                }
            )
    phrases: list[Phrase] = []
    for cue in book.cues or [None]:
        script = cue.text if cue else book.text
        plan = await synthesizer.plan(script, options, NARRATION, downloads=True)
        for segments in _sentences(plan.segments):
            voice = segments[0].delivery.voice
            card = synthesizer.registry.model_of(voice).card
            others = [each for each in get_args(Layout) if voice.layout not in (None, each)]
            key, *other_keys = (
                _key(segments, card, options, layout) for layout in (voice.layout, *others)
            )
            chapter = _chapter_at(segments[0].spoken.span(0, 1).start, book)
            phrases.append(Phrase(segments, key, script, cue, tuple(other_keys), chapter))
    if not phrases:
        raise BadInput("The script has no words to speak.")
    return phrases


def _chapter_at(position: int, book: Book) -> Chapter | None:
    begun = bisect_right(book.chapters, position, key=lambda chapter: chapter.start)
    return book.chapters[begun - 1] if begun else None


def _sentences(segments: list[Segment]) -> list[list[Segment]]:
    sentences: list[list[Segment]] = []
    for segment in segments:
        if sentences and (segment.continues or not segment.text):
            sentences[-1].append(segment)
        elif segment.text:
            sentences.append([segment])
    return sentences


def _key(segments: list[Segment], card: Card, options: Options, layout: Layout | None) -> str:
    delivery = segments[0].delivery
    voice = replace(delivery.voice, layout=layout)
    utterances = [
        replace(utterance_of(each, options), voice=voice) for each in segments if each.text
    ]
    return sound_name(card, utterances, delivery.pace(options.speed))
