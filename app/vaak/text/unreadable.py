"""Stretches of a passage that its voice cannot read."""

from __future__ import annotations

from collections.abc import Iterable

import regex

from vaak.text.mapped import Span
from vaak.text.spelling import has_letter

_BETWEEN_WORDS = regex.compile(r"[\s\p{P}]*")
_LETTER = regex.compile(r"\p{L}")
# Vaak ends no sentence at these, so a passage may have other sentences around such a one.
_OWN_STOP = regex.compile(r"[。！？؟۔።]")
_OWN_MARKS = regex.compile(r"[。！？؟۔።，、،]+")
_MOST_WORDS_OF_A_NAME = 3


def runs_of(words: Iterable[regex.Match[str]]) -> list[Span]:
    runs: list[Span] = []
    for word in words:
        goes_on = runs and _BETWEEN_WORDS.fullmatch(word.string, runs[-1].end, word.start())
        marks = _OWN_MARKS.match(word.string, word.end())
        end = marks.end() if marks else word.end()
        runs.append(Span(runs.pop().start if goes_on else word.start(), end))
    return runs


def has_letters_outside(runs: list[Span], text: str) -> bool:
    edges = [0, *(edge for run in runs for edge in run), len(text)]
    return any(has_letter(text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True))


def is_sentence(run: Span, passage: str) -> bool:
    """Or the better part of one. A name or a quoted word is not."""
    words = passage[run.start : run.end]
    if len(words.split()) > _MOST_WORDS_OF_A_NAME or _OWN_STOP.search(words):
        return True
    return 2 * len(_LETTER.findall(words)) >= len(_LETTER.findall(passage))
