"""What comes of speaking: the samples, and the account of how they were made."""

from __future__ import annotations

import base64
import io
import os
from dataclasses import dataclass, field
from pathlib import Path

from vaak.audio.encode import Encoder, find_format, writing
from vaak.core import Samples


@dataclass(frozen=True)
class SegmentTiming:
    """Seconds from the start of the audio. `end` is where the next segment starts."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class SpeechWarning:
    """`code` is loop, silence, empty, budget or damaged; `action` is retried or kept."""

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
    stages: dict[str, float] = field(
        default_factory=lambda: dict.fromkeys(("voice", "text", "engine", "decode", "audio"), 0.0)
    )


@dataclass
class Account:
    """Fills in while a stream runs."""

    segments: list[SegmentTiming] = field(default_factory=list)
    warnings: list[SpeechWarning] = field(default_factory=list)
    stats: Stats = field(default_factory=Stats)


@dataclass(frozen=True, eq=False)
class Speech:
    samples: Samples = field(repr=False)
    sample_rate: int
    segments: list[SegmentTiming]
    warnings: list[SpeechWarning]
    stats: Stats

    @property
    def duration(self) -> float:
        return len(self.samples) / self.sample_rate

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        sample_rate: int | None = None,
    ) -> None:
        """The format follows the file's extension, unless one is named."""
        with writing(Path(path), format, sample_rate) as encoder:
            encoder.push(self.samples)

    def encode(self, format: str = "wav", sample_rate: int | None = None) -> bytes:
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
