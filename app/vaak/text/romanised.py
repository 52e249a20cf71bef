"""Between Devanagari and Latin letters, a letter at a time, for names and unreadable scripts."""

from __future__ import annotations

import tomllib
from functools import cache

import regex

from vaak.files import asset, read_text
from vaak.text.aksharas import aksharas, drop_final_vowel, drop_medial_vowels
from vaak.text.languages import language_of_script
from vaak.text.scripts import to_devanagari

_SHORT_AT_THE_END = {"aa": "a", "ee": "i", "oo": "u"}
_FINAL_VOWEL = regex.compile(r"(?<=[^aeiou])[ai]$")
_PALATAL_NASAL = regex.compile(r"ञ्(?=[च-झ])")  # As in "panch".
_NASAL_BEFORE_STOP = regex.compile(r"न्(?=[क-घच-झट-ढ])")


@cache
def tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(asset("latin-letters.toml")))


def romanised(word: str, drops_vowels: bool = True) -> str:
    parts, letters = aksharas(word), tables()["letters"]
    if drops_vowels:
        drop_final_vowel(parts, after_clusters=True)
        drop_medial_vowels(parts)
    written = (each for part in parts for each in (part.consonant, part.vowel, part.mark))
    roman = "".join(letters.get(each, "") for each in written)
    return roman[:-2] + _SHORT_AT_THE_END.get(roman[-2:], roman[-2:])


def in_latin_letters(word: str) -> str:
    """From any Indian script, for a voice that cannot read it."""
    language = language_of_script(word)
    drops = language is not None and language.script in (
        "Devanagari",
        "Gurmukhi",
        "Gujarati",
        "Bengali",
    )
    letters = _PALATAL_NASAL.sub("न्", to_devanagari(word))
    return romanised(letters, drops).capitalize()


def by_sound(typed: str) -> str:
    """Letter by letter. At the end of a word, people type a long vowel short."""
    consonants, vowels = tables()["consonants"], tables()["vowels"]
    typed = _FINAL_VOWEL.sub(lambda found: {"a": "aa", "i": "ee"}[found[0]], typed)
    word, is_open = "", False
    for sound in _sounds().findall(typed):
        if sound in vowels:
            word += vowels[sound][1:] if is_open else vowels[sound][0]
        else:
            word += ("्" if is_open else "") + consonants[sound]
        is_open = sound in consonants
    return _NASAL_BEFORE_STOP.sub("ं", word)


@cache
def _sounds() -> regex.Pattern[str]:
    return regex.compile(r"\L<sounds>", sounds=[*tables()["consonants"], *tables()["vowels"]])
