"""A script, as the phrases that are spoken, kept and checked one by one.

A phrase is a sentence, so an edit to one sentence changes no other phrase. Only a tiny sentence
shares a phrase with its neighbour.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from vaak.books.book import Book, Chapter
from vaak.books.chapters import chapter_at
from vaak.core import LeftOut, TimedText
from vaak.errors import BadInput
from vaak.models.model import Model
from vaak.models.registry import Registry
from vaak.options import Options
from vaak.synthesis.front_end import FrontEnd
from vaak.synthesis.planner import Planner
from vaak.synthesis.report import SpeechReport, SpeechWarning
from vaak.synthesis.sound import sound_name, utterance_of
from vaak.synthesis.source import WholeText
from vaak.text.languages import languages
from vaak.text.mapped import MappedText
from vaak.text.segment import Delivery, Segment
from vaak.text.splitting.packing import NARRATION


@dataclass(frozen=True, slots=True)
class Phrase:
    """One segment, or the several of a long sentence.

    `sentences` are its indexes among those of the whole script. Its spans are places in `script`.
    In a dub, it belongs to a `cue`.
    """

    segments: list[Segment]
    sentences: range
    script: str
    cue: TimedText | None = None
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
        passages = tuple(each for segment in self.segments for each in segment.passages)
        first = replace(self.segments[0], passages=passages)
        return replace(first, spoken=spoken, delivery=delivery, follows_break=False)

    @property
    def closing_break(self) -> float:
        return 0 if self.segments[-1].text else self.segments[-1].pause

    @property
    def delivery(self) -> Delivery:
        return self.segments[0].delivery

    @property
    def pause(self) -> float:
        return self.segments[0].pause

    @property
    def opens_paragraph(self) -> bool:
        return self.pause == NARRATION.paragraph_pause or self.segments[0].follows_break

    def sound_name(self, model: Model, options: Options, weights: str | None = None) -> str:
        utterances = [utterance_of(each, options, model) for each in self.segments if each.text]
        return sound_name(model.card, utterances, self.delivery.pace(options.speed), weights)


def sound_names(phrases: Sequence[Phrase], registry: Registry, options: Options) -> list[str]:
    """The names of their takes in the cache."""
    voices = [phrase.delivery.voice for phrase in phrases]
    weights = {each: registry.model_of(each).backend.files.version(each) for each in set(voices)}
    return [
        phrase.sound_name(registry.model_of(voice), options, weights[voice])
        for phrase, voice in zip(phrases, voices, strict=True)
    ]


@dataclass
class Script:
    """A whole book, planned. Each of its `sentences` is the phrase that it would be alone.

    The spans of `left_out` are places in the book's text.
    """

    phrases: list[Phrase] = field(default_factory=list)
    sentences: list[Phrase] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[SpeechWarning] = field(default_factory=list)

    def phrase_of(self, sentences: range) -> Phrase:
        own = self.sentences[sentences.start : sentences.stop]
        segments = [segment for sentence in own for segment in sentence.segments]
        return replace(own[0], segments=segments, sentences=sentences)

    def phrases_around(self, kept_whole: Sequence[range]) -> list[Phrase]:
        """With each of these as a phrase, even if a tiny neighbour would now be joined to it."""
        planned = {phrase.sentences: phrase for phrase in self.phrases}
        starts = {each.start for each in planned}
        for sentences in kept_whole:
            starts.difference_update(sentences)
        starts.update(edge for each in kept_whole for edge in (each.start, each.stop))
        edges = sorted(starts | {len(self.sentences)})
        return [planned.get(each) or self.phrase_of(each) for each in map(range, edges, edges[1:])]


async def plan_script(book: Book, front_end: FrontEnd, options: Options) -> Script:
    """Every voice is found here, so a misspelt one stops the run before anything is spoken."""
    if book.cues:
        # The whole text chooses the voice, so that a cue of one English word does not change it.
        voice, language = await front_end.router.route(options, book.text)
        if front_end.router.follows_text(options):
            options = options.model_copy(
                update={
                    "voice": voice.id,
                    "language": language if language in languages() else None,
                }
            )
    script, position = Script(), 0
    refused = 0
    for cue in book.cues or [None]:
        text = cue.text if cue else book.text
        start = book.text.index(text, position)
        position = start + len(text)
        try:
            planned, report = await _planned(text, front_end, options, book.is_converted)
        except BadInput as error:
            refused += 1
            if error.code != "unreadable_text" or options.strict or refused >= len(book.cues):
                raise
            # One cue in a foreign script does not stop a dub. The listener hears a notice there.
            script.left_out.append(LeftOut((start, position), "unreadable"))
            text = languages().get(options.language or "", languages()["en"]).left_out
            planned, report = await _planned(text, front_end, options, is_converted=False)
        script.warnings += report.warnings
        for each in report.left_out:
            script.left_out.append(replace(each, span=(start + each.span[0], start + each.span[1])))
        for segments in _continued(planned):
            chapter = chapter_at(book, segments[0].spoken.span(0, 1).start)
            first = len(script.sentences)
            parts = [part for segment in segments for part in _unjoined(segment)]
            for index, own in enumerate(_continued(parts), start=first):
                script.sentences.append(Phrase(own, range(index, index + 1), text, cue, chapter))
            sentences = range(first, len(script.sentences))
            script.phrases.append(Phrase(segments, sentences, text, cue, chapter))
    return script


async def _planned(
    text: str, front_end: FrontEnd, options: Options, is_converted: bool
) -> tuple[list[Segment], SpeechReport]:
    request = front_end.request(WholeText(text), options, has_listener=False)
    planner = Planner(request, NARRATION, downloads=True, is_converted=is_converted)
    return await planner.all_segments(), request.report


def in_chapters(phrases: list[Phrase], chapters: Sequence[Chapter] | None) -> list[Phrase]:
    if chapters is not None:
        wanted = set(chapters)
        phrases = [phrase for phrase in phrases if phrase.chapter in wanted]
    if not phrases:
        raise BadInput("The script has no words to speak.")
    return phrases


def _continued(segments: list[Segment]) -> list[list[Segment]]:
    """Each segment with those that continue it."""
    groups: list[list[Segment]] = []
    for segment in segments:
        if groups and (segment.continues or not segment.text):
            groups[-1].append(segment)
        elif segment.text:
            groups.append([segment])
    return groups


def _unjoined(segment: Segment) -> Iterator[Segment]:
    """The sentences that were joined in it, each as a segment."""
    if not segment.joined:
        yield segment
        return
    end = 0
    for part in segment.joined:
        start = segment.text.index(part.text, end)
        end = start + len(part.text)
        own = (each for each in segment.phonemes if start <= each.start < end)
        moved = (each._replace(start=each.start - start, end=each.end - start) for each in own)
        yield replace(part, phonemes=tuple(moved))
