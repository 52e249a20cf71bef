"""Indian names in Latin letters, as Devanagari that shows how they are said.

Latin spelling does not tell a from ā, or t from ṭ. So a name is taken from a list; or else from a
Hindi word that has just its letters; or else it is put together from listed parts and by rule.
"""

from __future__ import annotations

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

import regex
import wordfreq

from vaak.files import asset, read_text
from vaak.text.name_shapes import letter_runs, log_odds, surroundings
from vaak.text.romanised import by_sound, romanised, tables

# In Zipf units, where 3 is one word in a million.
_KNOWN_ENGLISH = 3.0
_EVERYDAY_WORDS = "# Everyday words"
# The log odds of being Indian that a word needs: where a name is expected, elsewhere, and if it is
# also an English word.
_PLAUSIBLE, _LIKELY, _CERTAIN = -3.5, 0.0, 4.0
_RULES = tomllib.loads(read_text(asset("name-rules.toml")))
WORD = regex.compile(r"(?<![\w'])[A-Za-z]{1,30}(?!\w)(?!'(?!s\b)\w)")
_SHORTEST_PART = 5
_SHORT_A = regex.compile(r"(?<![aeiouā])a(?![aeiou]|$)")
_INSIDE_A_SOUND = regex.compile(_RULES["one_sound"])
_RESPELLINGS = [(regex.compile(pattern), spelling) for pattern, spelling in _RULES["respellings"]]


@cache
def _entries(heading: str = "#") -> dict[str, str]:
    """From this heading on, by plain spelling. An ending keeps its hyphen."""
    entries = {}
    text = read_text(asset("names.txt"))
    for line in text[text.index(heading) :].splitlines():
        for entry in () if line.startswith("#") else line.split():
            marked, _, said = unicodedata.normalize("NFC", entry).partition("=")
            plain = unicodedata.normalize("NFD", marked).encode("ascii", "ignore").decode()
            entries[plain] = said or marked.strip("-")
    return entries


def is_listed(word: str) -> bool:
    return word.lower() in _entries()


def listed(word: str) -> str | None:
    said = _entries().get(word.lower())
    return said if said is None or regex.match(r"\p{Devanagari}", said) else by_sound(said)


@lru_cache(8192)
def _english_zipf(word: str) -> float:
    frequency: float = wordfreq.zipf_frequency(word, "en", "small")
    return frequency


def is_english(word: str) -> bool:
    return _english_zipf(word) >= _KNOWN_ENGLISH and not is_listed(word)


def looks_indian(word: str, is_expected: bool = False) -> bool:
    odds = log_odds("indian", letter_runs(word.lower()))
    needed = _CERTAIN if is_english(word) else _PLAUSIBLE if is_expected else _LIKELY
    return len(word) > 2 and odds > needed


def names_in(text: str) -> Iterator[tuple[regex.Match[str], str]]:
    """Each word that is listed, or has a capital and looks Indian, with its Devanagari."""
    words = list(WORD.finditer(text))
    is_name = [_is_name(word[0]) for word in words]
    for place, word in enumerate(words):
        has_title = place > 0 and words[place - 1][0] in _RULES["titles"]
        is_expected = has_title or any(is_name[max(0, place - 1) : place + 2])
        if is_name[place] or (is_expected and word[0].istitle() and looks_indian(word[0], True)):
            yield word, by_rule(word[0].lower())


@lru_cache(8192)
def _is_name(word: str) -> bool:
    if word.islower():  # Such as "ram", which is a name only with a capital.
        is_rare = _english_zipf(word) < _KNOWN_ENGLISH
        return is_listed(word) and (is_rare or word in _entries(_EVERYDAY_WORDS))
    is_acronym = word.isupper() and len(word) < _SHORTEST_PART
    return not is_acronym and (is_listed(word) or (word.istitle() and looks_indian(word)))


@lru_cache(8192)
def by_rule(typed: str) -> str:
    return listed(typed) or _hindi_word(typed) or by_sound(_marked(typed))


def _letters(roman: str) -> str:
    """Without what a typed name cannot be trusted to show."""
    for longer, shorter in _RULES["unshown"].items():
        roman = roman.replace(longer, shorter)
    return roman


def _hindi_word(typed: str) -> str | None:
    """The commonest that has these letters, and a long vowel wherever the name shows one."""
    for word, roman in _hindi_words(_letters(typed)[0]).get(_letters(typed), ()):
        if all(roman.count(long) >= typed[:-2].count(long) for long in ("aa", "ee", "oo")):
            return word
    return None


@cache
def _hindi_words(initial: str) -> dict[str, list[tuple[str, str]]]:
    """Those that are typed with this first letter. All of them would take a second."""
    letters = tables()["letters"].items()
    initials = tuple(letter for letter, roman in letters if _letters(roman)[0] == initial)
    index = defaultdict(list)
    for word in wordfreq.iter_wordlist("hi"):
        if word.startswith(initials) and len(word) > 2:
            whole = romanised(word, drops_vowels=False)
            final = whole.removesuffix("a") if regex.search("[क-ह़]$", word) else whole
            for roman in dict.fromkeys((romanised(word), final)):
                index[_letters(roman)].append((word, roman))
    return dict(index)


def _marked(typed: str) -> str:
    """With the sounds of the listed parts that cover most of it, the fewer the better."""
    letters = list(typed)
    for vowel in _SHORT_A.finditer(typed):
        if log_odds("long", surroundings(typed, vowel.start())) > 0:
            letters[vowel.start()] = "ā"
    best: list[tuple[float, str]] = [(0, "")]
    for end, letter in enumerate(letters, start=1):
        choices = [(best[-1][0], best[-1][1] + letter)]
        for start in range(end - 1):
            if said := _part(typed, start, end):
                choices.append((best[start][0] + (end - start) ** 2, best[start][1] + said))
        best.append(max(choices))
    marked = best[-1][1]
    for pattern, spelling in _RESPELLINGS:
        marked = pattern.sub(spelling, marked)
    return marked


def _part(typed: str, start: int, end: int) -> str | None:
    if any(_INSIDE_A_SOUND.match(typed, max(0, edge - 1), edge + 1) for edge in (start, end)):
        return None
    part = typed[start:end]
    said = _entries().get(part) if len(part) >= _SHORTEST_PART else None
    if start > 1 and end == len(typed):
        said = _entries().get(f"-{part}", said)
    return None if said is None or regex.match(r"\p{Devanagari}", said) else said
