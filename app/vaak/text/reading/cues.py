"""Cue words: those that tell what a number near them is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex

FIGURE = "figure"
# Words that only hold a sentence together. They match whole, and no other word is `little`.
LITTLE = frozenset({"little", "copula", "preposition", "locative", "moment"})
_WHOLE_WORDS = LITTLE | {"unit", "currency"}
_SHORTEST_STEM, _LONGEST_STEM = 3, 20
_TOKEN = regex.compile(r"[\p{L}\p{M}][\p{L}\p{M}\u200c\u200d]*+(?:/\p{L}\b)?|\d++(?:[.,]\d++)*+|#")
_OF_A_FIGURE = frozenset({FIGURE})


class Token(NamedTuple):
    """A word or a number, with the cues that it is."""

    text: str
    start: int
    end: int
    cues: frozenset[str]


class CueWords:
    """One language's. English words match in any case, and Indian ones with any ending.

    Of two that begin an Indian word, only the longer counts.
    """

    def __init__(self, tables: Iterable[Mapping[str, Iterable[str]]], plural: str) -> None:
        self._words: dict[str, set[str]] = defaultdict(set)
        self._stems: dict[str, set[str]] = defaultdict(set)
        for table in tables:
            for cue, words in table.items():
                for word in words:
                    self._add(word.lower(), cue)
        self._phrase_ends = {word.split()[-1] for word in self._words if " " in word}
        self._plural = regex.compile(plural)
        self.of = lru_cache(1 << 14)(self._look_up)

    def _add(self, word: str, cue: str) -> None:
        is_whole = word.isascii() or " " in word or len(word) < _SHORTEST_STEM
        (self._words if is_whole or cue in _WHOLE_WORDS else self._stems)[word].add(cue)

    def _look_up(self, word: str) -> frozenset[str]:
        if word[0].isdigit():
            return _OF_A_FIGURE
        word = word.lower()
        cues = set(self._words.get(word, ()))
        if not word.isascii():
            stems = (word[:length] for length in range(_LONGEST_STEM, _SHORTEST_STEM - 1, -1))
            cues.update(next((self._stems[stem] for stem in stems if stem in self._stems), ()))
        if self._plural.fullmatch(word) and cues.isdisjoint(LITTLE | {"verb"}):
            cues.add("plural")
        return frozenset(cues)

    def tokens(self, text: str) -> list[Token]:
        """The last word of a listed phrase has the phrase's cues in place of its own."""
        tokens: list[Token] = []
        for found in _TOKEN.finditer(text):
            word = found[0]
            cues = self.of(word)
            if tokens and word.lower() in self._phrase_ends:
                phrase = f"{tokens[-1].text} {word}".lower()
                cues = frozenset(self._words.get(phrase, cues))
            tokens.append(Token(word, found.start(), found.end(), cues))
        return tokens
