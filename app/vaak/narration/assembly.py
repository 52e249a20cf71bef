"""Joins the takes into audio files, with their tags, chapters and subtitles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vaak.audio.encode import Encoder, writing
from vaak.audio.filters import tempo
from vaak.audio.loudness import level
from vaak.audio.subtitles import cues_of, subtitles
from vaak.audio.tags import Tags
from vaak.books.book import Book
from vaak.core import SAMPLE_RATE, Samples, TimedText, WordTime, silence
from vaak.errors import BadInput
from vaak.files import write_text
from vaak.narration.layout import Chapter, Place, chapters_of, total_length
from vaak.narration.narrator import Narrator
from vaak.narration.phrases import Phrase
from vaak.narration.takes import TakeInfo
from vaak.synthesis.speech import SpeechReport
from vaak.synthesis.word_tracker import WordTracker


@dataclass(frozen=True)
class Output:
    """With `split`, the audio and the subtitles are a numbered file for each chapter."""

    path: Path
    format: str | None
    sample_rate: int | None
    bit_rate: int | None
    loudness: float
    subtitles: Path | None
    split: bool


def check_split(phrases: Sequence[Phrase]) -> None:
    if not any(phrase.segments[0].heading for phrase in phrases):
        raise BadInput("--split: the script has no headings to split at.")


def assemble(
    narrator: Narrator,
    places: list[Place],
    book: Book,
    output: Output,
    on_phrase: Callable[[], object],
) -> list[Path]:
    chapters = chapters_of(narrator.phrases, places)
    title = book.title or output.path.stem
    tags = Tags(title, title, book.author, cover=book.cover)
    if not output.split:
        marks = tuple(
            TimedText(c.title, c.start / SAMPLE_RATE, c.end / SAMPLE_RATE) for c in chapters
        )
        whole = Chapter(title, places, 0, total_length(narrator.phrases, places))
        _write(narrator, whole, replace(tags, chapters=marks), output, on_phrase)
        return [output.path]

    paths = []
    for number, chapter in enumerate(chapters, start=1):
        suffix = f"-{number:0{max(2, len(str(len(chapters))))}}"
        path = output.path.with_stem(output.path.stem + suffix)
        cues = output.subtitles and output.subtitles.with_stem(output.subtitles.stem + suffix)
        its_tags = replace(tags, title=chapter.title, track=f"{number}/{len(chapters)}")
        _write(narrator, chapter, its_tags, replace(output, path=path, subtitles=cues), on_phrase)
        paths.append(path)
    return paths


def _write(
    narrator: Narrator, part: Chapter, tags: Tags, output: Output, on_phrase: Callable[[], object]
) -> None:
    cues: list[TimedText] = []
    position = part.start
    with writing(output.path, output.format, output.sample_rate, output.bit_rate, tags) as encoder:
        for place in part.places:
            info, samples = narrator.take(place.index)
            _push_silence(encoder, place.start - position)
            encoder.push(_finished(samples, place, output.loudness))
            position = place.end
            if output.subtitles:
                in_file = replace(place, start=place.start - part.start)
                cues += cues_of(
                    _written_words(narrator.phrases[place.index], info, samples, in_file)
                )
            on_phrase()
        _push_silence(encoder, part.end - position)
    if output.subtitles:
        write_text(output.subtitles, subtitles(cues, output.subtitles.suffix[1:].lower()))


def _push_silence(encoder: Encoder, length: int) -> None:
    """A second at a time, as a dub may have minutes of it."""
    for start in range(0, length, SAMPLE_RATE):
        encoder.push(silence(min(SAMPLE_RATE, length - start)))


def _finished(samples: Samples, place: Place, loudness: float) -> Samples:
    faster = tempo(place.speed)
    samples = level(np.append(faster.push(samples), faster.flush()), loudness)
    # The limiter may be out by a few samples, which would add up over a book.
    return np.pad(samples[: place.length], (0, max(0, place.length - len(samples))))


def _written_words(
    phrase: Phrase, info: TakeInfo, samples: Samples, place: Place
) -> list[TimedText]:
    """A take that has no word times has them estimated."""
    start, end, report = place.start / SAMPLE_RATE, place.end / SAMPLE_RATE, SpeechReport()
    spoken = [word for segment in phrase.segments for word in segment.words]
    tracker = WordTracker(lambda span: phrase.script[span.start : span.end], report)
    tracker.begin_segment(spoken, start, place.speed)
    tracker.add(samples, info.word_times if len(info.word_times) == len(spoken) else [], 0)
    tracker.end_segment()
    timed = report.words or [WordTime(phrase.written, start, end, (0, 0))]
    # The sentence also has the punctuation that markup parted from its words.
    whole = phrase.written.split()
    shown = whole if len(whole) == len(timed) else [word.text for word in timed]
    words = [TimedText(text, word.start, word.end) for text, word in zip(shown, timed, strict=True)]
    words[0] = replace(words[0], start=start)
    words[-1] = replace(words[-1], end=end)
    return words
