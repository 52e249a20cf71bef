"""Checks rendered audio for the faults that a listener would notice."""

from __future__ import annotations

from array import array
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from vaak.audio.filters import Chain
from vaak.audio.loudness import PEAK_REACH, Meter, decibels, true_peaks
from vaak.audio.pcm import silence
from vaak.audio.read import chapter_starts, decode
from vaak.core import Samples
from vaak.errors import BadInput

WINDOW_SECONDS = 0.02
HIGHEST_PEAK_DB = -1.0
LOUDNESS_LUFS = (-30.0, -12.0)
# These three are in decibels against the speech, so that they hold at any volume.
MOST_HISS, MOST_SHARPNESS, MOST_TAIL = -40.0, -14.0, -10.0
# Over the usual gap between a book's chapters, which a WAV file cannot mark.
LONGEST_SILENCE_SECONDS = 3.0
# Shops ask for quiet at the end of a file, and a book may have a long gap at a chapter's mark.
LONGEST_ENDING_SECONDS, LONGEST_CHAPTER_GAP_SECONDS = 5.0, 31.0
_TREBLE_HZ = 5000


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    unit: str
    limit: str
    passed: bool


class _Windows:
    """The mean square of every 20 ms: 50 numbers a second, whatever the file."""

    def __init__(self, rate: int) -> None:
        self._size, self._held = round(rate * WINDOW_SECONDS), silence(0)
        self.powers = array("f")

    def push(self, samples: Samples) -> None:
        samples = np.append(self._held, samples)
        whole = len(samples) // self._size * self._size
        self.powers.extend(np.square(samples[:whole]).reshape(-1, self._size).mean(axis=1))
        self._held = samples[whole:]


class _Measures:
    def __init__(self, rate: int) -> None:
        self.meter, self.full, self.treble = Meter(rate), _Windows(rate), _Windows(rate)
        high_pass = f"highpass=f={min(_TREBLE_HZ, rate * 0.4)}"
        self._high_pass = Chain(rate, high_pass, high_pass)
        self._last = silence(0)
        self._before = silence(2 * PEAK_REACH)
        self.clipped, self.true_peak = 0, 0.0

    def push(self, samples: Samples) -> None:
        self.meter.push(samples)
        self.full.push(samples)
        self.treble.push(self._high_pass.run(samples))
        # Three in a row at full scale; or dead level, if it was clipped and then turned down.
        joined = np.append(self._last, samples)
        top, level = np.abs(joined) >= 0.999, (np.diff(joined) == 0) & (np.abs(joined[1:]) > 0.2)
        self.clipped += int(((top[2:] & top[1:-1] & top[:-2]) | (level[1:] & level[:-1])).sum())
        self._last = joined[-2:]
        wave = np.append(self._before, samples)
        self._before = wave[-2 * PEAK_REACH :]
        if len(samples):
            self.true_peak = max(self.true_peak, float(true_peaks(wave).max()))


def _longest_silence(sounding: NDArray[np.intp], windows: int, chapters: list[float]) -> float:
    """In seconds, of those that are not meant. `sounding` are the windows that have sound."""
    edges = np.concatenate([[-1], sounding, [windows]]) * WINDOW_SECONDS
    silences = np.diff(edges) - WINDOW_SECONDS
    meant = np.zeros(len(silences))
    meant[-1] = LONGEST_ENDING_SECONDS
    for start in filter(None, chapters):
        meant[np.searchsorted(edges[1:-1], start)] = LONGEST_CHAPTER_GAP_SECONDS
    return float(silences[silences > meant].max(initial=0))


def review(file: IO[bytes], name: str) -> list[Check]:
    measures = None
    for block, rate in decode(file, None, name):
        measures = measures or _Measures(rate)
        measures.push(block)
    if measures is None or not measures.treble.powers:
        raise BadInput(f"{name} has no audio in it.")
    measures.meter.flush()
    full, treble = np.array(measures.full.powers), np.array(measures.treble.powers)
    speaking = full >= full.mean() / 10
    speech = float(full[speaking].mean())
    # The median, so that it is the tone of the voice that counts and not how many s's it says.
    brightness = float(np.median(treble[speaking] / np.maximum(full[speaking], 1e-20)))
    # Digital silence, as between phrases, says nothing of the noise under the speech.
    floor = float(np.percentile(treble[full > 1e-9], 5)) if full.max() > 1e-9 else 0.0

    def against_speech(power: float) -> float:
        return decibels((power / speech) ** 0.5) if speech else decibels(0)

    sounding = np.flatnonzero(full > max(speech / 3000, 1e-7))
    gap = _longest_silence(sounding, len(full), chapter_starts(file))
    # Codecs pad the end with silence, which would hide a cut. A real ending decays into its own.
    last = sounding[-1] if len(sounding) else 0
    tail = full[max(0, last - 2) : last + 1].mean() if len(full) - last <= 5 else 0
    lufs, (low, high) = measures.meter.lufs, LOUDNESS_LUFS

    def at_most(name: str, value: float, unit: str, limit: float) -> Check:
        return Check(name, round(float(value), 1), unit, f"≤ {limit:g}", bool(value <= limit))

    return [
        at_most("true_peak", decibels(measures.true_peak), "dBTP", HIGHEST_PEAK_DB),
        at_most("clipping", measures.clipped, "samples", 2),
        Check("loudness", round(lufs, 1), "LUFS", f"{low:g} to {high:g}", low <= lufs <= high),
        at_most("hiss", against_speech(floor), "dB", MOST_HISS),
        at_most("sharpness", decibels(brightness**0.5), "dB", MOST_SHARPNESS),
        at_most("long_silence", gap, "s", LONGEST_SILENCE_SECONDS),
        at_most("cut_off_tail", against_speech(float(tail)), "dB", MOST_TAIL),
    ]
