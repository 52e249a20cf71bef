"""Keeps peaks under full scale, by turning the gain down around each and never by cutting it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vaak.core import SAMPLE_RATE, Samples, Stage, silence

# With room for what a resampler or a lossy codec adds.
CEILING = 0.93
# The gain takes this long to fall before a peak, so that is how far the output trails the input.
_REACH = SAMPLE_RATE * 4 // 1000


class Limiter(Stage[Samples, Samples]):
    """Samples that are not near a peak pass untouched. After a flush it starts afresh."""

    def __init__(self) -> None:
        self._held = silence(_REACH)

    def push(self, samples: Samples) -> Samples:
        signal: Samples = np.concatenate([self._held, samples])
        self._held = signal[-2 * _REACH :]
        ready = signal[_REACH:-_REACH]
        if not len(ready) or np.abs(signal).max() <= CEILING:
            return ready.copy()
        allowed = CEILING / np.maximum(np.abs(signal), CEILING)
        # The mean of the lowest gains nearby is smooth, and nowhere above what is allowed.
        lowest = sliding_window_view(allowed, _REACH + 1).min(axis=1)
        gain: Samples = sliding_window_view(lowest, _REACH + 1).mean(axis=1)
        return ready * gain

    def flush(self) -> Samples:
        rest = self.push(silence(_REACH))
        self._held = silence(_REACH)
        return rest
