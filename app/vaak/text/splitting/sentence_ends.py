"""Whether a sentence ends at a mark of punctuation."""

from __future__ import annotations

import calendar
from functools import cache
from typing import NamedTuple

import regex

from vaak.text.abbreviations import as_typed
from vaak.text.languages import languages, sentence_marks
from vaak.text.reading.wording import wording
from vaak.text.spelling import canonical

SHORTEST_CLAUSE = 10

_STOP = rf"""(?P<stop>[.!?…|{sentence_marks()}]{{1,12}})(?P<closers>["'”’»)\]]{{0,4}})"""
CANDIDATE = regex.compile(rf"(?P<clause>[,;:])|{_STOP}")
_FINAL_STOP = regex.compile(rf"{_STOP}\s*+\Z")
_LAST_WORD = regex.compile(r"[\w.]{0,24}\Z", regex.REVERSE)
_NEXT_WORD = regex.compile(r"(?P<word>\w{1,12}+)(?=.)|\W")
_SYLLABLE = regex.compile(r"(?![A-Za-z])\p{L}\p{M}*+(?:(?<=\p{ccc=Virama})\p{L}\p{M}*+)?")
_DANDAS = frozenset(sentence_marks() + "|")  # A pipe is typed for a danda.
_NUMBERED = ("identifier", "code", "telephone", "address")
_STREET = regex.compile(r"\p{Lu}\w+ \L<short>\Z", regex.REVERSE, short=languages()["en"].streets)
_DAY = regex.compile(r"\b\d\d? \w+\Z", regex.REVERSE)
_BARE_NUMBER = regex.compile(rf"(?<![\d{sentence_marks()}])\d+\Z", regex.REVERSE)


class _Abbreviations(NamedTuple):
    """By whether they end a sentence. English ones turn up in any text."""

    never: frozenset[str]
    before_a_capital: frozenset[str]
    unless_a_number_follows: dict[str, str]


@cache
def _abbreviations(code: str) -> _Abbreviations:
    # Without a language of its own script, such as under an English voice, text still has titles.
    others = [each for each in languages().values() if each.script != "Latin"]
    own = languages().get(code)
    sharing = [each for each in others if not own or each.script != own.script]
    never: set[str] = set()
    maybe: set[str] = set()
    numbered: dict[str, str] = {}
    for language in [languages()["en"], *sharing, *([own] if own else [])]:
        shorts = as_typed(language.abbreviations)
        numbered |= as_typed(language.before_number)
        never.update(shorts, language.rupee_marks, language.spoken_hour_words)
        # Each part of an Indian one, as its parts may be spaced.
        parts = (
            p
            for each in (*shorts, *language.units, *language.rupee_marks)
            if not each.isascii()
            for p in each.split(".")[:-1]
        )
        never.update(f"{part.strip()}." for part in parts)
        initials = [*language.initials, *(language.letters if language.script != "Latin" else ())]
        never.update(f"{initial}." for initial in initials)
        never.update(unit for unit in language.units if unit.endswith("."))
        maybe.update(language.closing_abbreviations)
    maybe.update(f"{month[:length]}." for month in calendar.month_name[1:] for length in (3, 4))
    maybe -= {"June.", "July."}
    # Case counts, or "a fig." would end no sentence for the sake of "Fig. 2".
    return _Abbreviations(
        frozenset({*never, *map(str.upper, never)}),
        frozenset({*maybe, *map(str.upper, maybe)}),
        numbered | {short.upper(): said for short, said in numbered.items()},
    )


class SentenceEnds:
    def __init__(self, language: str) -> None:
        own = languages().get(language)
        self._never, self._maybe, self._numbered = _abbreviations(language if own else "")
        self._short_words = own.short_words if own else None
        self._after_number = own.after_number if own else {}
        self._fraction_marks = own.fraction_marks if own else {}

    def ends_at(self, candidate: regex.Match[str], at_clauses: bool) -> bool | None:
        """For a match of `CANDIDATE`. None means that it depends on text still to come."""
        text, start, stop = candidate.string, candidate.start(), candidate["stop"]
        if not stop and not (at_clauses and start >= SHORTEST_CLAUSE):
            return False
        after = text[candidate.end() : candidate.end() + 2]
        if not after:
            return None
        if not stop:
            is_inside = text[start - 1].isdigit() or f"{_word_before(candidate)}:" in self._never
            return after[0].isspace() and not is_inside  # As in "March 3, 2026".
        if not _DANDAS.isdisjoint(stop):
            return not self._is_part_of_a_number(candidate, after)
        if after[0] == " " and _STREET.search(text, max(0, start - 30), start):
            return _opens_a_sentence(_NEXT_WORD.match(text, candidate.end() + 1))
        if self._is_title(candidate):
            return False
        if not after[0].isspace():
            return self._ends_unspaced(text[max(0, start - 2) : start], stop, after)
        return self._ends_before(candidate, _NEXT_WORD.match(text, candidate.end() + 1))

    def may_end(self, text: str) -> bool:
        """Whether the text closes with a stop that could be a sentence's."""
        final = _FINAL_STOP.search(text)
        if final is None or self._is_title(final):
            return False
        return not self._numbered.get(_word_before(final) + final["stop"])

    def _is_part_of_a_number(self, danda: regex.Match[str], after: str) -> bool:
        """It parts the numbers of a date, and in some languages it marks a fraction."""
        text, start = danda.string, danda.start()
        if not text[start - 1 : start].isdigit():
            return False
        if danda["stop"] in self._fraction_marks:
            return _BARE_NUMBER.search(text, max(0, start - 4), start) is not None
        return after[0].isdigit() and danda["stop"] == "।"

    def _is_title(self, candidate: regex.Match[str]) -> bool:
        if candidate["stop"] != "." or candidate["closers"]:
            return False
        word = _word_before(candidate)
        return (
            f"{word}." in self._never
            or f"{word.rpartition('.')[2]}." in self._never
            or self._is_initial(word)
        )

    def _is_initial(self, word: str) -> bool:
        """One Indian syllable that is no word, or the last of a row such as ம.தி.மு.க."""
        earlier, _, last = word.rpartition(".")
        if self._short_words is None or last in self._short_words or not _SYLLABLE.fullmatch(last):
            return False
        return not earlier or not earlier[-1].isdigit()

    def _ends_before(
        self, candidate: regex.Match[str], next_word: regex.Match[str] | None
    ) -> bool | None:
        """There is no `next_word` until the whole of it has come."""
        text, start, stop = candidate.string, candidate.start(), candidate["stop"]
        following = text[candidate.end() + 1 : candidate.end() + 2]
        if candidate["closers"] or stop.endswith(("..", "…")):
            return not (following.islower() or following.isdigit()) if following else None
        if stop != ".":
            return True
        word = _word_before(candidate)
        cues = wording("en").cues
        if f"{word.rpartition('.')[2]}." in self._numbered:
            is_a_month = f"{word}." in self._after_number
            follows_a_day = is_a_month and _DAY.search(text, max(0, start - 12), start)
            if not following or following.isdigit() or following.islower() or follows_a_day:
                return False if following else None
            if _labels_a_code(text, start):
                return _opens_a_sentence(next_word)
        if f"{word.lstrip('0123456789')}." in self._maybe:
            if next_word is None:
                return None
            return following.isupper() and "time_zone" not in cues.of(next_word[0])
        is_initial = len(word.rpartition(".")[2]) == 1 and text[start - 1].isupper()
        if not is_initial or (word == "I" and text[start - 3 : start - 2].islower()):  # "So did I."
            return True
        previous = _LAST_WORD.search(text, 0, max(0, start - 2))
        if len(word) == 1 and previous and previous[0] and "lettered" in cues.of(previous[0]):
            return True  # "Take vitamin C."
        return _opens_a_sentence(next_word)

    @staticmethod
    def _ends_unspaced(before: str, stop: str, after: str) -> bool | None:
        """A forgotten space, as in "done.Next" or "हुई?अब", but not "3.5" or "example.com"."""
        if not after[0].isalpha() or len(before) < 2:
            return False
        if not after[0].isascii():
            return stop[-1] in "!?" or (stop == "." and "." not in before and " " not in before)
        ends_word = (before.islower() and before.isalpha()) or (
            before[1].isdigit() and before[0] != " "
        )
        if not (after[0].isupper() and ends_word):
            return False
        return None if len(after) < 2 else after[1].islower()


def _word_before(candidate: regex.Match[str]) -> str:
    last = _LAST_WORD.search(candidate.string, 0, candidate.start())
    return canonical(last[0] if last else "")


def _opens_a_sentence(word: regex.Match[str] | None) -> bool | None:
    return word[0].istitle() and "opener" in wording("en").cues.of(word[0]) if word else None


def _labels_a_code(text: str, stop: int) -> bool:
    """As "account no." does, whatever the code begins with."""
    words = wording("en").cues.tokens(text[max(0, stop - 30) : stop])
    return (
        len(words) > 1 and "number" in words[-1].cues and not words[-2].cues.isdisjoint(_NUMBERED)
    )
