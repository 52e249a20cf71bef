"""Tells a borrowed English word, as "seat" for सीट, from a chance likeness, as "mere" for मेरे."""

from functools import cache

import regex
from rapidfuzz.distance import Levenshtein

from vaak.engines.phonemes import espeak
from vaak.text.aksharas import aksharas, drop_final_vowel
from vaak.text.scripts import to_devanagari

# Each broad sound, with its English phonemes and its letters. Any other is passed over.
BROAD = {
    "k": "kɡकखगघ",
    "p": "pbfपफबभ",
    "T": "tdटठडढ",
    "t": "θðतथदध",
    "s": "szʃʒचछजझशषस",
    "n": "nmŋनमणङञऩंँ",
    "l": "lलळऴ",
    "a": "aæɐɑʌəɜअआ",
    "e": "eɛएऎऐऍॲ",
    "i": "iɪइई",
    "o": "oɒɔओऒऔऑ",
    "u": "uʊउऊ",
}
SOUND = {each: broad for broad, members in BROAD.items() for each in members}
GLIDES = {"eɪ": "e", "əʊ": "o", "tʃ": "ʃ", "dʒ": "ʒ"}
REPEAT = regex.compile(r"(.)\1+")
MOST_UNLIKE = 0.34


def broad(symbols: str) -> str:
    return REPEAT.sub(r"\1", "".join(SOUND.get(each, "") for each in symbols))


@cache
def in_english(typed: str) -> str:
    said = "".join(map("".join, espeak.phonemes(espeak.Alphabet("en"), typed)))
    for glide, plain in GLIDES.items():
        said = said.replace(glide, plain)
    return broad(said)


def sounds_english(typed: str, word: str) -> bool:
    parts = aksharas(to_devanagari(word).replace("ऱ्ऱ", "ट"))
    drop_final_vowel(parts, after_clusters=True)
    native = broad("".join(part.consonant + part.vowel + part.mark for part in parts))
    english = in_english(typed)
    if not (native and english):
        return False
    if "T" in english and "t" in native and "T" not in native:
        return False  # An English t or d is borrowed as a retroflex, so बंद is not "band".
    if english[-1] not in "aeiou":
        native = native.removesuffix("u") or native  # The south adds it to a final consonant.
        if native[-1] in "eio":
            return False
    # Vowels are borrowed more loosely than consonants, so a consonant counts twice.
    doubled = (regex.sub("[^aeiou]", r"\g<0>\g<0>", each) for each in (native, english))
    return Levenshtein.normalized_distance(*doubled) <= MOST_UNLIKE
