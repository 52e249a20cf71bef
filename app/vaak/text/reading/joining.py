"""Attaches a case ending or an ordinal's suffix to a word, with its changes of sound."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping

import regex

from vaak.text.languages import Joining

_FINAL_SIGNS = regex.compile(r"\p{M}+$")


def attach(
    word: str, ending: str, joining: Joining, more_joins: Mapping[str, str] | None = None
) -> str:
    if not ending:
        return word
    joins = {**joining.joins, **(more_joins or {})}
    stem = with_end_changed(word, joining.oblique)
    # A join that names the changed end, such as ம்+ஆ, is an exception to the change.
    exceptions = {
        pair: to for pair, to in joins.items() if pair.partition("+")[0] in joining.oblique
    }
    joined = _by_table(word, ending, exceptions) or _by_table(stem, ending, joins)
    return joined or _by_vowel(stem, ending, joining)


def with_end_changed(word: str, changes: Mapping[str, str]) -> str:
    for end, changed in changes.items():
        if word.endswith(end):
            return word.removesuffix(end) + changed
    return word


def without_final_signs(word: str) -> str:
    """An ending may replace them, so what is left begins the word in any of its cases."""
    return _FINAL_SIGNS.sub("", word)


def _by_table(word: str, ending: str, joins: Mapping[str, str]) -> str | None:
    """Each key is the end of a word, "+", and the start of an ending. The longest wins."""
    for pair in sorted(joins, key=len, reverse=True):
        end, _, start = pair.partition("+")
        if word.endswith(end) and ending.startswith(start):
            return word.removesuffix(end) + joins[pair] + ending.removeprefix(start)
    return None


def _by_vowel(word: str, ending: str, joining: Joining) -> str:
    sign = _vowel_sign(ending[0])
    if sign is None:
        return with_end_changed(word, joining.before_consonant) + ending
    if word[-1] in joining.drop:
        return word[:-1] + sign + ending[1:]
    if joining.glide or (word[-1].isalpha() and _vowel_sign(word[-1]) is None):
        return word + joining.glide + sign + ending[1:]
    return word + ending


def _vowel_sign(letter: str) -> str | None:
    """The form that a vowel takes after a consonant. None if the letter is no vowel."""
    name = unicodedata.name(letter, "")
    if "VOWEL SIGN" in name:
        return letter
    if name.endswith("LETTER A"):
        return ""
    try:
        sign = unicodedata.lookup(name.replace("LETTER", "VOWEL SIGN"))
    except KeyError:
        return None
    return sign if sign != letter else None
