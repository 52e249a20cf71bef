"""The report of how speech was made, which fills in as it goes."""

from __future__ import annotations

import logging
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from vaak.core import LeftOut, Remark, WordTime

if TYPE_CHECKING:
    from vaak.text.reading.choice import Choice

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SegmentTiming:
    """Seconds from the start of the audio. `end` is where the next segment starts."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class SpeechWarning:
    """Something that went wrong, and the `action` taken. docs/text.md lists every `code`."""

    code: str
    segment: int
    action: str
    message: str

    @classmethod
    def of(cls, remark: Remark, segment: int) -> SpeechWarning:
        code, action, cause = remark
        return cls(code, segment, action, f"Segment {segment + 1}: {cause} ({action}).")


@dataclass
class Stats:
    """Times are in seconds. Stages overlap, so they need not add up."""

    prompt_tokens: int = 0
    tokens: int = 0
    audio_seconds: float = 0.0
    time_to_first_audio: float | None = None
    late_chunks: int = 0
    characters: int = 0
    cached_segments: int = 0
    stages: dict[str, float] = field(
        default_factory=lambda: dict.fromkeys(("voice", "text", "engine", "decode", "audio"), 0.0)
    )

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.stages[stage] += time.perf_counter() - started


@dataclass
class SpeechReport:
    """Fills in while a stream runs."""

    segments: list[SegmentTiming] = field(default_factory=list)
    warnings: list[SpeechWarning] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    stats: Stats = field(default_factory=Stats)
    words: list[WordTime] = field(default_factory=list)
    # A guess for the segment that is being made, in case it is cut short before it is timed.
    unfinished_words: list[WordTime] = field(default_factory=list)
    # Why each reading won, if that was asked for.
    choices: list[Choice] | None = None

    def leave_out(self, entry: LeftOut) -> None:
        """For what is found only after the planner has listed later text."""
        place = bisect_left(self.left_out, entry.span, key=lambda each: each.span)
        if self.left_out[place : place + 1] != [entry]:
            self.left_out.insert(place, entry)

    def warn_once(self, code: str, action: str, message: str) -> None:
        """For what is wrong with the request, and not with one segment. It holds no user text."""
        if not any(each.message == message for each in self.warnings):
            log.warning("%s", message)
            self.warnings.append(SpeechWarning(code, len(self.segments), action, message))
