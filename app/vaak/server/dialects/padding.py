"""The silence that fills each sentence's last frame, and so delays the sentences after it."""

from __future__ import annotations

from bisect import bisect_right

from vaak.server.sockets import Json


class Padding:
    """Converts between times in the speech as it was made, and as the client hears it."""

    def __init__(self) -> None:
        # For each sentence: when it starts in the speech, and how much later it is heard.
        self._starts = [0.0]
        self._delays = [0.0]

    def add_sentence(self, seconds: float, padding: float) -> None:
        self._starts.append(self._starts[-1] + seconds)
        self._delays.append(self._delays[-1] + padding)

    def as_heard(self, timed: Json) -> Json:
        """A word or a segment, which has a `start` and an `end`."""
        middle = (timed["start"] + timed["end"]) / 2
        delay = self._delays[bisect_right(self._starts, middle) - 1]
        if not delay:
            return timed
        return timed | {edge: round(timed[edge] + delay, 3) for edge in ("start", "end")}

    def as_made(self, played: float) -> float:
        for end, delay in zip(self._starts[1:], self._delays, strict=False):
            if played - delay <= end:
                return played - delay
        return played - self._delays[-1]
