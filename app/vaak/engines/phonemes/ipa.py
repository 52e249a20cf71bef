"""IPA as people write it, in the symbols that espeak-ng writes, and so that the voices know."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Mapping
from functools import cache

import regex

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
# Kokoro's own letters, for a voice that does not have them.
KOKOROS_LETTERS = {
    "A": "eɪ",
    "I": "aɪ",
    "O": "oʊ",
    "W": "aʊ",
    "Y": "ɔɪ",
    "Q": "əʊ",
    "T": "ɾ",
    "ʤ": "dʒ",
    "ʧ": "tʃ",
    "ᵊ": "ə",
}
# An English voice has never said India's sounds, whatever its table holds.
_IN_ENGLISH = {
    "ʈ": "t",
    "ɖ": "d",
    "ɳ": "n",
    "ɲ": "n",
    "ɭ": "l",
    "ɻ": "ɹ",
    "ɽ": "d",
    "r": "ɹ",
    "ʂ": "ʃ",
    "ʋ": "v",
    "c": "tʃ",
    "ɟ": "dʒ",
    "q": "k",
    "ɣ": "ɡ",
    "ʰ": "",
    "\u0303": "n",
    "\u0303ː": "ːn",
    "aː": "ɑː",
    "eː": "eɪ",
    "oː": "oʊ",
    "a\u0303": "ɑːn",
    "e\u0303": "eɪn",
    "o\u0303": "oʊn",
}
_LONG_CONSONANT = regex.compile(rf"(?<=[^{VOWELS}])ː|(?<=([^{VOWELS}]))\1")
_STRESS_BEFORE_ONSET = regex.compile(rf"([ˈˌ])([^{VOWELS}ˈˌ ]+)(?=[{VOWELS}])")
# For a symbol that a voice's table lacks.
_NEAREST = KOKOROS_LETTERS | {
    "ɭ": "l",
    "ɻ": "ɹ",
    "ɘ": "ə",
    "ɵ": "ə",
    "ʉ": "u",
    "ʍ": "w",
    "ɱ": "m",
    "\u0329": "",
}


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


def in_english(sounds: str) -> str:
    sounds = regex.sub(
        f"ɾ(?![ˈˌ]?[{VOWELS}])", "ɹ", sounds
    )  # Only before a vowel is it a flapped t.
    return _LONG_CONSONANT.sub("", respelt(sounds, _IN_ENGLISH))


def indian_word_in_english(sounds: str) -> str:
    """Its tapped r is no flapped t, and English has no long vowel at the end of a name."""
    sounds = regex.sub("(?<=.[^ˈ])aː$", "ə", sounds)
    nearer = {"ɾ": "ɹ", "ɛː": "eɪ"} | dict.fromkeys(("əɪ", "ʌɪ", "əi", "əjj", "ʌjj"), "aɪ")
    return in_english(respelt(sounds, nearer))


def within(sounds: str, known: Collection[str]) -> tuple[str, list[str]]:
    """In the symbols that are `known`, and those for which nothing near is."""
    near = "".join(each if each in known else _NEAREST.get(each, each) for each in sounds)
    return "".join(e for e in near if e in known), [e for e in near if e not in known]
