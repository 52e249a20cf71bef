"""A text as its words in Latin letters, with what their capitals suggest, and what lies between."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

import regex

from vaak.text.latin.vocabulary import EDGE, ENGLISH, NUMBER
from vaak.text.scripts import INDIAN_WORD

WORD = regex.compile(r"(?<![\w'])[A-Za-z]{1,30}+(?:['’][A-Za-z]{1,2})?+(?!\w)")
_ADDRESS = r"(?<!\S)(?=\S{0,60}?(?:[@#]\w|://|www\.|\.(?:com|in|org|net)\b))\S*\w"
_TOKEN = regex.compile(
    rf"(?P<address>{_ADDRESS})|(?P<latin>{WORD.pattern})|(?P<indian>{INDIAN_WORD.pattern})"
    r"|(?P<number>\d(?:[.,:]?\w)*+)|(?P<edge>[.,;:!?।()\n…—]++)|\w++"
)
_STANDS_FOR = {"number": NUMBER, "edge": EDGE}
_OPENS_SENTENCE = regex.compile(r"[.!?।:\n…]")


class Shape(Enum):
    SMALL = auto()
    OPENING = auto()  # It has a capital, as any sentence's first word may.
    NAME = auto()
    ACRONYM = auto()  # In capitals or mixed case, unlike its neighbours.
    SHOUTED = auto()  # And so is a neighbour.
    AMONG_INDIAN = auto()  # Most of its clause is in an Indian script.
    INDIAN = auto()
    OTHER = auto()


class Token(NamedTuple):
    """The `text` of anything but a word is what stands for it in a vocabulary."""

    text: str
    start: int
    end: int
    shape: Shape
    sentence: int

    @property
    def is_latin(self) -> bool:
        return self.shape not in (Shape.INDIAN, Shape.OTHER)


def tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []
    is_opening, sentence = True, 0
    for is_edge, group in groupby(_TOKEN.finditer(text), lambda found: bool(found["edge"])):
        clause = list(group)
        tokens += _in_clause(clause, sentence, is_opening)
        is_opening = is_edge and any(_OPENS_SENTENCE.search(found[0]) for found in clause)
        sentence += is_opening
    return tokens


def _in_clause(clause: list[regex.Match[str]], sentence: int, is_opening: bool) -> Iterator[Token]:
    latin = [found[0] for found in clause if found["latin"]]
    is_indian = sum(bool(found["indian"]) for found in clause) >= len(latin)
    place = 0
    for found in clause:
        if found["latin"]:
            shape = Shape.AMONG_INDIAN if is_indian else _shape(latin, place, is_opening)
            yield Token(found[0].replace("’", "'"), *found.span(), shape, sentence)
            place += 1
        elif found["indian"]:
            yield Token(found[0], *found.span(), Shape.INDIAN, sentence)
        else:
            stand_in = _STANDS_FOR.get(found.lastgroup or "", ENGLISH)
            yield Token(stand_in, *found.span(), Shape.OTHER, sentence)


def _shape(words: list[str], place: int, is_opening: bool) -> Shape:
    word = words[place]
    if word.islower():
        return Shape.SMALL
    if len(word) > 1 and not _has_inner_capital(word):
        return Shape.OPENING if is_opening and not place else Shape.NAME
    neighbours = words[max(0, place - 1) : place] + words[place + 1 : place + 2]
    is_shouted = len(word) > 1 and any(map(_has_inner_capital, neighbours))
    return Shape.SHOUTED if is_shouted else Shape.ACRONYM


def _has_inner_capital(word: str) -> bool:
    return any(map(str.isupper, word[1:]))
