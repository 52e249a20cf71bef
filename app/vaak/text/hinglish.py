"""Hindi typed in Latin letters, put into Devanagari. The English words among it stay English.

Each word has a score as Hindi and as English, in Zipf units. Its neighbours settle those, such as
"main" and "to", that are both.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import regex
import wordfreq

from vaak.core import Word, text_of
from vaak.text import names
from vaak.text.hindi_spelling import UNLISTED_SCORE, as_hindi, is_spelt_alike
from vaak.text.mapped import MappedText
from vaak.text.romanised import tables
from vaak.text.words import located

_SWITCH_COST, _LITTLE_WORD_COST = 1.0, 1.8
_EVERYDAY_HINDI = 4.5
_KNOWN_ENGLISH, _COMMON_ENGLISH, _ENGLISH_LEAD = 3.0, 3.5, 0.6
_PREVIOUS_WORD = regex.compile(r"(\w+) \Z", regex.REVERSE)
_CAPITALS = regex.compile(r"\b[A-Z]{2,}\b")
_DEVANAGARI_WORD = regex.compile(r"\p{Devanagari}+")
_PATTERNS = tables()["patterns"]
_WORD = regex.compile(
    rf"(?<![\w'])(?!{_PATTERNS['english_verb']})[A-Za-z]{{1,30}}(?:'[a-z]+)?(?![\w'])"
)
_ENGLISH_SPELLING = regex.compile(_PATTERNS["english_spelling"])


def _scores(typed: str) -> tuple[float, float]:
    """As English, and as Hindi."""
    if (
        (typed.isupper() and typed.lower() not in tables()["words"])
        or len(typed) == 1
        or "'" in typed
    ):
        return 1, -9
    english = wordfreq.zipf_frequency(typed, "en", "small")
    lead = _ENGLISH_LEAD if english >= _KNOWN_ENGLISH else 0
    hindi = -9 if _is_borrowed(typed.lower(), english) else as_hindi(typed.lower())[0]
    return max(english, 1) + lead, hindi


def _is_borrowed(typed: str, english: float) -> bool:
    """Hindi borrows single words, so Hindi neighbours must not turn "seat" into सात."""
    if len(typed) < 3 or typed in tables()["words"]:
        return False
    hindi, word = as_hindi(typed)
    if hindi == UNLISTED_SCORE:
        return english >= _KNOWN_ENGLISH or bool(_ENGLISH_SPELLING.search(typed))
    is_rarer = len(typed) > 3 and hindi < english - _ENGLISH_LEAD
    return english >= _COMMON_ENGLISH and (is_rarer or not is_spelt_alike(typed, word))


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


def unshouted(sentence: MappedText) -> MappedText:
    """With small letters for Hindi that was typed in capitals, which would else be spelt."""
    shouted = _CAPITALS.findall(sentence.text)
    hindi = {word for word in shouted if _is_hindi(word) or _is_likelier_hindi(word.lower())}
    if 2 * sum(word in hindi for word in shouted) <= len(shouted):
        return sentence
    return sentence.sub(_CAPITALS, lambda word: word[0].lower() if word[0] in hindi else word[0])


def _is_likelier_hindi(typed: str) -> bool:
    english, hindi = _scores(typed)
    return hindi > max(english + 1, _EVERYDAY_HINDI)


def in_devanagari(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    """A resolver that respells."""
    found = (((start, end), spelling) for start, end, spelling in _edits(text_of(words)))
    for index, spelling in located(words, found):
        yield index, words[index]._replace(text=spelling, language="hi")


def _is_hindi(word: str) -> bool:
    """An everyday word, whatever its capitals, unless they make it a listed name."""
    typed = word.lower()
    if usual := tables()["words"].get(typed):
        return not word.istitle() or names.listed(word) in (None, usual)
    is_other = names.is_listed(word) or names.is_english(word)
    return not is_other and as_hindi(typed)[0] >= _EVERYDAY_HINDI


def _edits(text: str) -> Iterator[tuple[int, int, str]]:
    """A name is never taken for the word that it is most like."""
    if len(_DEVANAGARI_WORD.findall(text)) > len(_WORD.findall(text)):
        yield from _listed_among_devanagari(text)
        return
    named = {word.start(): name for word, name in names.names_in(text) if not _is_hindi(word[0])}
    words = []
    for word in _WORD.finditer(text):
        is_proper = word[0].istitle() and any(map(str.isalpha, text[: word.start()]))
        if word.start() in named:
            if "'" not in word[0]:  # With its 's, it is left to the voice.
                yield *word.span(), named[word.start()]
        elif not is_proper or _is_hindi(word[0]):
            words.append(word)
    scores = [_scores(word[0]) for word in words]
    if 3 * sum(hindi > english + 1 for english, hindi in scores) > len(words):
        # What Hindi borrows are nouns and verbs, so its little words, such as "do", are its own.
        scores = [
            (english - _LITTLE_WORD_COST * (word[0].lower() in tables()["words"]), hindi)
            for word, (english, hindi) in zip(words, scores, strict=True)
        ]
    places = _hindi_places(scores)
    hindi = (word for word, is_hindi in zip(words, places, strict=True) if is_hindi)
    yield from ((*word.span(), _in_its_place(word)) for word in hindi)


def _listed_among_devanagari(text: str) -> Iterator[tuple[int, int, str]]:
    """Whoever has Devanagari at hand uses Latin letters for English words and for brands."""
    for word in _WORD.finditer(text):
        if word[0] in tables()["words"] and not names.is_english(word[0]):
            yield *word.span(), tables()["words"][word[0]]
        elif word[0].istitle() and (name := names.listed(word[0])):
            yield *word.span(), name


def _in_its_place(word: regex.Match[str]) -> str:
    """A few spellings are one word after a noun, and another anywhere else."""
    typed, rules = word[0].lower(), tables()["after_a_noun"]
    previous = _PREVIOUS_WORD.search(word.string, max(0, word.start() - 30), word.start())
    is_after_a_noun = previous and previous[1].lower() not in rules["not_nouns"].split()
    if typed not in rules or not is_after_a_noun:
        return as_hindi(typed)[1]
    is_subject = regex.search(rules["first_person"], word.string, pos=word.end())
    return as_hindi(typed)[1] if is_subject else rules[typed]
