"""IPA as people write it, in the symbols that espeak-ng writes, and so that the voices know."""

from __future__ import annotations

import tomllib
import unicodedata
from collections.abc import Collection, Mapping
from functools import cache

import regex

from vaak.files import asset, read_text

VOWELS = "aeiouyæɐɑɒɔəɚɘɛɜɝɞɤɨɪɯɵøœʉʊʌʏᵊᵻAIOWYQ"
# Other ways to write the same sound, and marks that no voice has a use for.
_PLAINER = {
    "g": "ɡ",
    "'": "ˈ",
    "’": "ˈ",
    ":": "ː",
    "ʱ": "ʰ",
    "ɦ": "h",
    "ɝ": "ɜː",
    "ɫ": "l",
    "ä": "a",
}
_PLAINER |= dict.fromkeys("./‿ˑ͜͡\u032a\u032f\u031a\u0306\u0320\u031e\u0308", "")
_LONG_CONSONANT = regex.compile(rf"(?<=[^{VOWELS}])ː|(?<=([^{VOWELS}]))\1")
_STRESS_BEFORE_ONSET = regex.compile(rf"([ˈˌ])([^{VOWELS}ˈˌ ]+)(?=[{VOWELS}])")


@cache
def table(*names: str) -> Mapping[str, str]:
    """From assets/accents.toml. Of several, the later ones override the earlier."""
    return {old: new for name in names for old, new in _tables()[name].items()}


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(asset("accents.toml")))


def respelt(sounds: str, table: Mapping[str, str]) -> str:
    """The longest entry at each place is taken."""
    return _any_of(tuple(table)).sub(lambda found: table[found[0]], sounds) if table else sounds


@cache
def _any_of(sounds: tuple[str, ...]) -> regex.Pattern[str]:
    return regex.compile(r"\L<sounds>", sounds=sounds)


def plain(ipa: str) -> str:
    """With each stress mark just before its vowel."""
    apart = unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")
    return _STRESS_BEFORE_ONSET.sub(r"\2\1", " ".join(respelt(apart, _PLAINER).split()))


def begins_with_vowel(sounds: str) -> bool:
    return sounds.lstrip("ˈˌ")[:1] in VOWELS


def in_english(sounds: str) -> str:
    # Only before a vowel is it a flapped t.
    sounds = regex.sub(f"ɾ(?![ˈˌ]?[{VOWELS}])", "ɹ", sounds)
    return _LONG_CONSONANT.sub("", respelt(sounds, table("in_english")))


def indian_word_in_english(sounds: str) -> str:
    # English has no long vowel at the end of a name.
    sounds = regex.sub("(?<=.[^ˈ])aː$", "ə", sounds)
    return in_english(respelt(sounds, table("indian_word_in_english")))


def with_possessive(sounds: str) -> str:
    last, endings = sounds.rstrip("ʰː")[-1:], table("possessive").items()
    return sounds + next(ending for ending, after in endings if last in after or not after)


def within(sounds: str, known: Collection[str]) -> tuple[str, list[str]]:
    """In the symbols that are `known`, and those for which nothing near is."""
    nearest = table("kokoros_letters", "nearest")
    near = "".join(each if each in known else nearest.get(each, each) for each in sounds)
    return "".join(e for e in near if e in known), [e for e in near if e not in known]
