"""Which words in Latin letters are Indian names, with Devanagari that shows how they sound."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import regex
import wordfreq

from vaak.text.name_lists import (
    ALSO_ENGLISH,
    EVERYDAY_WORDS,
    TITLES,
    corpus,
    english_lookalikes,
    entries,
)
from vaak.text.name_lists import listed as listed
from vaak.text.name_shapes import CERTAIN, LIKELY, PLAUSIBLE, indian_odds
from vaak.text.romanised import by_sound

_KNOWN_ENGLISH = 3.0  # In Zipf units: one word in a million.
_LONGEST_ACRONYM = 4
WORD = regex.compile(r"(?<![\w'])[A-Za-z]{1,30}(?!\w)(?!'(?!s\b)\w)")
_GAP = regex.compile(r"\.? (?:[A-Z]\.? ?)*")
# As in Bhave and Shinde, whose e is said. Stone and George have other syllables.
_CONSONANT = r"(?:[bcdgjkpst]h|[bdghjklmnprstvwyz])"
_ENDS_IN_E = regex.compile(rf"{_CONSONANT}?(?:(?:aa|[aeiou]){_CONSONANT}{{1,2}})+e")
_LIKE_KALE = regex.compile(rf"({_CONSONANT})a({_CONSONANT}e)")
# Such a word is a family name after a title if English seldom uses it, and its odds are over this.
_SELDOM_ENGLISH, _FAMILY_NAME_ODDS = 3.5, -2.0
# Tamil's and Malayalam's ழ is nearest to l. Azhar and Nuzhat have a z and an h.
_TAMIL_ZH = regex.compile(r"(?<=[aeiou])zh(?=[ceiopsu]|a[gklnv]|$|(?<=\w{6})a$)")
_SAID_N = regex.compile(r"[^aeiou][eio]n$")


def is_in_corpus(word: str) -> bool:
    return word.lower() in corpus()


def is_listed(word: str) -> bool:
    return word.lower() in entries()


@lru_cache(8192)
def _english_zipf(word: str) -> float:
    frequency: float = wordfreq.zipf_frequency(word, "en", "small")
    return frequency


def is_english(word: str) -> bool:
    return _english_zipf(word) >= _KNOWN_ENGLISH and not is_listed(word)


def names_in(text: str) -> Iterator[tuple[regex.Match[str], str]]:
    """Each word that is listed, or has a capital and looks Indian, with its Devanagari."""
    words = list(WORD.finditer(text))
    is_name = [_is_name(word[0]) for word in words]
    for place, word in enumerate(words):
        if is_name[place]:
            yield word, in_devanagari(word[0].lower())
        elif word[0].istitle() and _is_name_here(words, place, is_name):
            yield word, as_a_name(word[0].lower())


def names_in_a_mailbox(parts: list[str]) -> Iterator[tuple[int, str]]:
    """Before the @ of an address, a name needs no capital. Each comes with its place."""
    follows_name = False
    for place, typed in enumerate(map(str.lower, parts)):
        is_given_name = typed in corpus() and not is_english(typed)
        is_family_name = typed in entries(ALSO_ENGLISH) or _is_like_a_family_name(typed)
        if is_listed(typed) or is_given_name or (follows_name and is_family_name):
            follows_name = True
            yield place, as_a_name(typed)


def _is_name_here(words: list[regex.Match[str]], place: int, is_name: list[bool]) -> bool:
    """For one that is also English, such as Kale or Deep."""
    typed = words[place][0].lower()
    beside = [
        other
        for other, gap in ((place - 1, place), (place + 1, place + 1))
        if 0 < gap < len(words)
        and _GAP.fullmatch(words[0].string, words[gap - 1].end(), words[gap].start())
    ]
    is_led = place - 1 in beside and _leads_a_name(words, place - 1, is_name)
    if typed in entries(ALSO_ENGLISH):
        return is_led
    if is_led and _is_like_a_family_name(typed):
        return True
    is_expected = is_led or (place + 1 in beside and is_name[place + 1])
    return is_expected and (typed in corpus() or indian_odds(typed) > CERTAIN)


def _is_like_a_family_name(typed: str) -> bool:
    if not _ENDS_IN_E.fullmatch(typed):
        return False
    return _english_zipf(typed) < _SELDOM_ENGLISH and indian_odds(typed) > _FAMILY_NAME_ODDS


def _leads_a_name(words: list[regex.Match[str]], place: int, is_name: list[bool]) -> bool:
    word = words[place][0]
    is_initial = len(word) == 1 and word.isupper() and word not in "AI"
    return word in TITLES or is_initial or (is_name[place] and word.istitle())


@lru_cache(8192)
def _is_name(word: str) -> bool:
    typed = word.lower()
    if word.islower():  # Such as "ram", which is a name only with a capital.
        is_rare = _english_zipf(word) < _KNOWN_ENGLISH and word not in english_lookalikes()
        return is_listed(word) and (is_rare or word in entries(EVERYDAY_WORDS))
    if is_listed(word):
        return not (word.isupper() and len(word) <= _LONGEST_ACRONYM)
    if not word.istitle() or len(word) < 3 or typed in english_lookalikes():
        return False
    return typed in corpus() or indian_odds(typed) > (CERTAIN if is_english(word) else PLAUSIBLE)


def may_be_indian(word: str) -> bool:
    """For a word that is known to be a name."""
    typed = word.lower()
    if is_listed(word) or typed in entries(ALSO_ENGLISH) or typed in corpus():
        return True
    if _ENDS_IN_E.fullmatch(typed):
        return True
    needed = LIKELY if is_english(word) or typed in english_lookalikes() else PLAUSIBLE
    return len(word) > 1 and not word.isupper() and indian_odds(typed) > needed


def as_a_name(typed: str) -> str:
    """For a word that could be English, whose final e the models may take to be silent."""
    written = in_devanagari(typed)
    if is_listed(typed) or typed in entries(ALSO_ENGLISH) or not _ENDS_IN_E.fullmatch(typed):
        return written
    if parts := _LIKE_KALE.fullmatch(typed):
        return by_sound(f"{parts[1]}aa{parts[2]}")
    return regex.sub(r"(?<=[क-ह़])$", "े", written)


@lru_cache(8192)
def in_devanagari(typed: str) -> str:
    from vaak.text.name_spelling import spelling  # numpy is slow to import.

    if known := listed(typed) or listed(typed, ALSO_ENGLISH):
        return known
    guess = spelling(_TAMIL_ZH.sub("l", typed))
    # The models have learnt Hindi's plurals, which end in a nasal vowel. A name's n is said.
    return regex.sub("[ंँ]$", "न", guess) if _SAID_N.search(typed) else guess
