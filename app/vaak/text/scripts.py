"""Writing systems: which ones a language uses, and how India's map onto each other."""

from __future__ import annotations

import unicodedata
from functools import cache

import regex

from vaak.text.languages import Language, language_of_script, languages

LATIN = frozenset({"Latn"})
# The scripts that map onto Devanagari, letter for letter, and their blocks for a character class.
INDIAN = frozenset({"Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym"})
BRAHMIC = r"\u0900-\u0d7f"
_BRAHMIC_LETTER = regex.compile(f"[{BRAHMIC}]")
_OF_THE_FILES = sorted({rf"\p{{{each.script}}}" for each in languages().values()} - {r"\p{Latin}"})
# A letter of those scripts, or of any other that a language's file names, such as Urdu's.
INDIAN_LETTER = rf"(?:(?=[\p{{L}}\p{{M}}])[{BRAHMIC}{''.join(_OF_THE_FILES)}])"
INDIAN_WORD = regex.compile(rf"{INDIAN_LETTER}(?:{INDIAN_LETTER}|[\p{{M}}\u200c\u200d])*+")
# ISO 15924 codes that name a mix of Unicode's scripts.
_MIXES = {
    "Jpan": {"Hani", "Hira", "Kana"},
    "Kore": {"Hang", "Hani"},
    "Hans": {"Hani"},
    "Hant": {"Hani"},
}

# From Devanagari to Malayalam, each block of 128 has the same letters in the same places.
_DEVANAGARI, _BLOCK = 0x900, 0x80
_TO_DEVANAGARI: dict[int, int | str] = {
    code: _DEVANAGARI + code % _BLOCK for code in range(_DEVANAGARI + _BLOCK, 0xD80)
}
# The letters that only one script has.
_TO_DEVANAGARI |= str.maketrans(
    {"ৎ": "त्", "ৰ": "र", "ৱ": "व", "ੰ": "ं", "ੜ": "ड़", "ൗ": "ौ", "ୱ": "व"}
    | {"ൺ": "ण्", "ൻ": "न्", "ർ": "र्", "ൽ": "ल्", "ൾ": "ळ्", "ൿ": "क्"}
)
_ADDAK = regex.compile(r"ੱ(\p{L})?")


def has_brahmic(text: str) -> bool:
    return _BRAHMIC_LETTER.search(text) is not None


def language_of_word(word: str, usual: str) -> Language:
    """For an `INDIAN_WORD`: the usual language, unless the word is in another's script."""
    own = languages().get(usual)
    if own and _run_of(own.script).fullmatch(word):
        return own
    written = language_of_script(word)
    if written is None:  # Only signs that the scripts share, such as Vedic accents.
        return languages()["sa"]
    return own if own and own.script == written.script else written


@cache
def _run_of(script: str) -> regex.Pattern[str]:
    return regex.compile(rf"\p{{{script}}}+")


def sounded_scripts() -> frozenset[str]:
    """Those whose words can be turned into phonemes, whatever the voice."""
    return INDIAN | {each.script for each in languages().values() if each.phonology}


def to_devanagari(text: str) -> str:
    """Letter for letter. Gurmukhi's addak becomes the doubled consonant that it stands for."""
    doubled = _ADDAK.sub(
        lambda found: f"{found[1]}੍{found[1]}" if found[1] else "",
        unicodedata.normalize("NFC", text),
    )
    return unicodedata.normalize("NFC", doubled.translate(_TO_DEVANAGARI))


@cache
def scripts_of(language: str) -> frozenset[str]:
    """Its own, and Latin, in which any language borrows words."""
    if language in languages():
        return LATIN | {languages()[language].script}
    import langcodes  # Slow to import, and seldom needed.

    script = langcodes.get(language).maximize().script or "Latn"
    return LATIN | _MIXES.get(script, {script})


@cache
def outside(scripts: frozenset[str]) -> regex.Pattern[str]:
    """Finds words in any other script. A lone Greek letter is a symbol, and is read as one."""
    known = "".join(rf"\p{{Script={script}}}" for script in sorted(scripts))
    letter = rf"[^\P{{L}}{known}\p{{Common}}\p{{Inherited}}]"
    return regex.compile(
        rf"(?!\p{{Greek}}(?!\p{{Greek}})){letter}(?:{letter}|[\p{{M}}\u200c\u200d])*+"
    )


def script_name(word: str) -> str:
    name = unicodedata.name(word[0], "unknown").split()[0].title()
    return "Chinese" if name == "Cjk" else name
