"""Loudness and true peak, as EBU R128 defines them."""

from __future__ import annotations

import math

import numpy as np

from vaak.audio.filters import Chain
from vaak.core import SAMPLE_RATE, Samples, silence

SILENT_LUFS = -70.0
# The limit is -1 dB. The rest is for lossy codecs, which overshoot.
CEILING_DB = -2.5


def decibels(amplitude: float) -> float:
    return 20 * math.log10(max(amplitude, 1e-10))


class Meter:
    def __init__(self, rate: int) -> None:
        self._rate, self._chain = rate, Chain(rate, "ebur128=metadata=1:peak=true")
        self.lufs, self.true_peak_db = SILENT_LUFS, decibels(0)

    def push(self, samples: Samples) -> None:
        for frame in self._chain.frames(samples):
            if "lavfi.r128.I" in (readings := frame.metadata):
                self.lufs = float(readings["lavfi.r128.I"])
                self.true_peak_db = decibels(float(readings["lavfi.r128.true_peak"]))

    def flush(self) -> None:
        """It reads in blocks of 100 ms, and gives no loudness before the fourth."""
        self.push(silence(max(self._rate // 5, self._rate // 2 - self._chain.pushed)))


def level(samples: Samples, lufs: float) -> Samples:
    """At this loudness. Peaks that would then pass the ceiling are limited."""
    meter = Meter(SAMPLE_RATE)
    meter.push(samples)
    meter.flush()
    if meter.lufs <= SILENT_LUFS:
        return samples
    gain = lufs - meter.lufs
    samples = samples * np.float32(10 ** (gain / 20))
    if meter.true_peak_db + gain <= CEILING_DB:
        return samples
    # At four times the rate, the limiter sees the peaks between samples.
    limiter = f"alimiter=limit={10 ** (CEILING_DB / 20)}:level=0:latency=1"
    chain = Chain(SAMPLE_RATE, f"aresample={4 * SAMPLE_RATE}", limiter, f"aresample={SAMPLE_RATE}")
    return np.append(chain.run(samples), chain.run(None))
