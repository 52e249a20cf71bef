"""Hindi typed in Latin letters, put into Devanagari. The English words among it stay English.

Each word is looked up in a list of Hindi words by its consonants, and scored by how common the
match is and how well it fits. Then a word's neighbours settle those, such as "main" and "to",
that are both Hindi and English.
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
from vaak.text.mapped import MappedText
from vaak.text.romanised import by_sound, romanised, tables

# Scores are in Zipf units: 3 is one word in a million, and 6 one in a thousand.
_EDIT_COST, _LENGTH_COST, _SWITCH_COST = 1.4, 0.35, 1.0
_LITTLE_WORD_COST = 1.5
_UNLISTED_SCORE, _EVERYDAY_HINDI = 2.2, 4.5
_KNOWN_ENGLISH, _ENGLISH_LEAD = 3.0, 0.6
# Whoever has Devanagari at hand uses Latin letters for English.
_LEAD_AMONG_DEVANAGARI = 1.5
_WORD = regex.compile(r"(?<![\w'])[A-Za-z]{1,30}(?:'[a-z]+)?(?![\w'])")
_SAME_SOUND = {
    "aa": "a",
    "ee": "i",
    "oo": "u",
    "w": "v",
    "ph": "f",
    "z": "j",
    "q": "k",
    "x": "ks",
    "chh": "ch",
    "ei": "e",
}
_E_BESIDE_H = regex.compile(r"eh(?:e(?=[^aeiou]))?")
_GLIDE = regex.compile(r"(?<=[aiu])y(?=[ei])|(?<=([^aeiou]))\1")
_NOT_SKELETON = regex.compile(r"(?<=[^aeiou])h|(?<=[aeiou])n(?![aeiou])|[aeiou]")
_DEVANAGARI_WORD = regex.compile(r"[ँ-्]+")
_SPELLING = regex.compile(r"\L<spellings>", spellings=list(_SAME_SOUND))


def _plain(roman: str) -> str:
    """Without the differences that people make freely, as in "kehna" and "kahna"."""
    roman = _SPELLING.sub(lambda found: _SAME_SOUND[found[0]], roman)
    roman = _E_BESIDE_H.sub(lambda found: "aha"[: len(found[0])], roman)
    return _GLIDE.sub("", roman).replace("mb", "nb").replace("mp", "np")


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


@lru_cache(maxsize=8192)
def _as_hindi(typed: str) -> tuple[float, str]:
    if usual := tables()["words"].get(typed) or names.listed(typed):
        return wordfreq.zipf_frequency(usual, "hi"), usual
    plain = _plain(typed)
    best = _UNLISTED_SCORE, by_sound(typed)
    for word, roman, its_plain in _hindi_words().get(_skeleton(plain), ()):
        # A final nasal vowel is often typed without its n.
        edits: float = Levenshtein.distance(plain, its_plain)
        if word[-1] in "ँं":
            edits = min(edits, 0.3 + Levenshtein.distance(plain, its_plain[:-1]))
        if edits < 2.5:
            cost = _EDIT_COST * edits + _LENGTH_COST * Levenshtein.distance(typed, roman)
            best = max(best, (wordfreq.zipf_frequency(word, "hi") - cost, word))
    return best


def _scores(typed: str, english_lead: float) -> tuple[float, float]:
    """As English, and as Hindi."""
    if (
        (typed.isupper() and typed.lower() not in tables()["words"])
        or len(typed) == 1
        or "'" in typed
    ):
        return 1, -9
    english = wordfreq.zipf_frequency(typed, "en", "small")
    lead = english_lead if english >= _KNOWN_ENGLISH else 0
    return max(english, 1) + lead, _as_hindi(typed.lower())[0]


def _hindi_places(scores: list[tuple[float, float]]) -> list[bool]:
    """The best choice of language for every word, where each switch has a cost (Viterbi)."""
    paths: list[tuple[float, list[bool]]] = [(0, []), (0, [])]
    for pair in scores:
        extended = []
        for is_hindi in (False, True):
            stay, (other_total, other_path) = paths[is_hindi], paths[not is_hindi]
            total, path = max(stay, (other_total - _SWITCH_COST, other_path))
            extended.append((total + pair[is_hindi], [*path, is_hindi]))
        paths = extended
    return max(paths)[1]


def in_devanagari(sentence: MappedText, unread: MappedText) -> MappedText:
    """Words that a rule has read out of an address or a file's name stay as they are."""
    typed = {unread.span(*word.span()) for word in names.WORD.finditer(unread.text)}
    edits = sorted(_edits(sentence.text))
    return sentence.replace(edit for edit in edits if sentence.span(*edit[:2]) in typed)


def _is_hindi(word: str) -> bool:
    """An everyday word, whatever its capitals."""
    typed = word.lower()
    if typed in tables()["words"]:
        return True
    is_other = names.is_listed(word) or names.is_english(word)
    return not is_other and _as_hindi(typed)[0] >= _EVERYDAY_HINDI


def _edits(text: str) -> Iterator[tuple[int, int, str]]:
    """A name is never taken for the word that it is most like."""
    named = {word.start(): name for word, name in names.names_in(text) if not _is_hindi(word[0])}
    words = []
    for word in _WORD.finditer(text):
        is_proper = word[0].istitle() and any(map(str.isalpha, text[: word.start()]))
        if word.start() in named:
            if "'" not in word[0]:  # With its 's, it is left to the voice.
                yield *word.span(), named[word.start()]
        elif not is_proper or _is_hindi(word[0]):
            words.append(word)
    has_devanagari = len(regex.findall(r"\p{Devanagari}+", text)) > len(words) / 2
    lead = _LEAD_AMONG_DEVANAGARI if has_devanagari else _ENGLISH_LEAD
    scores = [_scores(word[0], lead) for word in words]
    if 3 * sum(as_hindi > as_english + 1 for as_english, as_hindi in scores) > len(words):
        # What Hindi borrows are nouns and verbs, so its little words, such as "do", are its own.
        scores = [
            (as_english - _LITTLE_WORD_COST * (word[0].lower() in tables()["words"]), as_hindi)
            for word, (as_english, as_hindi) in zip(words, scores, strict=True)
        ]
    places = _hindi_places(scores)
    hindi = (word for word, is_hindi in zip(words, places, strict=True) if is_hindi)
    yield from ((*word.span(), _as_hindi(word[0].lower())[1]) for word in hindi)
