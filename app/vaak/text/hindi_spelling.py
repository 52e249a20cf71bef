"""The Hindi word that was meant by one in Latin letters, with a score for how likely it is.

A word is looked up in a list of Hindi words by its consonants, and scored by how common the match
is and how well it fits. Scores are in Zipf units: 3 is one word in a million, and 6 one in a
thousand.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby

import regex
import wordfreq
from rapidfuzz.distance import Levenshtein

from vaak.text import names
from vaak.text.romanised import by_sound, romanised, tables

UNLISTED_SCORE = 2.2
_EDIT_COST, _LENGTH_COST, _INFLECTION_COST = 1.4, 0.35, 0.3
_SAME_SOUND, _INFINITIVE_ENDING = tables()["same_sound"], tables()["infinitive"]
_E_BESIDE_H = regex.compile(r"eh(?:e(?=[^aeiou]))?")
_GLIDE = regex.compile(r"(?<=[aiu])y(?=[ei])|(?<=([^aeiou]))\1")
_NOT_SKELETON = regex.compile(r"(?<=[^aeiou])h|(?<=[aeiou])n(?![aeiou])|[aeiou]")
_DEVANAGARI_WORD = regex.compile(r"[ँ-्]+")
_INFINITIVE = regex.compile(r"(?P<root>.+(?:(?P<vowel>[ा-ौ])|.))" + _INFINITIVE_ENDING["written"])
_AUXILIARY = regex.compile(tables()["patterns"]["joined_verbs"])
_SPELLING = regex.compile(r"\L<spellings>", spellings=list(_SAME_SOUND))
_FINAL_EY = regex.compile("(?<=..)ey$")  # "Agley" for "agle".
_LONG_VOWEL = regex.compile("aa|ee|oo")


def _same_sound(spelling: regex.Match[str]) -> str:
    return _SAME_SOUND[spelling[0]]


def _plain(roman: str) -> str:
    """Without the differences that people make freely, as in "kehna" and "kahna"."""
    roman = _SPELLING.sub(_same_sound, roman)
    roman = _E_BESIDE_H.sub(lambda found: "aha"[: len(found[0])], roman)
    roman = _GLIDE.sub("", roman)
    for typed, plain in tables()["nasal_before_lips"].items():
        roman = roman.replace(typed, plain)
    return roman


def _skeleton(plain: str) -> str:
    consonants = _NOT_SKELETON.sub("", plain)
    return ("a" if plain[:1] in "aeiou" else "") + "".join(c for c, _ in groupby(consonants))


@cache
def _hindi_words() -> dict[str, list[tuple[str, str, str]]]:
    """By skeleton: each word, in Latin letters as well as it can be, and in their plain form."""
    index = defaultdict(list)
    for word in wordfreq.iter_wordlist("hi"):
        if _DEVANAGARI_WORD.fullmatch(word) and (roman := romanised(word)):
            plain = _plain(roman)
            index[_skeleton(plain)].append((word, roman, plain))
    return dict(index)


def is_spelt_alike(typed: str, word: str) -> bool:
    """But for the length of its vowels."""
    one, other = (_LONG_VOWEL.sub(_same_sound, each) for each in (typed, romanised(word)))
    return one == other


@lru_cache(maxsize=8192)
def as_hindi(typed: str) -> tuple[float, str]:
    if usual := tables()["words"].get(typed) or names.listed(typed):
        return wordfreq.zipf_frequency(usual, "hi"), usual
    typed = _FINAL_EY.sub("e", typed)
    return max([_closest(typed), *_as_inflected_verb(typed), *_as_joined_verbs(typed)])


def _as_joined_verbs(typed: str) -> Iterator[tuple[float, str]]:
    """People type "karsakte" for two words."""
    if joined := _AUXILIARY.fullmatch(typed):
        (score, verb), (_, auxiliary) = map(as_hindi, joined.groups())
        infinitive = verb + _INFINITIVE_ENDING["written"]
        if is_spelt_alike(joined[1], verb) and wordfreq.zipf_frequency(infinitive, "hi"):
            yield score - 2 * _EDIT_COST, f"{verb} {auxiliary}"


def _as_inflected_verb(typed: str) -> Iterator[tuple[float, str]]:
    """The word list has a verb's infinitive, but few of its polite and future forms."""
    for ending, forms in tables()["verb_endings"].items():
        stem = typed.removesuffix(ending)
        if not 1 < len(stem) < len(typed):
            continue
        infinitive, is_open = stem + _INFINITIVE_ENDING["typed"], stem[-1] in "aiou"
        plain = _plain(infinitive)
        for word, roman, its_plain in _hindi_words().get(_skeleton(plain), ()):
            verb = _INFINITIVE.fullmatch(word)
            if verb and its_plain == plain and is_open == bool(verb["vowel"]):
                cost = _INFLECTION_COST + _LENGTH_COST * Levenshtein.distance(infinitive, roman)
                inflected = verb["root"] + forms.split()[is_open]
                yield wordfreq.zipf_frequency(word, "hi") - cost, inflected


def _closest(typed: str) -> tuple[float, str]:
    plain = _plain(typed)
    best = UNLISTED_SCORE, by_sound(typed)
    for word, roman, its_plain in _hindi_words().get(_skeleton(plain), ()):
        # A final nasal vowel is often typed without its n.
        edits: float = Levenshtein.distance(plain, its_plain)
        if word[-1] in "ँं":
            edits = min(edits, 0.3 + Levenshtein.distance(plain, its_plain[:-1]))
        if edits < 2.5:
            cost = _EDIT_COST * edits + _LENGTH_COST * Levenshtein.distance(typed, roman)
            best = max(best, (wordfreq.zipf_frequency(word, "hi") - cost, word))
    return best
