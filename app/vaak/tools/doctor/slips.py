"""The two ways in which a token model misreads its prompt: it says the speaker, or says it twice.

An error rate hides both, since each may add only one short word.
"""

from __future__ import annotations

import unicodedata
from itertools import pairwise

import regex

_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
# Tamil writes no voicing, and every script spells borrowed sounds its own way.
_ALIKE = str.maketrans("gqdbfjzw", "kktppccv")
_NASAL_SIGNS = ("ANUSVARA", "TIPPI", "BINDI")


def says_speaker(speaker: str, expected: str, heard: str) -> bool:
    """Whether a word of the speaker's name was heard that the text lacks, in whatever script."""
    name = _sounds_of(speaker)
    telling = {*name, "".join(name)} - set(_sounds_of(expected))
    return any(sound in telling for sound in _sounds_of(heard))


def repeats_a_word(expected: str, heard: str) -> bool:
    return bool(_doubled_words(heard) - _doubled_words(expected))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFD", text).casefold())


def _doubled_words(text: str) -> set[str]:
    return {word for word, following in pairwise(_words(text)) if word == following}


def _sounds_of(text: str) -> list[str]:
    """Each word's consonants, so that Hindi, हिंदी and હિન્દી are one.

    A word with only one, such as Leo, would match too much, and stays as it is spelt.
    """
    sounds = []
    for word in _words(text):
        consonants = "".join(map(_consonant, regex.sub(r"(?<=[bcdgkpst])h", "", word)))
        merged = regex.sub(r"(.)\1+", r"\1", consonants.translate(_ALIKE))
        sounds.append(merged if len(merged) > 1 else word)
    return sounds


def _consonant(character: str) -> str:
    """Unicode names a letter by its sound, as in TAMIL LETTER LLLA. A vowel gives nothing."""
    name = unicodedata.name(character, "")
    if name.endswith(_NASAL_SIGNS):
        return "n"
    if " LETTER " not in name:
        return ""
    initial = name.rpartition(" ")[2][0].lower()
    return "" if initial in "aeiouy" else initial
