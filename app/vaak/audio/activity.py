"""Where the sound in a stream begins and ends, judged by the level of short frames.

Single samples would not do: noise that is far below the threshold still crosses it at its peaks.
"""

import math
import statistics
from collections import deque

import numpy as np

from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples

QUIET = 0.003  # RMS, about -50 dBFS.
FRAME = SAMPLE_RATE * 20 // 1000

# A soft onset, such as an "h" or "f", may stay under QUIET for this many frames.
_ONSET_FRAMES = 8
LONGEST_ONSET = _ONSET_FRAMES * FRAME
# It is told from room tone by standing this far above the frames before it.
_ABOVE_ROOM_TONE = 1.4
_INAUDIBLE = 0.0005
# Noise may swell past QUIET, but slowly. Speech is above this, or doubles the level before it.
_SURELY_SPEECH, _SUDDEN = 0.01, 2.0


class ActivityDetector:
    """Positions count samples from the start. Only `end` and `length` change once they are set."""

    def __init__(self) -> None:
        self.onset: int | None = None
        self.end = 0
        self.length = 0
        self._unfinished_frame = silence(0)
        self._levels_before_onset: deque[float] = deque(maxlen=2 * _ONSET_FRAMES)

    def push(self, samples: Samples) -> None:
        start = self.length - len(self._unfinished_frame)
        self.length += len(samples)
        # An unfinished frame is judged as if silence followed, so a loud one need not wait.
        padding = silence(-self.length % FRAME)
        frames = np.concatenate([self._unfinished_frame, samples, padding]).reshape(-1, FRAME)
        self._unfinished_frame = frames[-1, : -len(padding)].copy() if len(padding) else silence(0)

        # Every chunk comes through here, and on so few frames each call to numpy shows.
        energies = np.einsum("fs,fs->f", frames, frames).tolist()
        levels = [math.sqrt(energy / FRAME) for energy in energies]
        loud = [index for index, level in enumerate(levels) if level > QUIET]
        for index, level in enumerate(levels) if self.onset is None else ():
            if self._begins_speech(level):
                self.onset = start + index * FRAME + self._onset_from(frames[index])
                break
            if index < len(frames) - bool(len(padding)):
                self._levels_before_onset.append(level)
        if loud and self.onset is not None:
            self.end = start + (loud[-1] + 1) * FRAME - _first_peak(frames[loud[-1], ::-1])

    def _begins_speech(self, level: float) -> bool:
        if not QUIET < level < _SURELY_SPEECH:
            return level > QUIET
        recent = list(self._levels_before_onset)[-_ONSET_FRAMES:]
        return not recent or level > _SUDDEN * statistics.median(recent)

    def _onset_from(self, first_loud_frame: Samples) -> int:
        """Samples from the start of that frame. Negative if a soft onset leads up to it."""
        levels = list(self._levels_before_onset)
        earlier, recent = levels[:-_ONSET_FRAMES], levels[-_ONSET_FRAMES:]
        room_tone = float(np.median(earlier)) if earlier else 0.0
        threshold = max(_INAUDIBLE, _ABOVE_ROOM_TONE * room_tone)
        for index, level in enumerate(recent):
            if level > threshold:
                return (index - len(recent)) * FRAME
        return _first_peak(first_loud_frame)


def _first_peak(loud_frame: Samples) -> int:
    return int((np.abs(loud_frame) >= QUIET).argmax())
