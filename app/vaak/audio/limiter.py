"""Keeps true peaks under a ceiling, by turning the gain down around each and never by cutting."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vaak.audio.loudness import PEAK_REACH, true_peaks
from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples, Stage

# With room for what a resampler or a lossy codec adds.
CEILING = 0.93
# The gain takes this long to fall before a peak.
_FALL = SAMPLE_RATE * 4 // 1000
_TRAIL = _FALL + PEAK_REACH
# The wave between two samples of speech is never this many times as high as they are.
_MOST_OVERSHOOT = 1.6


class Limiter(Stage[Samples, Samples]):
    """Samples that are not near a peak pass untouched. After a flush it starts afresh."""

    def __init__(self, ceiling: float = CEILING) -> None:
        self._ceiling = ceiling
        self._held = silence(_TRAIL)

    def push(self, samples: Samples) -> Samples:
        signal: Samples = np.concatenate([self._held, samples])
        self._held = signal[-2 * _TRAIL :]
        ready = signal[_TRAIL:-_TRAIL]
        if not len(ready) or np.abs(signal).max() * _MOST_OVERSHOOT <= self._ceiling:
            return ready.copy()
        allowed = self._ceiling / np.maximum(true_peaks(signal), self._ceiling)
        if allowed.min() == 1:
            return ready.copy()
        # The mean of the lowest gains nearby is smooth, and nowhere above what is allowed.
        lowest = sliding_window_view(allowed, _FALL + 1).min(axis=1)
        gain: Samples = sliding_window_view(lowest, _FALL + 1).mean(axis=1)
        return ready * gain

    def flush(self) -> Samples:
        rest = self.push(silence(_TRAIL))
        self._held = silence(_TRAIL)
        return rest
