"""The files that a narration is to make."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from vaak.audio.encode import format_of
from vaak.audio.subtitles import SUBTITLE_FORMATS
from vaak.errors import BadInput

USUAL_LOUDNESS = -23.0


@dataclass(frozen=True)
class Output:
    """With `split`, the audio and the subtitles are a numbered file for each chapter."""

    path: Path
    format: str | None = None
    sample_rate: int | None = None
    bit_rate: int | None = None
    loudness: float = USUAL_LOUDNESS
    subtitles: Path | None = None
    split: bool = False
    chapter_gap: float = 2.5
    report: Path | None = None

    @property
    def named(self) -> list[Path]:
        return [*filter(None, (self.path, self.subtitles, self.report))]

    def __post_init__(self) -> None:
        if self.subtitles and self.subtitles.suffix[1:].lower() not in SUBTITLE_FORMATS:
            raise BadInput("subtitles: the name must end in .srt or .vtt.", param="subtitles")
        if not -40 <= self.loudness <= -10:
            raise BadInput("loudness: give -40 to -10 LUFS.", param="loudness")
        if not 0 <= self.chapter_gap <= 30:
            raise BadInput("chapter_gap: give 0 to 30 seconds.", param="chapter_gap")
        audio_format = format_of(self.path, self.format)
        audio_format.at_bit_rate(self.bit_rate, self.sample_rate).rate(self.sample_rate)
