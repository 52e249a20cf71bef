"""The limits that a shop sets for a book's files, and a file's figures against them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from vaak.audio.loudness import decibels
from vaak.errors import BadInput

# Samples under this height are quiet.
_QUIET = 10 ** (-50 / 20)
_MP3_FRAME = 1152  # In samples.


@dataclass(frozen=True)
class Figures:
    """Of a file as it decodes. Times are in seconds. `bit_rate` is None if it is not constant."""

    duration: float
    sample_rate: int
    bit_rate: int | None
    rms_db: float
    peak_db: float
    quiet_before: float
    quiet_after: float


@dataclass(frozen=True)
class Preset:
    """A pair is the least and the most."""

    name: str
    format: str
    sample_rate: int
    bit_rate: int
    rms_db: tuple[float, float]
    peak_db: float
    quiet_before: tuple[float, float]
    quiet_after: tuple[float, float]

    def faults_of(self, figures: Figures) -> list[str]:
        """A clause for each limit that is not kept."""
        ranges = (
            ("its RMS", figures.rms_db, self.rms_db, "dB"),
            ("the quiet before it", figures.quiet_before, self.quiet_before, "s"),
            ("the quiet after it", figures.quiet_after, self.quiet_after, "s"),
        )
        faults = [
            f"{what} is {value:g} {unit}, and should be {least:g} to {most:g}"
            for what, value, (least, most), unit in ranges
            if not least <= value <= most
        ]
        if figures.peak_db >= self.peak_db:
            faults.append(f"its peak is {figures.peak_db:g} dB, and not under {self.peak_db:g}")
        if (figures.sample_rate, figures.bit_rate) != (self.sample_rate, self.bit_rate):
            faults.append(f"it is not {self.sample_rate} Hz at a constant {self.bit_rate} b/s")
        return faults


PRESETS = {"acx": Preset("acx", "mp3", 44_100, 192_000, (-23, -18), -3, (0.5, 1), (1, 5))}


def find_preset(name: str) -> Preset:
    if (found := PRESETS.get(name.lower())) is None:
        raise BadInput(f"preset: {name!r} is not known. Use {', '.join(PRESETS)}.", param="preset")
    return found


def figures_of(path: Path) -> Figures:
    """For a mono mp3 that Vaak has written, of any length."""
    length, energy, peak = 0, 0.0, 0.0
    first_sound: int | None = None
    last_sound = 0
    kilobit_rates = set()
    with av.open(str(path)) as container:
        stream = container.streams.audio[0]
        rate = stream.sample_rate
        for packet in container.demux(stream):
            if packet.size:
                # A frame may have one byte of padding, which is less than this rounds away.
                kilobit_rates.add(8 * round(packet.size * rate / _MP3_FRAME / 1000))
            for frame in packet.decode():
                assert isinstance(frame, av.AudioFrame)
                heights = np.abs(frame.to_ndarray()[0])
                energy += float(np.square(heights).sum())
                peak = max(peak, float(heights.max()))
                if len(sounding := np.flatnonzero(heights > _QUIET)):
                    first_sound = length + int(sounding[0]) if first_sound is None else first_sound
                    last_sound = length + int(sounding[-1])
                length += len(heights)
    return Figures(
        duration=round(length / rate, 2),
        sample_rate=rate,
        bit_rate=1000 * kilobit_rates.pop() if len(kilobit_rates) == 1 else None,
        rms_db=round(decibels(math.sqrt(energy / length)), 2),
        peak_db=round(decibels(peak), 2),
        quiet_before=round((length if first_sound is None else first_sound) / rate, 2),
        quiet_after=round((length - last_sound) / rate, 2),
    )
