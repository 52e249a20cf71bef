"""What Whisper is asked, and what it heard."""

from __future__ import annotations

from dataclasses import dataclass, field

from vaak.core import Samples

RATE = 16_000


@dataclass(frozen=True)
class Question:
    """One window of at most 30 seconds, which begins `offset` seconds into the recording."""

    samples: Samples
    offset: float = 0.0
    language: str | None = None
    translate: bool = False
    prompt: str | None = None
    temperature: float = 0.0
    words: bool = False


@dataclass(frozen=True)
class Span:
    text: str
    start: float
    end: float


@dataclass
class Transcript:
    language: str | None = None
    duration: float = 0.0
    segments: list[Span] = field(default_factory=list)
    words: list[Span] = field(default_factory=list)

    @property
    def timed_words(self) -> list[dict[str, object]]:
        return [{"word": word.text, "start": word.start, "end": word.end} for word in self.words]

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)
