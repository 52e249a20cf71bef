"""Lays trimmed segments end to end: joins them, sets the tempo, and notes when each is heard."""

from __future__ import annotations

import time
from collections.abc import Iterator

import numpy as np

from vaak.audio.filters import tempo
from vaak.audio.join import Joiner, SegmentEnd, SegmentStart
from vaak.core import SAMPLE_RATE, Chunk, Samples, silence
from vaak.synthesis.playhead import Playhead
from vaak.synthesis.speech import SegmentTiming, SpeechReport

# An engine may give a whole sentence at once. In slices, its start is encoded and sent sooner.
LONGEST_CHUNK = SAMPLE_RATE // 2
# For text with nothing to say. Clients take an empty reply for an error.
SHORT_SILENCE = SAMPLE_RATE // 4


class Timeline:
    def __init__(
        self, speed: float, playhead: Playhead, report: SpeechReport, has_live_listener: bool
    ) -> None:
        self._joiner = Joiner()
        self._speed = speed
        self._tempo = tempo(speed)
        self._playhead = playhead
        self._report = report
        self._has_live_listener = has_live_listener
        self._length = 0
        self._index, self._text, self._segment_start = 0, "", 0

    def begin_segment(self, index: int, text: str) -> None:
        self._index, self._text, self._segment_start = index, text, self._length

    def rest(self, seconds: float) -> Iterator[Chunk]:
        """A break lasts as long as was asked, at any speed."""
        return self._chunks(self._joiner.rest(seconds * self._speed))

    def add(self, audio: SegmentStart | Samples) -> Iterator[Chunk]:
        return self._chunks(self._joiner.push(audio))

    def end_segment(self, end: SegmentEnd, is_final: bool) -> list[Chunk]:
        samples = self._joiner.push(end)
        if is_final:
            samples = np.append(samples, self._joiner.flush())
        chunks = list(self._chunks(samples, ends_segment=True))
        start, stop = self._segment_start / SAMPLE_RATE, self._length / SAMPLE_RATE
        self._report.segments.append(SegmentTiming(self._text, start, stop))
        return chunks

    def short_silence(self) -> Iterator[Chunk]:
        return self._chunks(silence(SHORT_SILENCE), ends_segment=True)

    def _chunks(self, joined: Samples, ends_segment: bool = False) -> Iterator[Chunk]:
        for start in range(0, max(1, len(joined)), LONGEST_CHUNK):
            is_last = ends_segment and start + LONGEST_CHUNK >= len(joined)
            with self._report.stats.timing("audio"):
                samples = self._tempo.push(joined[start : start + LONGEST_CHUNK])
                if is_last:
                    samples = np.append(samples, self._tempo.flush())
            if len(samples) or is_last:
                self._count(len(samples))
                yield Chunk(samples, SAMPLE_RATE, self._index, self._text, is_last)

    def _count(self, length: int) -> None:
        stats = self._report.stats
        if stats.time_to_first_audio is None:
            stats.time_to_first_audio = time.monotonic() - self._playhead.created
        late = self._playhead.advance(length / SAMPLE_RATE)
        if late and self._has_live_listener:
            stats.late_chunks += 1
        self._length += length
        stats.audio_seconds = self._length / SAMPLE_RATE
