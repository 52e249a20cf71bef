"""Trims each segment's silence, and joins segments with a pause that costs no speech."""

from dataclasses import dataclass

import numpy as np

from vaak.audio.activity import FRAME, LONGEST_ONSET, ActivityDetector
from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples, Stage

CROSSFADE = SAMPLE_RATE * 50 // 1000
EDGE_FADE = SAMPLE_RATE * 5 // 1000
# This much of a quiet stretch leaves at once, so that a gap between words never stalls playback.
PASSED_QUIET = SAMPLE_RATE * 100 // 1000


def ramp(length: int) -> Samples:
    return np.arange(length, dtype=np.float32) / np.float32(max(length, 1))


class Trimmer(Stage[Samples, Samples]):
    """One segment, less its silence at both ends.

    Nothing leaves until there is sound. A crossfade's length of quiet stays on either side, which
    keeps soft onsets and decays whole. Only the outermost 5 ms are faded; the rest is untouched.
    """

    def __init__(self) -> None:
        self.heard = False
        self.lead = self.skipped = self.given = 0
        self.quiet = 0
        self._activity = ActivityDetector()
        self._held = silence(0)
        self._faded = 0

    @property
    def length(self) -> int:
        """Of all that has been pushed. `given` is that of what has left."""
        return self._activity.length

    @property
    def sound_ends(self) -> float:
        """The second, in all that has been pushed, at which there last was sound."""
        return self._activity.end / SAMPLE_RATE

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
            self.skipped = activity.onset - self.lead
            held = held[-(self.lead + activity.length - activity.onset) :]
        keep = EDGE_FADE + max(0, self.quiet - PASSED_QUIET)
        ready = max(0, len(held) - keep)
        self._held = held[ready:]
        self.given += ready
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


@dataclass(frozen=True)
class SegmentStart:
    """A segment's first samples, of which `lead` are quiet, and the pause before it in seconds."""

    samples: Samples
    lead: int
    pause: float


@dataclass(frozen=True)
class SegmentEnd:
    """A segment's last samples. `quiet` is the length of its whole quiet tail."""

    samples: Samples
    quiet: int


class Joiner(Stage[SegmentStart | Samples | SegmentEnd, Samples]):
    """Bridges trimmed segments: one's quiet tail fades out as the next one's quiet lead fades in.

    Where the pause asks for more quiet than the segments bring, silence goes between the fades.
    """

    def __init__(self) -> None:
        self._tail = silence(0)
        self._quiet_given: int | None = None

    def push(self, audio: SegmentStart | Samples | SegmentEnd) -> Samples:
        if isinstance(audio, SegmentStart):
            return self._bridge_to(audio)
        if isinstance(audio, SegmentEnd):
            return self._keep_tail_of(audio)
        return audio

    def flush(self) -> Samples:
        return self._tail

    def rest(self, seconds: float) -> Samples:
        """Silence that was asked for. Quiet on either side of it counts towards its length."""
        given = CROSSFADE + (self._quiet_given or 0)
        rest = silence(max(len(self._tail), round(seconds * SAMPLE_RATE) - given))
        rest[: len(self._tail)] = self._tail * ramp(len(self._tail))[::-1]
        self._tail, self._quiet_given = silence(0), 0
        return rest

    def _bridge_to(self, start: SegmentStart) -> Samples:
        if self._quiet_given is None:
            return start.samples
        lead = min(start.lead, len(start.samples))
        bridge = silence(max(CROSSFADE, round(start.pause * SAMPLE_RATE) - self._quiet_given))
        bridge[: len(self._tail)] += self._tail * ramp(len(self._tail))[::-1]
        bridge[len(bridge) - lead :] += start.samples[:lead] * ramp(lead)
        return np.concatenate([bridge, start.samples[lead:]])

    def _keep_tail_of(self, end: SegmentEnd) -> Samples:
        kept = min(CROSSFADE, end.quiet, len(end.samples))
        given = len(end.samples) - kept
        self._tail = end.samples[given:]
        self._quiet_given = end.quiet - kept
        return end.samples[:given]
