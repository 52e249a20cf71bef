"""What Whisper is asked, and what it heard."""

from __future__ import annotations

from dataclasses import dataclass, field

from vaak.core import Samples, TimedText

RATE = 16_000


@dataclass(frozen=True)
class WindowRequest:
    """One window of at most 30 seconds, which begins `offset` seconds into the recording."""

    samples: Samples
    offset: float = 0.0
    language: str | None = None
    translate: bool = False
    prompt: str | None = None
    temperature: float = 0.0
    words: bool = False
    only_language: bool = False


@dataclass(frozen=True)
class TranscriptSegment(TimedText):
    """A segment of Whisper's. The statistics are those of the pass that began at `offset`."""

    words: tuple[TimedText, ...] = ()
    tokens: tuple[int, ...] = ()
    offset: float = 0.0
    avg_logprob: float = 0.0
    no_speech_prob: float = 0.0


@dataclass(frozen=True)
class WindowResult:
    """One pass. Unless it is `complete`, Whisper left off after `passages`, perhaps in `broken`."""

    language: str
    passages: list[TranscriptSegment] = field(default_factory=list)
    complete: bool = True
    broken: TranscriptSegment | None = None


@dataclass
class Transcript:
    language: str | None = None
    duration: float = 0.0
    segments: list[TranscriptSegment] = field(default_factory=list)

    @property
    def timed_words(self) -> list[dict[str, object]]:
        words = (word for segment in self.segments for word in segment.words)
        return [{"word": word.text, "start": word.start, "end": word.end} for word in words]

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)
