"""Word times as ElevenLabs gives them: by the character. A word's are spread evenly over it."""

from __future__ import annotations

from collections.abc import Sequence

from vaak.core import TimedText, WordTime
from vaak.server.sockets import Json


def _characters(text: str, start: float, end: float) -> list[TimedText]:
    each = (end - start) / max(1, len(text))
    return [
        TimedText(letter, round(start + n * each, 3), round(start + (n + 1) * each, 3))
        for n, letter in enumerate(text)
    ]


class TextAlignment:
    """For HTTP. In all, its characters are exactly those of the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position, self._seconds = 0, 0.0

    def fields(self, words: Sequence[WordTime], is_last: bool = False) -> Json:
        timed: list[TimedText] = []
        for word in words:
            timed += self._up_to(word.span[0], word.start) + self._up_to(word.span[1], word.end)
        if is_last:
            timed += self._up_to(len(self._text), self._seconds)
        alignment = {
            "characters": [each.text for each in timed],
            "character_start_times_seconds": [each.start for each in timed],
            "character_end_times_seconds": [each.end for each in timed],
        }
        return dict.fromkeys(("alignment", "normalized_alignment"), alignment if timed else None)

    def _up_to(self, position: int, seconds: float) -> list[TimedText]:
        timed = _characters(self._text[self._position : position], self._seconds, seconds)
        self._position, self._seconds = max(position, self._position), seconds
        return timed


class SocketAlignment:
    """Each word has a space after it, as clients wait for one before they show the word.

    Times count from the end of the last alignment, as Pipecat expects. With `from_the_start`, they
    count from the start of the context, as LiveKit does when it asks for `sync_alignment`.
    """

    def __init__(self, from_the_start: bool) -> None:
        self._from_the_start = from_the_start
        self._origin = 0

    def fields(self, words: Sequence[WordTime]) -> Json:
        timed: list[TimedText] = []
        for word in words:
            timed += [
                *_characters(word.text, word.start, word.end),
                TimedText(" ", word.end, word.end),
            ]
        alignment = {
            "chars": [each.text for each in timed],
            "charStartTimesMs": [round(1000 * each.start) - self._origin for each in timed],
            "charDurationsMs": [round(1000 * (each.end - each.start)) for each in timed],
        }
        if timed and not self._from_the_start:
            self._origin = round(1000 * timed[-1].end)
        return dict.fromkeys(("alignment", "normalizedAlignment"), alignment if timed else None)
