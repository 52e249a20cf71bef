"""Word times that cover all of a client's text, as the vendors' own do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from vaak.core import WordTime

_TAG = regex.compile(r"</?[A-Za-z][^<>]*>")
_SPACED = regex.compile(r"\S+")
_REST_OF_WORD = regex.compile(r"[^\s<]*")
# More than this would make a message that a client may refuse.
_LONGEST_GAP = 4000


class Transcript:
    """Pipecat finds each word in the text that it sent, and loses its place at what is skipped.

    So a word takes in the markup that touches it, such as a link's address, and other words
    that are not spoken take no time. Tags are left out, because Pipecat passes over them.
    """

    def __init__(self) -> None:
        self._position, self._seconds = 0, 0.0

    def covering(self, text: str, words: Sequence[WordTime]) -> list[WordTime]:
        """`text` is all that has come so far, and `words` are those not given before."""
        covered: list[WordTime] = []
        limits = [*(word.span[0] for word in words[1:]), len(text)]
        for word, limit in zip(words, limits, strict=False):
            start, end = max(word.span[0], self._position), word.span[1]
            if start >= end:
                continue
            skipped = list(self._skipped(text, start))
            if skipped and skipped[-1].span[1] == start:
                start = skipped.pop().span[0]
            rest = _REST_OF_WORD.match(text, end, max(end, min(limit, end + _LONGEST_GAP)))
            end = rest.end() if rest else end
            covered += filter(_has_letters, skipped)
            covered.append(replace(word, text=text[start:end], span=(start, end)))
            self._position, self._seconds = end, word.end
        return covered

    def rest(self, text: str) -> list[WordTime]:
        """What follows the last spoken word."""
        return list(filter(_has_letters, self._skipped(text, len(text))))

    def _skipped(self, text: str, end: int) -> Iterator[WordTime]:
        if end - self._position <= _LONGEST_GAP:
            gap = _TAG.sub(lambda tag: " " * len(tag[0]), text[self._position : end])
            for word in _SPACED.finditer(gap):
                span = self._position + word.start(), self._position + word.end()
                yield WordTime(word[0], self._seconds, self._seconds, span)


def _has_letters(word: WordTime) -> bool:
    return any(map(str.isalnum, word.text))
