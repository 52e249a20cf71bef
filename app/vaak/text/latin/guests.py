"""Hindi words that are guests in an English sentence, such as the name of a dish or a scheme."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from vaak.text import names
from vaak.text.latin.spellings import english_score, listed_english_score, may_be_hindi, spellings
from vaak.text.name_lists import EVERYDAY_WORDS, english_lookalikes, entries
from vaak.text.name_shapes import LIKELY, indian_odds

# Natural logs of a word's probability in English.
_UNCOMMON, _ALL_BUT_UNKNOWN = -10.0, -15.0
# A word's Hindi reading must lead its English one by this, unless a neighbour vouches for it.
_LEAD = 4.0
_WORST_FIT, _NEIGHBOURS_ODDS = -2.5, -1.5
_SHORTEST = 3


def guests_in(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """The place of each, with its Devanagari."""
    words = list(names.WORD.finditer(text))
    sure = {word.span(): spelling for word in words if (spelling := _guest(word[0]))}
    yield from sure.items()
    for first, second in pairwise(words):
        if text[first.end() : second.start()] != " " or first[0].islower() != second[0].islower():
            continue
        for word, other in ((first, second), (second, first)):
            is_vouched = other.span() in sure or other[0].lower() in entries(EVERYDAY_WORDS)
            if is_vouched and word.span() not in sure:
                spelling = _beside_a_guest(word[0], word is first)
                yield from [(word.span(), spelling)] if spelling else []


def are_only_guests(sentence: str, places: set[tuple[int, int]]) -> bool:
    """Whether the words at these places are all guests, with at least as much English around."""
    is_mostly_english = len(names.WORD.findall(sentence)) >= 2 * len(places)
    unlisted = {place for place in places if not names.is_listed(sentence[slice(*place)])}
    return is_mostly_english and unlisted <= dict(guests_in(sentence)).keys()


def _guest(word: str) -> str | None:
    typed = word.lower()
    if word.isupper() or not _is_unknown(typed):
        return None
    return _hindi_word(typed, _LEAD) if may_be_hindi(typed) else None


def _beside_a_guest(word: str, comes_first: bool) -> str | None:
    """A word that English knows is part of the phrase only if it comes first."""
    typed = word.lower()
    if word.isupper() or len(word) < _SHORTEST:
        return None
    if _is_unknown(typed):
        return names.in_devanagari(typed) if indian_odds(typed) > LIKELY else None
    is_doubtful = listed_english_score(typed) < _UNCOMMON and indian_odds(typed) > _NEIGHBOURS_ODDS
    spelling = _hindi_word(typed, 0) if comes_first and is_doubtful else None
    return names.in_devanagari(typed) if spelling and word.istitle() else spelling


def _is_unknown(typed: str) -> bool:
    return listed_english_score(typed) < _ALL_BUT_UNKNOWN and typed not in english_lookalikes()


def _hindi_word(typed: str, lead: float) -> str | None:
    for best in spellings(typed, "hi")[:1]:
        is_known = best.row is not None and best.fit > _WORST_FIT
        if is_known and best.score > english_score(typed) + lead:
            return best.text
    return None
