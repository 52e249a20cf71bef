"""Puts a language that was typed in Latin letters into its own script, before a voice reads it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import regex

from vaak.core import Span
from vaak.text import names
from vaak.text.latin.spellings import listed_english_score, model_for, spellings, vocabulary
from vaak.text.latin.tagging import Reading, readings_of
from vaak.text.latin.tokens import WORD, Shape, Token, tokens_of
from vaak.text.mapped import MappedText

# A word that is at least this likely is not taken for a listed name that is typed like it.
_EVERYDAY = -8.5
_FAMILIAR = -13.5  # And from this, not for a name that is only guessed.
_LITTLE = -7.5  # One such word shows that capitals are a sentence, and not someone's name.
_SHOUTING = regex.compile(r"\b[A-Z]{2,} [A-Z]{2,}\b")
_POSTPOSITIONS = frozenset({"का", "की", "के", "को", "से", "में", "पर", "ने"})
_COMMON = -10.6
_USUAL_FIT, _FAIR_FIT = -0.5, -1.0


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


def unshouted(sentence: MappedText, language: str) -> MappedText:
    """With small letters for its Indian words, or a later step would take them for names."""
    code = model_for(language)
    if code is None or not _SHOUTING.search(sentence.text):
        return sentence
    tokens = tokens_of(sentence.text)
    shouted = [
        (token, reading)
        for token, reading in zip(tokens, readings_of(tokens, code), strict=True)
        if token.shape is Shape.SHOUTED and (reading.spelling or _is_short_word(token, code))
    ]
    if not any(reading.spelling and reading.score > _LITTLE for _, reading in shouted):
        return sentence
    letters = list(sentence.text)
    for token, reading in shouted:
        is_name = reading.score < _FAMILIAR and names.is_in_corpus(token.text)
        if not (is_name or _listed_name(token, reading)):
            letters[token.start : token.end] = token.text.lower()
    return sentence.respelt("".join(letters))


def _is_short_word(token: Token, code: str) -> bool:
    """Any two capitals could be initials. But AA is a common word, and AI is common initials."""
    typed = token.text.lower()
    if len(typed) != 2 or listed_english_score(typed) > _COMMON:
        return False
    return any(each.score > _COMMON and each.fit > _FAIR_FIT for each in spellings(typed, code))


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
    letters, respelt, is_indian = list(sentence.text), {}, False
    in_own_script = {each.sentence for each in tokens if each.shape is Shape.INDIAN}
    readings = list(readings_of(tokens, code))
    named = _names(sentence.text, tokens, readings) if language == "hi" else {}
    for token, reading in zip(tokens, readings, strict=True):
        spelling = named.get(token.start) or reading.spelling
        if spelling and token.start >= 0:
            typed = token.text if token.text.istitle() else token.text.lower()
            letters[token.start : token.end] = typed
            respelt[sentence.span(token.start, token.end), typed] = spelling
            is_name = token.text.istitle() and token.sentence in in_own_script
            is_indian |= not (reading.is_in_english or is_name)
    return Respelling(sentence.respelt("".join(letters)), respelt, is_indian)


def _names(text: str, tokens: list[Token], readings: list[Reading]) -> dict[int, str]:
    """By their starts. A capital that only opens a sentence of Indian words shows no name."""
    found = {word.span(): spelling for word, spelling in names.names_in(text) if word[0].istitle()}
    named = {}
    for place, (token, reading) in enumerate(zip(tokens, readings, strict=True)):
        after = min(place + 1, len(tokens) - 1)
        goes_on = tokens[after].text.islower() and readings[after].spelling
        is_word = reading.spelling and (reading.score > _FAMILIAR or (token.start == 0 and goes_on))
        guess = None if is_word else found.get((token.start, token.end))
        brand = _brand(token) if _stands_as_a_name(tokens, readings, place) else None
        if spelling := _listed_name(token, reading) or brand or guess:
            named[token.start] = spelling
    return named


def _stands_as_a_name(tokens: list[Token], readings: list[Reading], place: int) -> bool:
    """It has a capital among Devanagari, or mid-sentence before a postposition or English."""
    token = tokens[place]
    if token.shape is not Shape.NAME or place + 1 == len(tokens):
        return token.shape is Shape.AMONG_INDIAN and token.text.istitle()
    following, spelling = tokens[place + 1], readings[place + 1].spelling
    if following.text.istitle() or readings[place].is_in_english:
        return False
    return (spelling or following.text) in _POSTPOSITIONS or (following.is_latin and not spelling)


def _brand(token: Token) -> str | None:
    """English has met Bata, so it is not the everyday बता but the rarer word that is typed so."""
    typed = token.text.lower()
    if vocabulary("en").row(typed) is None or names.is_english(typed) or names.is_listed(typed):
        return None
    found = [each for each in spellings(typed, "hi") if each.row and each.fit > _USUAL_FIT]
    return found[1].text if len(found) > 1 and found[0].score > _EVERYDAY else None


def _listed_name(token: Token, reading: Reading) -> str | None:
    """A name is never taken for the word that it is most like."""
    is_capitalised = token.is_latin and token.text.istitle()
    is_shouted_word = token.shape is Shape.SHOUTED and reading.spelling
    is_everyday = reading.spelling and reading.score > _EVERYDAY
    may_be_name = (is_capitalised or is_shouted_word) and not is_everyday
    return names.listed(token.text) if may_be_name else None
