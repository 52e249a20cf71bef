"""Joins the takes into audio files, with their tags, chapters and subtitles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from vaak.audio.encode import Encoder, writing
from vaak.audio.join import Trimmer
from vaak.audio.pcm import silence
from vaak.audio.presets import Figures, figures_of
from vaak.audio.subtitles import cues_of, subtitles
from vaak.audio.tags import Tags
from vaak.core import SAMPLE_RATE, Samples, TimedText, WordTime
from vaak.files import write_text
from vaak.narration.job import Job
from vaak.narration.mastering import MOST_TRIES, Levels, with_quiet_around
from vaak.narration.narrator import Narrator
from vaak.narration.output import USUAL_LOUDNESS, Output
from vaak.narration.phrases import Phrase
from vaak.narration.placement import Place, Track, total_length, tracks_of
from vaak.narration.takes import TakeInfo
from vaak.options import Options
from vaak.scheduling import Playhead
from vaak.synthesis.report import SpeechReport
from vaak.synthesis.sound import name_of
from vaak.synthesis.source import WholeText
from vaak.synthesis.timeline import Timeline
from vaak.synthesis.word_tracker import WordTracker
from vaak.tasks import in_thread
from vaak.text.segment import Segment


@dataclass
class Assembly:
    """The audio `files`, with a preset their `figures`, and `notes` on an earlier run's files."""

    files: list[Path]
    figures: list[Figures]
    notes: list[str]


async def assemble(
    narrator: Narrator, places: list[Place], job: Job, on_phrase: Callable[[], object]
) -> Assembly:
    book, output, split = job.book, job.output, job.split
    chapters = tracks_of(narrator.phrases, places)
    if output.preset:
        chapters = list(map(with_quiet_around, chapters))
    title = book.title or output.path.stem
    tags = Tags(title, title, book.author, cover=book.cover)
    if not split:
        marks = tuple(
            TimedText(c.title, c.start / SAMPLE_RATE, c.end / SAMPLE_RATE) for c in chapters
        )
        whole = Track(1, title, places, 0, total_length(narrator.phrases, places, book.duration))
        if output.preset:
            whole = with_quiet_around(whole)
        figures = await _make(narrator, whole, replace(tags, chapters=marks), output, on_phrase)
        return Assembly([output.path], figures, [])

    figures = []
    with split.drafts() as drafts:
        for chapter in chapters:
            path = drafts / split.numbered(output.path, chapter.number).name
            cues = (
                output.subtitles and drafts / split.numbered(output.subtitles, chapter.number).name
            )
            track = f"{chapter.number}/{len(book.chapters)}"
            its_tags = replace(tags, title=chapter.title, track=track)
            its_output = replace(output, path=path, subtitles=cues)
            figures += await _make(narrator, chapter, its_tags, its_output, on_phrase)
        timings = {chapter.number: _timing(chapter) for chapter in chapters}
        notes = await in_thread(partial(split.publish, drafts, timings))
    files = [split.numbered(output.path, chapter.number) for chapter in chapters]
    return Assembly(files, figures, notes)


def _timing(track: Track) -> str:
    return name_of({"places": [(each.start - track.start, each.length) for each in track.places]})


async def _make(
    narrator: Narrator, part: Track, tags: Tags, output: Output, on_phrase: Callable[[], object]
) -> list[Figures]:
    """With a preset, it gives the file's figures, and tries again if other levels would help."""
    if not (preset := output.limits):
        await _write(narrator, part, tags, output, on_phrase)
        return []
    levels = Levels.first_for(preset)
    for _ in range(MOST_TRIES):
        await _write(narrator, part, tags, output, on_phrase, levels)
        figures = await in_thread(partial(figures_of, output.path))
        if (corrected := levels.corrected(figures, preset)) == levels:
            break
        levels, on_phrase = corrected, lambda: None
    return [figures]


async def _write(
    narrator: Narrator,
    part: Track,
    tags: Tags,
    output: Output,
    on_phrase: Callable[[], object],
    levels: Levels | None = None,
) -> None:
    cues: list[TimedText] = []
    position = part.start
    loudness = levels.loudness if levels else output.loudness or USUAL_LOUDNESS

    def write_phrase(place: Place, gap: int) -> None:
        phrase, report = narrator.phrases[place.index], SpeechReport()
        _push_silence(encoder, gap)
        samples = _played(phrase, *narrator.take(place.index), place, output, loudness, report)
        encoder.push(levels.limited(samples) if levels else samples)
        if output.subtitles:
            in_file = replace(place, start=place.start - part.start)
            cues.extend(cues_of(_written_words(phrase, report.words, in_file)))

    with writing(output.path, output.format, output.sample_rate, output.bit_rate, tags) as encoder:
        for place in part.places:
            await in_thread(partial(write_phrase, place, place.start - position))
            position = place.end
            on_phrase()
        await in_thread(partial(_push_silence, encoder, part.end - position))
    if output.subtitles:
        write_text(output.subtitles, subtitles(cues, output.subtitles.suffix[1:].lower()))


def _push_silence(encoder: Encoder, length: int) -> None:
    """A second at a time, as a dub may have minutes of it."""
    for start in range(0, length, SAMPLE_RATE):
        encoder.push(silence(min(SAMPLE_RATE, length - start)))


@dataclass
class _Recorded:
    """A take was trimmed when it was spoken, so its `trimmer` has nothing to do."""

    index: int
    segment: Segment
    whole: Samples
    word_times: Sequence[tuple[float, float]]
    trimmer: Trimmer = field(default_factory=Trimmer)


def _played(
    phrase: Phrase,
    info: TakeInfo,
    samples: Samples,
    place: Place,
    output: Output,
    loudness: float,
    report: SpeechReport,
) -> Samples:
    """With the level, tempo and word times that speech gets. Times that it lacks are estimated."""
    segment = phrase.as_recorded
    times = info.word_times if len(info.word_times) == len(segment.text.split()) else []
    take = _Recorded(place.index, segment, samples, times)
    words = WordTracker(WholeText(phrase.script).written, report) if output.subtitles else None
    options = Options(speed=place.speed, loudness=loudness)
    timeline = Timeline(options, Playhead(has_listener=False), report, words)
    timeline.begin_segment(take)
    chunks = [*timeline.add(take, samples), *timeline.end_segment(take, is_final=True)]
    return np.concatenate([chunk.samples for chunk in chunks])


def _written_words(phrase: Phrase, timed: list[WordTime], place: Place) -> list[TimedText]:
    start, end = place.start / SAMPLE_RATE, place.end / SAMPLE_RATE
    timed = timed or [WordTime(phrase.written, 0, 0, (0, 0))]
    # The sentence also has the punctuation that markup parted from its words.
    whole = phrase.written.split()
    shown = whole if len(whole) == len(timed) else [word.caption or word.text for word in timed]
    words = [
        TimedText(text, start + word.start, start + word.end)
        for text, word in zip(shown, timed, strict=True)
    ]
    words[0] = replace(words[0], start=start)
    words[-1] = replace(words[-1], end=end)
    return words
