"""Finished speech, and saving it."""

from __future__ import annotations

import base64
import io
import os
from dataclasses import dataclass, field
from pathlib import Path

from vaak.audio.encode import Encoder, find_format, writing
from vaak.core import LeftOut, Samples, WordTime
from vaak.synthesis.report import SegmentTiming, SpeechWarning, Stats


@dataclass(frozen=True, eq=False)
class Speech:
    """Finished speech: mono float32 `samples`, and how they were made.

    `segments` have the spoken text with its times, and `warnings` any fault of generation.
    `words` has the time of each word, if `word_timestamps` was asked for. `left_out` lists the
    parts of the text that were not spoken. In a notebook, a `Speech` shows as a player.
    """

    samples: Samples = field(repr=False)
    sample_rate: int
    segments: list[SegmentTiming]
    warnings: list[SpeechWarning]
    stats: Stats
    words: list[WordTime] = field(default_factory=list, repr=False)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def duration(self) -> float:
        """In seconds."""
        return len(self.samples) / self.sample_rate

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        sample_rate: int | None = None,
        *,
        bit_rate: int | None = None,
        frame_ms: int | None = None,
    ) -> None:
        """Writes an audio file. A file that was there is replaced only once the new one is whole.

        Args:
            path: Where to write it.
            format: As for `encode`. By default it follows the file's extension.
            sample_rate: As for `encode`.
            bit_rate: As for `encode`.
            frame_ms: As for `encode`.

        Raises:
            BadInput: As for `encode`, or the path cannot be written.
        """
        with writing(Path(path), format, sample_rate, bit_rate, frame_ms=frame_ms) as encoder:
            encoder.push(self.samples)

    def encode(
        self,
        format: str = "wav",
        sample_rate: int | None = None,
        *,
        bit_rate: int | None = None,
        frame_ms: int | None = None,
    ) -> bytes:
        """The bytes of an audio file.

        Args:
            format: mp3, opus, aac, flac, wav, pcm, f32, mulaw or alaw.
            sample_rate: 8000 to 48000. By default 24000, or 8000 for mulaw and alaw.
            bit_rate: In bits a second, for mp3, opus and aac.
            frame_ms: For pcm, f32, mulaw and alaw: silence pads the end to a whole frame this long.

        Raises:
            BadInput: The format is not known, or does not take one of the other values.
        """
        file = io.BytesIO()
        audio_format = find_format(format, "format").at_bit_rate(bit_rate, sample_rate)
        encoder = Encoder(audio_format.in_frames(frame_ms, sample_rate), sample_rate, file)
        encoder.push(self.samples)
        encoder.flush()
        return file.getvalue()

    def _repr_html_(self) -> str:
        audio = base64.b64encode(self.encode("mp3")).decode()
        return f'<audio controls src="data:audio/mpeg;base64,{audio}"></audio>'
