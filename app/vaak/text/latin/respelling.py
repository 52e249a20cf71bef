"""Puts a language that was typed in Latin letters into its own script, before a voice reads it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from vaak.core import Span
from vaak.text import names
from vaak.text.latin.spellings import model_for
from vaak.text.latin.tagging import Reading, readings_of
from vaak.text.latin.tokens import WORD, Shape, Token, tokens_of
from vaak.text.mapped import MappedText

# A word that is at least this likely is not taken for a listed name that is typed like it.
_EVERYDAY = -8.5
_FAMILIAR = -13.5  # And from this, not for a name that is only guessed.


class Respelling(NamedTuple):
    """It is decided on the written sentence, and applied once that has its spoken form.

    `written` has small letters for any word that will be respelt, or the reader would spell it.
    """

    written: MappedText
    spellings: dict[tuple[Span, str], str]
    is_indian: bool = False  # More than a word or two as guests in English.

    def applied_to(self, spoken: MappedText) -> MappedText:
        """Words that a rule has read out of an address or a file's name have another span."""
        return spoken.sub(
            WORD, lambda word: self.spellings.get((spoken.span(*word.span()), word[0]), word[0])
        )


def respelling(
    sentence: MappedText, lead: str, language: str, is_settled: Callable[[Span], bool]
) -> Respelling:
    """`lead` is the text before it. A word that `is_settled` has phonemes from the caller."""
    code = model_for(language)
    if code is None:
        return Respelling(sentence, {})
    tokens = [
        each._replace(start=each.start - len(lead), end=each.end - len(lead))
        for each in tokens_of(lead + sentence.text)
    ]
    tokens = [
        each
        for each in tokens
        if each.start < 0 or not is_settled(sentence.span(each.start, each.end))
    ]
    letters, spellings, is_indian = list(sentence.text), {}, False
    readings = list(readings_of(tokens, code))
    named = _names(sentence.text, tokens, readings) if language == "hi" else {}
    for token, reading in zip(tokens, readings, strict=True):
        spelling = named.get(token.start) or reading.spelling
        if spelling and token.start >= 0:
            typed = token.text if token.text.istitle() else token.text.lower()
            letters[token.start : token.end] = typed
            spellings[sentence.span(token.start, token.end), typed] = spelling
            is_indian |= not reading.is_in_english
    return Respelling(sentence.respelt("".join(letters)), spellings, is_indian)


def _names(text: str, tokens: list[Token], readings: list[Reading]) -> dict[int, str]:
    """By their starts. A capital that only opens a sentence of Indian words shows no name."""
    found = {word.span(): spelling for word, spelling in names.names_in(text) if word[0].istitle()}
    named = {}
    for place, (token, reading) in enumerate(zip(tokens, readings, strict=True)):
        after = min(place + 1, len(tokens) - 1)
        goes_on = tokens[after].text.islower() and readings[after].spelling
        is_word = reading.spelling and (reading.score > _FAMILIAR or (token.start == 0 and goes_on))
        guess = None if is_word else found.get((token.start, token.end))
        if spelling := _listed_name(token, reading) or guess:
            named[token.start] = spelling
    return named


def _listed_name(token: Token, reading: Reading) -> str | None:
    """A name is never taken for the word that it is most like."""
    is_capitalised = token.is_latin and token.text.istitle()
    is_shouted_word = token.shape is Shape.SHOUTED and reading.spelling
    is_everyday = reading.spelling and reading.score > _EVERYDAY
    may_be_name = (is_capitalised or is_shouted_word) and not is_everyday
    return names.listed(token.text) if may_be_name else None
