"""Written words as a subtitle shows them: with their punctuation, and without their markup."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import regex

from vaak.core import Span
from vaak.text.mapped import MappedText

_SPACED = regex.compile(r"\S+")
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N}]+")


class Captions:
    """`passages` are in the order of their text, and may be repeated."""

    def __init__(self, passages: Iterable[MappedText]) -> None:
        self._words = [
            (passage.span(*word.span()), word[0])
            for passage in {passage.span(0, 0): passage for passage in passages}.values()
            for word in _SPACED.finditer(passage.text)
        ]

    def of(self, written: str, span: Span) -> str | None:
        """None if it is shown as it was written, as is a word that a tag gives an alias for."""
        first = bisect_right(self._words, span.start, key=lambda word: word[0].end)
        end = bisect_left(self._words, span.end, key=lambda word: word[0].start)
        if end - first != 1:
            return None
        _, shown = self._words[first]
        letters = _LETTERS.search(written)
        return shown if shown != written and letters and letters[0] in shown else None
