"""What comes of speaking: the samples, and the report of how they were made."""

from __future__ import annotations

import base64
import io
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vaak.audio.encode import Encoder, find_format, writing
from vaak.core import Samples, WordTime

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
    stats: Stats = field(default_factory=Stats)
    words: list[WordTime] = field(default_factory=list)
    # A guess for the segment that is being made, in case it is cut short before it is timed.
    unfinished_words: list[WordTime] = field(default_factory=list)

    def warn_once(self, code: str, action: str, message: str) -> None:
        """For what is wrong with the request, and not with one segment. It holds no user text."""
        if not any(each.message == message for each in self.warnings):
            log.warning("%s", message)
            self.warnings.append(SpeechWarning(code, len(self.segments), action, message))


@dataclass(frozen=True, eq=False)
class Speech:
    """Finished speech: mono float32 `samples`, and how they were made.

    `segments` have the spoken text with its times, and `warnings` any fault of generation.
    `words` has the time of each word, if `word_timestamps` was asked for. In a notebook,
    a `Speech` shows as a player.
    """

    samples: Samples = field(repr=False)
    sample_rate: int
    segments: list[SegmentTiming]
    warnings: list[SpeechWarning]
    stats: Stats
    words: list[WordTime] = field(default_factory=list, repr=False)

    @property
    def duration(self) -> float:
        """In seconds."""
        return len(self.samples) / self.sample_rate

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        sample_rate: int | None = None,
    ) -> None:
        """Writes an audio file. A file that was there is replaced only once the new one is whole.

        Args:
            path: Where to write it.
            format: As for `encode`. By default it follows the file's extension.
            sample_rate: As for `encode`.

        Raises:
            BadInput: The format or rate is not known, or the path cannot be written.
        """
        with writing(Path(path), format, sample_rate) as encoder:
            encoder.push(self.samples)

    def encode(self, format: str = "wav", sample_rate: int | None = None) -> bytes:
        """The bytes of an audio file.

        Args:
            format: mp3, opus, aac, flac, wav, pcm, f32, mulaw or alaw.
            sample_rate: 8000 to 48000. By default 24000, or 8000 for mulaw and alaw.

        Raises:
            BadInput: The format is not known, or does not take the rate.
        """
        file = io.BytesIO()
        encoder = Encoder(find_format(format, "format"), sample_rate, file)
        encoder.push(self.samples)
        encoder.flush()
        return file.getvalue()

    def _repr_html_(self) -> str:
        audio = base64.b64encode(self.encode("mp3")).decode()
        return f'<audio controls src="data:audio/mpeg;base64,{audio}"></audio>'


def faults_in(speech: Speech) -> list[str]:
    """The warnings that may have cost words. A retried take or a mended frame did not."""
    kept = (each for each in speech.warnings if each.action == "kept")
    return [each.message for each in kept if each.code != "damaged"]
