"""The words that some Latin letters may stand for, in English and in one Indian language.

Every score is the natural log of the probability that a word is used and is typed so. So scores
can be compared between words, and between languages. `training/latin.py` fits the files.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from vaak.files import asset
from vaak.text.joint_ngram import JointNgram
from vaak.text.languages import languages
from vaak.text.latin.vocabulary import ENGLISH, Vocabulary
from vaak.text.name_shapes import indian_odds

# The first of a script stands in for the other languages of that script.
FITTED = ("hi", "mr", "bn", "gu", "pa", "ta", "te", "kn", "ml")

_MOST_SPELLINGS, _CANDIDATES, _BEAM, _SPREAD = 4, 24, 24, 12.0
# Letters that fit a listed word worse than this are not taken for it, however common it is.
_WORST_FIT, _WORST_FIT_IN_BOTH = -12.0, -3.0
# A listed word loses this share of what it lags the best guess by, and an unlisted one this much.
_LAG, _UNLISTED = 0.5, 1.0
_IMPOSSIBLE = -1000.0
# An English word may be a Hindi one too if it is rarer than this, and has these odds by its shape.
_UNCOMMON_ENGLISH, _INDIAN_SHAPE = -10.75, -1.0
_SHORTEST_HINDI = 4  # Anything shorter may be initials.
_DRAWN_OUT = regex.compile(r"(.)\1{2,}")
_VOWEL = regex.compile("[aeiouy]")
_WELL_FORMED = regex.compile(r"\p{L}(?:\p{L}|(?<=\p{L}\p{ccc=7}?)\p{M}|[ँंঁংઁંਂੰੱಂంംः ])*")


class Spelling(NamedTuple):
    text: str
    score: float
    row: int | None  # In the vocabulary, if it is a listed word.
    fit: float = 0.0  # The score of a listed word's being typed so.


def model_for(code: str) -> str | None:
    """The fitted language that respells for this one: itself, or one of the same script."""
    if code in FITTED:
        return code
    script = languages()[code].script if code in languages() else None
    return next((each for each in FITTED if languages()[each].script == script), None)


@cache
def vocabulary(code: str) -> Vocabulary:
    return Vocabulary(asset("latin", f"{code}.words.xz"))


@cache
def _model(name: str) -> JointNgram:
    return JointNgram(asset("latin", f"{name}.xz"))


def letters_score(typed: str, code: str) -> float:
    """By its letters alone, from a model that is small enough to load for every language."""
    found = _model(f"{code}.letters").best(typed)
    return found[0].score if found else _IMPOSSIBLE


def listed_english_score(typed: str) -> float:
    row = vocabulary("en").row(typed)
    return _IMPOSSIBLE if row is None else vocabulary("en").score(row)


@lru_cache(8192)
def english_score(typed: str) -> float:
    unlisted = vocabulary("en").unlisted_score + letters_score(typed, "en")
    shortened = (_DRAWN_OUT.sub(each, typed) for each in (r"\1", r"\1\1"))
    return max(unlisted, *map(listed_english_score, {typed, *shortened}))


def may_be_hindi(typed: str) -> bool:
    """It needs none of Hindi's large files."""
    is_uncommon = len(typed) >= _SHORTEST_HINDI and listed_english_score(typed) < _UNCOMMON_ENGLISH
    return is_uncommon and indian_odds(typed) > _INDIAN_SHAPE


def is_in_both_languages(typed: str, code: str) -> bool:
    """Such as "mama", which the vocabulary knows only as borrowed from English."""
    return (
        code == "hi" and may_be_hindi(typed) and ENGLISH in dict(vocabulary(code).typed_as(typed))
    )


@lru_cache(8192)
def spellings(typed: str, code: str) -> tuple[Spelling, ...]:
    """The likeliest first. There are none for a word that is only ever borrowed from English."""
    words = vocabulary(code)
    typed = _DRAWN_OUT.sub(r"\1\1", typed)
    fits = dict(words.typed_as(typed))
    is_borrowed = fits.pop(ENGLISH, None) is not None
    is_both = is_in_both_languages(typed, code)
    worst_fit = _WORST_FIT_IN_BOTH if is_both else _WORST_FIT
    scores = {}
    if (is_both or not is_borrowed) and len(typed) > 1:
        guesses = _model(f"{code}.pairs").best(typed, _CANDIDATES, _BEAM, _SPREAD)
        for guess in guesses:
            if (row := words.row(guess.text)) is not None:
                fit = min(0, guess.score - words.letters_score(row))
                fits.setdefault(guess.text, fit - _LAG * (guesses[0].score - guess.score))
            if _VOWEL.search(typed) and _WELL_FORMED.fullmatch(guess.text):
                score = words.unlisted_score + guess.score - _UNLISTED
                scores[guess.text] = Spelling(guess.text, score, None)
    for word, fit in fits.items():
        if fit > worst_fit and (row := words.row(word)) is not None:
            unlisted = scores[word].score if word in scores else _IMPOSSIBLE
            score = float(np.logaddexp(unlisted, fit + words.score(row)))
            scores[word] = Spelling(word, score, row, fit)
    if is_both and typed.endswith("a"):  # English says that vowel, so yoga is not योग.
        scores = {word: each for word, each in scores.items() if word.endswith("ा")}
    return tuple(sorted(scores.values(), key=lambda each: -each.score)[:_MOST_SPELLINGS])
