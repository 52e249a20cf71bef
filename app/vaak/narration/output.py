"""The files that a narration is to make."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from vaak.audio.encode import format_of
from vaak.audio.presets import Preset, find_preset
from vaak.audio.subtitles import SUBTITLE_FORMATS
from vaak.errors import BadInput

USUAL_LOUDNESS = -23.0


@dataclass(frozen=True)
class Output:
    """With `split`, the audio and the subtitles are a numbered file for each chapter.

    A `preset` sets the format and the rates, and chooses the loudness of each file.
    """

    path: Path
    format: str | None = None
    sample_rate: int | None = None
    bit_rate: int | None = None
    loudness: float | None = None
    subtitles: Path | None = None
    split: bool = False
    chapter_gap: float = 2.5
    report: Path | None = None
    preset: str | None = None

    @property
    def named(self) -> list[Path]:
        return [*filter(None, (self.path, self.subtitles, self.report))]

    @property
    def limits(self) -> Preset | None:
        return None if self.preset is None else find_preset(self.preset)

    def __post_init__(self) -> None:
        if limits := self.limits:
            self._follow(limits)
        if self.subtitles and self.subtitles.suffix[1:].lower() not in SUBTITLE_FORMATS:
            raise BadInput("subtitles: the name must end in .srt or .vtt.", param="subtitles")
        if self.loudness is not None and not -40 <= self.loudness <= -10:
            raise BadInput("loudness: give -40 to -10 LUFS.", param="loudness")
        if not 0 <= self.chapter_gap <= 30:
            raise BadInput("chapter_gap: give 0 to 30 seconds.", param="chapter_gap")
        audio_format = format_of(self.path, self.format)
        audio_format.at_bit_rate(self.bit_rate, self.sample_rate).rate(self.sample_rate)

    def _follow(self, preset: Preset) -> None:
        if format_of(self.path).name != preset.format:
            message = f"preset: {preset.name} needs a file whose name ends in .{preset.format}."
            raise BadInput(message, param="preset")
        settled = {
            "format": preset.format,
            "sample_rate": preset.sample_rate,
            "bit_rate": preset.bit_rate,
            "loudness": None,
        }
        for name, value in settled.items():
            if getattr(self, name) not in (None, value):
                raise BadInput(f"{name}: the preset sets it, so leave it out.", param=name)
            object.__setattr__(self, name, value)
