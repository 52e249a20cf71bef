"""Spoken text as words, and the resolvers that work out how each of them is said."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import regex

from vaak.core import GivenPhonemes, Span, Word, places, text_of
from vaak.text.languages import languages
from vaak.text.mapped import MappedText
from vaak.text.scripts import INDIAN_LETTER, INDIAN_WORD, language_of_word

T = TypeVar("T")

# It is given all of the words, and the voice's language. For each word that it knows, it yields
# the index and the word with another language, spelling or phonemes. It passes over the others.
Resolver = Callable[[Sequence[Word], str], Iterable[tuple[int, Word]]]

POSSESSIVE = "'s"
_LETTERS = rf"(?:[A-Za-z]++|(?!{INDIAN_LETTER})\w)++"
_OTHER_WORD = rf"{_LETTERS}(?:(?!{POSSESSIVE}\b)'{_LETTERS})*+"
_WORD = regex.compile(rf"{INDIAN_WORD.pattern}|{_OTHER_WORD}|{POSSESSIVE}\b|\S")
_SOUNDED = regex.compile(r"[\w\p{N}]")


def words_of(
    spoken: MappedText, language: str, given: Sequence[GivenPhonemes] = ()
) -> tuple[Word, ...]:
    """`language` is the voice's. A word starts with the language that its script suggests."""
    text = spoken.text
    found = list(_found(text, given))
    following = [start for start, _, _ in found[1:]] + [len(text)]
    words = []
    for (start, end, phonemes), next_start in zip(found, following, strict=False):
        word, span = text[start:end], spoken.span(start, end)
        words.append(Word(word, span, _language(word, language), text[end:next_start], phonemes))
    return tuple(words)


def words_in(text: str, language: str) -> tuple[Word, ...]:
    """For a text of our own, which is in its spoken form already."""
    return words_of(MappedText.as_written(text), language)


def _found(text: str, given: Sequence[GivenPhonemes]) -> Iterator[tuple[int, int, str | None]]:
    position = 0
    for each in given:
        yield from ((*word.span(), None) for word in _WORD.finditer(text, position, each.start))
        yield each
        position = each.end
    yield from ((*word.span(), None) for word in _WORD.finditer(text, position))


def _language(word: str, usual: str) -> str:
    if not word.isascii() and INDIAN_WORD.match(word):
        return language_of_word(word, usual).code
    return "en" if usual in languages() and word[0].isalpha() else usual


def resolved(words: Sequence[Word], language: str, resolvers: Iterable[Resolver]) -> list[Word]:
    """Each resolver sees the work of those before it. A word that has phonemes is settled."""
    latest = list(words)
    for resolver in resolvers:
        for index, word in resolver(tuple(latest), language):
            if not latest[index].phonemes:
                latest[index] = word
    return latest


def located(
    words: Sequence[Word], found: Iterable[tuple[tuple[int, int], T]]
) -> Iterator[tuple[int, T]]:
    """For a resolver that searches `text_of` the words: each find by the index of its word."""
    indices: dict[tuple[int, int], int] = {at: index for index, at in enumerate(places(words))}
    return ((indices[place], value) for place, value in found if place in indices)


def between_spaces(words: Iterable[Word]) -> list[Word]:
    """One for each item of their text's `split()`, which is what an engine tells the time of."""
    rows: list[list[Word]] = [[]]
    for word in words:
        *earlier, last = word.text.split()
        for part in earlier:
            rows[-1].append(word._replace(text=part, space=" "))
            rows.append([])
        rows[-1].append(word._replace(text=last))
        if word.space:
            rows.append([])
    return [_as_one(row) for row in rows if row]


def _as_one(row: list[Word]) -> Word:
    """Its span takes in its punctuation only where no markup was written between the two."""
    sounded = [index for index, word in enumerate(row) if _SOUNDED.search(word.text)]
    first, last = (sounded[0], sounded[-1]) if sounded else (0, len(row) - 1)
    language = row[first].language
    while first > 0 and row[first - 1].span.end == row[first].span.start:
        first -= 1
    while last + 1 < len(row) and row[last].span.end == row[last + 1].span.start:
        last += 1
    span = Span(row[first].span.start, row[last].span.end)
    return Word(text_of(row).rstrip(), span, language, row[-1].space)
