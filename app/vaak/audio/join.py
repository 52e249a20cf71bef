"""Trims each segment's silence, and joins segments with a pause that costs no speech."""

import numpy as np

from vaak.audio.activity import FRAME, LONGEST_ONSET, ActivityDetector
from vaak.core import SAMPLE_RATE, Samples, silence

CROSSFADE = SAMPLE_RATE * 50 // 1000
EDGE_FADE = SAMPLE_RATE * 5 // 1000
# This much of a quiet stretch leaves at once, so that a gap between words never stalls playback.
PASSED_QUIET = SAMPLE_RATE * 100 // 1000


def ramp(length: int) -> Samples:
    return np.arange(length, dtype=np.float32) / np.float32(max(length, 1))


class Trimmer:
    """One segment, less its silence at both ends.

    Nothing leaves until there is sound. A crossfade's length of quiet stays on either side, which
    keeps soft onsets and decays whole. Only the outermost 5 ms are faded; the rest is untouched.
    """

    def __init__(self) -> None:
        self.heard = False
        self.lead = 0
        self.quiet = 0
        self._activity = ActivityDetector()
        self._held = silence(0)
        self._faded = 0

    def push(self, samples: Samples) -> Samples:
        activity = self._activity
        activity.push(samples)
        self.quiet = activity.length - activity.end
        held = np.concatenate([self._held, samples])
        if activity.onset is None:
            self._held = held[-(CROSSFADE + LONGEST_ONSET + FRAME) :]
            return silence(0)
        if not self.heard:
            self.heard = True
            self.lead = min(activity.onset, CROSSFADE)
            held = held[-(self.lead + activity.length - activity.onset) :]
        keep = EDGE_FADE + max(0, self.quiet - PASSED_QUIET)
        ready = max(0, len(held) - keep)
        self._held = held[ready:]
        return self._fade_in(held[:ready])

    def flush(self) -> Samples:
        """The end of the segment. Afterwards `quiet` is the length of its quiet tail."""
        if not self.heard:
            return silence(0)
        surplus = max(0, self.quiet - PASSED_QUIET - CROSSFADE)
        self.quiet -= surplus
        rest = self._fade_in(self._held[: len(self._held) - surplus].copy())
        fading = min(EDGE_FADE, len(rest))
        rest[len(rest) - fading :] *= ramp(fading)[::-1]
        return rest

    def _fade_in(self, samples: Samples) -> Samples:
        if fading := min(EDGE_FADE - self._faded, len(samples)):
            samples[:fading] *= ramp(EDGE_FADE)[self._faded : self._faded + fading]
            self._faded += fading
        return samples


class Joiner:
    """Bridges trimmed segments: one's quiet tail fades out as the next one's quiet lead fades in.

    Where the pause asks for more quiet than the segments bring, silence goes between the fades.
    """

    def __init__(self) -> None:
        self._tail = silence(0)
        self._quiet_given: int | None = None

    def begin(self, first: Samples, lead: int, pause: float) -> Samples:
        """A segment's `first` samples, of which `lead` are quiet, with the bridge before them."""
        if self._quiet_given is None:
            return first
        lead = min(lead, len(first))
        bridge = silence(max(CROSSFADE, round(pause * SAMPLE_RATE) - self._quiet_given))
        bridge[: len(self._tail)] += self._tail * ramp(len(self._tail))[::-1]
        bridge[len(bridge) - lead :] += first[:lead] * ramp(lead)
        return np.concatenate([bridge, first[lead:]])

    def end(self, rest: Samples, quiet: int) -> Samples:
        """A segment's `rest`, less the quiet that is kept for the crossfade."""
        kept = min(CROSSFADE, quiet, len(rest))
        self._tail, self._quiet_given = rest[len(rest) - kept :], quiet - kept
        return rest[: len(rest) - kept]

    def flush(self) -> Samples:
        return self._tail
