"""Which language a sentence in Latin letters is in."""

from __future__ import annotations

from vaak.text.latin.spellings import (
    FITTED,
    english_score,
    letters_score,
    listed_english_score,
    model_for,
)
from vaak.text.latin.tagging import readings_of
from vaak.text.latin.tokens import Shape, Token, tokens_of

# Natural logs of a word's probability in English.
_EVERYDAY, _RARE = -9.3, -12.0
_FEWEST_STRANGE_WORDS = 2
# Of the languages, Hindi is typed so most often.
_HINDI_LEAD = 3.0
# What an Indian language must overcome when the voice is an English one.
_DOUBT = 6.0


def is_english_sentence(text: str, language: str) -> bool:
    """On a voice of this Indian language. A label, with no everyday word, is not a sentence."""
    tokens = tokens_of(text)
    words = [each.text for each in tokens if each.is_latin and not each.text.isupper()]
    if len(words) < 2 or all(listed_english_score(each.lower()) < _EVERYDAY for each in words):
        return False
    readings = readings_of(tokens, model_for(language) or FITTED[0])
    judged = zip(tokens, readings, strict=True)
    return all(reading.is_in_english for token, reading in judged if token.is_latin)


def guessed_spellings(sentence: str) -> tuple[str, list[tuple[tuple[int, int], str]]]:
    """For an English voice: the likeliest language, and each of its words' place and spelling."""
    tokens = tokens_of(sentence)
    code = _likeliest_language(tokens)
    if code == "en":
        return code, []
    judged = zip(tokens, readings_of(tokens, code, _DOUBT), strict=True)
    return code, [
        ((token.start, token.end), reading.spelling)
        for token, reading in judged
        if reading.spelling and not reading.is_in_english
    ]


def _likeliest_language(tokens: list[Token]) -> str:
    """By letters alone, so that no language's large files are loaded for English."""
    plain = [each for each in tokens if each.shape in (Shape.SMALL, Shape.OPENING)]
    words = [each.text.lower() for each in plain]
    strange = [each for each in words if listed_english_score(each) < _RARE]
    if len(strange) < _FEWEST_STRANGE_WORDS and not 1 < len(words) <= 3 * len(strange):
        return "en"

    def lead(code: str) -> float:
        gains = (max(0, letters_score(each, code) - english_score(each)) for each in words)
        return sum(gains) + _HINDI_LEAD * (code == "hi")

    best = max(FITTED, key=lead)
    is_likelier = sum(letters_score(each, best) - english_score(each) for each in strange) > 0
    return best if is_likelier else "en"
