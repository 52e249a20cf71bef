"""Lays trimmed segments end to end: levels and joins them, sets the tempo, and times them."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

import numpy as np

from vaak.audio.filters import tempo
from vaak.audio.join import CROSSFADE, Joiner, SegmentEnd, SegmentStart, Trimmer
from vaak.audio.leveller import Leveller
from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Chunk, Samples
from vaak.options import Options
from vaak.scheduling import Playhead
from vaak.synthesis.report import SegmentTiming, SpeechReport
from vaak.synthesis.word_tracker import WordTracker
from vaak.text.segment import Segment

# An engine may give a whole sentence at once. In slices, its start is encoded and sent sooner.
LONGEST_CHUNK = SAMPLE_RATE // 2
# For text with nothing to say. Clients take an empty reply for an error.
SHORT_SILENCE = SAMPLE_RATE // 4


class NumberedSegment(Protocol):
    index: int
    segment: Segment


class SpokenTake(Protocol):
    """From an engine or from the disk. Its `segment` may be only a part of the one under way."""

    segment: Segment
    trimmer: Trimmer

    @property
    def word_times(self) -> Sequence[tuple[float, float]]: ...

    @property
    def whole(self) -> Samples | None:
        """All of its samples, if they are known before the first is played."""


class Timeline:
    """`words` is there if the caller asked for word times."""

    def __init__(
        self, options: Options, playhead: Playhead, report: SpeechReport, words: WordTracker | None
    ) -> None:
        self._leveller = Leveller(options.loudness)
        self._joiner = Joiner()
        self._asked_speed = self._speed = options.speed
        self._tempo = tempo(options.speed)
        self._playhead = playhead
        self._report = report
        self._words = words
        self._words_given = 0
        # In samples: all that has left, where this take starts, and what has been joined of it.
        self._length = self._take_start = self._joined = 0
        self._index, self._text, self._segment_start = 0, "", 0
        self._has_sound = False

    def begin_segment(self, job: NumberedSegment) -> None:
        self._index, self._text, self._segment_start = job.index, job.segment.text, self._length
        self._speed = job.segment.delivery.pace(self._asked_speed)
        self._begin_take()

    def _begin_take(self) -> None:
        self._has_sound, self._take_start, self._joined = False, self._length, 0
        self._tempo = tempo(self._speed)

    def add(self, take: SpokenTake, samples: Samples) -> Iterator[Chunk]:
        with self._report.stats.timing("audio"):
            if not self._has_sound:
                voice, volume = take.segment.delivery.voice, take.segment.delivery.volume
                self._leveller.begin_segment(
                    (voice.model, voice.id), voice.loudness, take.whole, volume
                )
            levelled = self._leveller.push(samples)
        if self._has_sound:
            joined = self._joiner.push(levelled)
        else:
            self._has_sound, pause = True, take.segment.pause
            if take.segment.follows_break:
                yield from self._rest(pause)
                pause = 0
            joined = self._joiner.push(SegmentStart(levelled, take.trimmer.lead, pause))
            if self._words:
                lead = (self._joined + len(joined) - len(levelled)) / self._speed
                sound_starts = (self._take_start + lead) / SAMPLE_RATE
                self._words.begin_take(take.segment, sound_starts, self._speed)
        if self._words:
            self._words.add(samples, take.word_times, take.trimmer)
        yield from self._chunks(joined)

    def end_take(self, take: SpokenTake, is_broken: bool) -> list[Chunk]:
        """Fades out a take that is not its segment's last."""
        if is_broken and self._words:
            self._words.abandon_take()
        chunks = list(self._chunks(self._joiner.push(self._end_of(take)), ends="take"))
        self._begin_take()
        return chunks

    def end_segment(self, take: SpokenTake, is_final: bool) -> list[Chunk]:
        return self._end(self._end_of(take), is_final)

    def _end_of(self, take: SpokenTake) -> SegmentEnd:
        samples = self._leveller.end_segment(take.trimmer.flush())
        return SegmentEnd(samples, take.trimmer.quiet)

    def closing_break(self, index: int, seconds: float) -> Iterator[Chunk]:
        """The segment with no words that a break at the end of the text makes."""
        self._index, self._text, self._segment_start = index, "", self._length
        chunks = list(self._rest(seconds))
        yield from chunks + self._end(SegmentEnd(silence(CROSSFADE), 0), is_final=True)

    def _rest(self, seconds: float) -> Iterator[Chunk]:
        """A break lasts as long as was asked, at any speed."""
        return self._chunks(self._joiner.rest(seconds * self._speed))

    def _end(self, end: SegmentEnd, is_final: bool) -> list[Chunk]:
        samples = self._joiner.push(end)
        if is_final:
            samples = np.append(samples, self._joiner.flush())
        chunks = list(self._chunks(samples, ends="segment"))
        start, stop = self._segment_start / SAMPLE_RATE, self._length / SAMPLE_RATE
        self._report.segments.append(SegmentTiming(self._text, start, stop))
        return chunks

    def short_silence(self) -> Iterator[Chunk]:
        return self._chunks(silence(SHORT_SILENCE), ends="segment")

    def _chunks(
        self, joined: Samples, ends: Literal["take", "segment"] | None = None
    ) -> Iterator[Chunk]:
        self._joined += len(joined)
        # Slow speech makes more of each sample, and no slice may hold the event loop for long.
        step = int(LONGEST_CHUNK * min(1, self._speed))
        for start in range(0, max(1, len(joined)), step):
            ends_take = ends is not None and start + step >= len(joined)
            is_last = ends_take and ends == "segment"
            with self._report.stats.timing("audio"):
                samples = self._tempo.push(joined[start : start + step])
                if ends_take:
                    samples = np.append(samples, self._tempo.flush())
            if len(samples) or ends_take:
                self._count(len(samples))
            if ends_take and self._words:
                self._words.end_take(self._length / SAMPLE_RATE)
            if len(samples) or is_last:
                words = tuple(self._report.words[self._words_given :])
                self._words_given += len(words)
                yield Chunk(samples, SAMPLE_RATE, self._index, self._text, is_last, words)

    def _count(self, length: int) -> None:
        stats = self._report.stats
        if stats.time_to_first_audio is None:
            stats.time_to_first_audio = time.monotonic() - self._playhead.created
        late = self._playhead.advance(length / SAMPLE_RATE)
        if late and self._playhead.has_listener:
            stats.late_chunks += 1
        self._length += length
        stats.audio_seconds = self._length / SAMPLE_RATE
