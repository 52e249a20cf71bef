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

    def word_as_heard(self, word: Json) -> Json:
        delay = self._delays[self._sentence_of(word)]
        return _delayed(word, delay, delay)

    def segment_as_heard(self, segment: Json) -> Json:
        """It includes its own padding, so that it still ends where the next one starts."""
        index = self._sentence_of(segment)
        delays = self._delays[index : index + 2]
        return _delayed(segment, delays[0], delays[-1])

    def as_made(self, played: float) -> float:
        for end, delay in zip(self._starts[1:], self._delays, strict=False):
            if played - delay <= end:
                return played - delay
        return played - self._delays[-1]

    def _sentence_of(self, timed: Json) -> int:
        """By its middle, since its edges are rounded."""
        middle: float = (timed["start"] + timed["end"]) / 2
        return bisect_right(self._starts, middle) - 1


def _delayed(timed: Json, at_start: float, at_end: float) -> Json:
    if not at_end:
        return timed
    start, end = timed["start"] + at_start, timed["end"] + at_end
    return timed | {"start": round(start, 3), "end": round(end, 3)}
