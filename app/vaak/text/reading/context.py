"""One clause, and the clues that the words around a place in it give."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import regex

from vaak.text.languages import sentence_marks
from vaak.text.reading.cues import FIGURE, LITTLE, Token
from vaak.text.reading.memory import REACH, Memory
from vaak.text.reading.proper_names import PRODUCT, names_in
from vaak.text.reading.wording import WORD_END, WORD_START, Wording

_NEAR, _AHEAD, _TOPIC = 6, 6, 25
_LABELS = frozenset({"code", "identifier", "number", "amount", "tally", "telephone"})
_ENGLISH_NAMES = (PRODUCT, "team", "series")
_SMALL_GAP = regex.compile(r"[ .:#=…(–-]{0,4}")
_STOP = regex.compile(rf"[.,;!?{sentence_marks()}] ", regex.REVERSE)
_CODE_SHAPE = regex.compile(r"\d{4,}")
_LONG_WORD = regex.compile(r"\b[A-Za-z]{4}")
_HYPHENATED = regex.compile(r"(?<=[\p{L}\p{M}][-–])")
_AFTER_LATIN = regex.compile(r"(?<=[A-Za-z][ +–-]{0,2})")
# As T20 and 5G are written in an Indian script.
_BESIDE_A_LETTER = rf"""(?=\d\d?(?![\d.,]))
    (?:(?<={WORD_START}«letters»[-–]?) | \d++-?«letters»{WORD_END})"""
_SHORT_GAP = regex.compile(r"[ ,/–-]{0,3}")


class Context:
    """`text` is the clause, from `start`, with what led up to it in front."""

    def __init__(self, clause: str, wording: Wording, memory: Memory) -> None:
        self.text = memory.lead + clause
        self.start = len(memory.lead)
        self.wording = wording
        self.memory = memory
        # The kind and the end of the last reading that was chosen.
        self.previous = ("", 0)
        self._behind: dict[int, frozenset[str]] = {}

    def clues(self, start: int, end: int) -> frozenset[str]:
        """All that holds around this stretch. The head of assets/evidence.toml explains each."""
        if start not in self._behind:
            self._behind[start] = self._clues_behind(start)
        return self._behind[start] | self._clues_ahead(end)

    def opens_sentence(self, position: int) -> bool:
        return position == self.start and not self.text.endswith((", ", "; ", ": "), 0, position)

    def name_at(self, position: int) -> str | None:
        return self._names.get(position)

    def wording_for(self, start: int, end: int) -> Wording:
        """A number in an English name is English, unless it must take an ending."""
        if self.wording.is_english:
            return self.wording
        if self.wording.pattern(_BESIDE_A_LETTER).match(self.text, start):
            return self.in_english(end)
        if _AFTER_LATIN.match(self.text, start) and self.name_at(start) in _ENGLISH_NAMES:
            return self.in_english(end)
        return self.wording

    def in_english(self, end: int) -> Wording:
        has_ending = self.wording.ending_at(self.text, end) is not None
        return self.wording if has_ending else self.wording.in_english

    def word_before(self, position: int) -> str:
        place = self._place(position)
        return self._tokens[place - 1].text if place else ""

    def cues_before(self, position: int) -> frozenset[str]:
        word = self.word_before(position)
        is_adjacent = word and self.text.endswith(f"{word} ", 0, position)
        return self.wording.cues.of(word) if is_adjacent else frozenset()

    def cues_after(self, position: int) -> frozenset[str]:
        following = self._adjacent(position)
        return following.cues if following else frozenset()

    @cached_property
    def _tokens(self) -> list[Token]:
        return self.wording.cues.tokens(self.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [token.start for token in self._tokens]

    @cached_property
    def _is_headline(self) -> bool:
        initials = [word[0] for word in _LONG_WORD.findall(self.text, self.start)]
        return len(initials) > 2 and all(map(str.isupper, initials)) and self.wording.is_english

    @cached_property
    def _names(self) -> dict[int, str]:
        return names_in(self._tokens[self._place(self.start) :], self.text, self._is_headline)

    def _place(self, position: int) -> int:
        return bisect_left(self._starts, position)

    def _adjacent(self, position: int) -> Token | None:
        place = self._place(position)
        if place < len(self._tokens) and self.text[position : self._starts[place]] in ("", " "):
            return self._tokens[place]
        return None

    def _clues_behind(self, start: int) -> frozenset[str]:
        place = self._place(start)
        earlier = self._tokens[max(self._place(start - REACH), place - _TOPIC) : place]
        sentence = self._since_stop(earlier, start)
        kind, end = self.previous
        holds = {
            "after a hyphen": _HYPHENATED.match(self.text, start),
            "opens clause": not sentence,
            "in a name": start in self._names,
            f"follows {kind}": kind and _SHORT_GAP.fullmatch(self.text, end, start),
        }
        clues = _named("topic", earlier) | _named("near", sentence[-_NEAR:]) | _those_that(holds)
        if "topic code" in clues and _awaits_code(earlier):
            clues |= {"awaited"}
        if sentence and _SMALL_GAP.fullmatch(self.text, sentence[-1].end, start):
            clues |= self._clues_of_last_word(sentence)
        return clues

    def _since_stop(self, earlier: list[Token], position: int) -> list[Token]:
        """A stop inside this clause is an abbreviation's, or the sentence would have ended."""
        stops = _STOP.finditer(self.text, earlier[0].end, position) if earlier else ()
        ends = (stop.end() for stop in stops if stop.start() < self.start or stop[0] != ". ")
        opening = next(ends, 0)
        return [token for token in earlier if token.start >= opening]

    def _clues_of_last_word(self, sentence: list[Token]) -> frozenset[str]:
        *rest, last = sentence
        is_full, word = _is_full_word(last), last.text
        has_capital = word.isupper() or (word.istitle() and rest and not self._is_headline)
        holds = {
            "after a word": is_full and word.isascii(),
            "after an Indian word": is_full and not word.isascii(),
            "after a capital": is_full and has_capital,
        }
        clues = _named("after", [last]) | _those_that(holds)
        if "copula" in last.cues and rest:
            clues |= _named("subject", _subject(rest)) | _named("is", rest[-1:])
            *rest, last = rest
        if not last.cues.isdisjoint(("number", "tally")):
            clues |= _named("numbered", rest[-1:])
        return clues

    def _clues_ahead(self, end: int) -> frozenset[str]:
        place = self._place(end)
        later = self._tokens[place : place + _TOPIC]
        clues = _named("topic", later) | _named("ahead", later[:_AHEAD])
        following = self._adjacent(end)
        if following is None:
            return clues if later else clues | {"ends clause"}
        is_full, word = _is_full_word(following), following.text
        holds = {
            "before a word": is_full and word.isascii(),
            "before an Indian word": is_full and not word.isascii(),
            "before a capital": word.istitle(),
        }
        return clues | _named("before", [following]) | _those_that(holds)


def _those_that(holds: Mapping[str, object]) -> set[str]:
    return {clue for clue, is_true in holds.items() if is_true}


def _named(place: str, tokens: Iterable[Token]) -> frozenset[str]:
    return _clues_at(place, frozenset().union(*[token.cues for token in tokens]))


@lru_cache(4096)
def _clues_at(place: str, cues: frozenset[str]) -> frozenset[str]:
    return frozenset(f"{place} {cue}" for cue in cues)


def _is_full_word(token: Token) -> bool:
    return FIGURE not in token.cues and LITTLE.isdisjoint(token.cues)


def _subject(tokens: Sequence[Token]) -> list[Token]:
    """The first thing that is named: "OTP" in "OTP for the payment", "total" in "order total"."""
    run: list[Token] = []
    for token in tokens:
        if not _LABELS.isdisjoint(token.cues):
            run.append(token)
        elif run:
            break
    return run[-1:]


def _awaits_code(earlier: Sequence[Token]) -> bool:
    """Whether a code has been spoken of, and no number since could have been it."""
    for place in reversed(range(len(earlier))):
        if "code" in earlier[place].cues:
            return True
        is_money = place > 0 and "currency" in earlier[place - 1].cues
        if _CODE_SHAPE.fullmatch(earlier[place].text) and not is_money:
            return False
    return False
