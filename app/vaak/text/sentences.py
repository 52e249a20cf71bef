"""Finds the ends of sentences in text that arrives in any pieces."""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.cuts import best_cut
from vaak.text.languages import languages
from vaak.text.markup import LINE, PARAGRAPH
from vaak.text.spelling import canonical

# Text that never ends a sentence is cut here, which keeps time and memory linear.
LONGEST = 1000
SHORTEST_CLAUSE = 10

_CANDIDATE = regex.compile(
    rf"""(?P<layout>[{LINE}{PARAGRAPH}]) | (?P<clause>[,;:])
       | (?P<stop>[.!?…।॥|]{{1,12}})(?P<closers>["'”’»)\]]{{0,4}})""",
    regex.VERBOSE,
)
_LAST_WORD = regex.compile(r"[\w.]{0,24}\Z", regex.REVERSE)
_DANDAS = frozenset("।॥|")
_ABBREVIATED_OR_A_WORD = frozenset({"no.", "nos.", "sat.", "sun.", "mar.", "may."})


@cache
def _abbreviations(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """Those that never end a sentence, and those that may. English ones turn up in any text."""
    # Without a language of its own script, such as under an English voice, text still has titles.
    others = [each for each in languages().values() if each.script != "Latin"]
    own = languages().get(code)
    sharing = [each for each in others if not own or each.script != own.script]
    never: set[str] = set()
    maybe: set[str] = set()
    for language in [languages()["en"], *sharing, *([own] if own else [])]:
        never.update(language.abbreviations, language.rupee_marks)
        never.update(f"{initial}." for initial in language.initials)
        maybe.update(language.closing_abbreviations)
    maybe.update(f"{month[:length]}." for month in languages()["en"].months for length in (3, 4))
    maybe -= {"June.", "July."}
    # Case counts, or "a fig." would end no sentence for the sake of "Fig. 2".
    return frozenset({*never, *map(str.upper, never)}), frozenset({*maybe, *map(str.upper, maybe)})


class Splitter:
    """Takes `Markup`'s output. Gives sentences, and `PARAGRAPH` as an item of its own.

    With `first_clause`, the first item ends at a comma, for a listener who is already waiting.
    """

    def __init__(self, language: str, first_clause: bool = False) -> None:
        self._never, self._maybe = _abbreviations(language if language in languages() else "")
        self._first_clause = first_clause
        self._text, self._scanned = "", 0

    def push(self, piece: str) -> list[str]:
        self._text += piece
        found: list[str] = []
        while end := self._next_end():
            sentence, self._text, self._scanned = self._text[:end], self._text[end:], 0
            if words := sentence.strip():
                found.append(words)
                self._first_clause = False
            if sentence.endswith(PARAGRAPH):
                found.append(PARAGRAPH)
        return found

    def flush(self) -> list[str]:
        return self.push(LINE)

    def _next_end(self) -> int:
        text = self._text
        for candidate in _CANDIDATE.finditer(text, self._scanned):
            if candidate.start() >= LONGEST:
                break
            ends = self._ends(candidate)
            if ends is None:
                return 0
            if ends:
                return candidate.end()
            self._scanned = candidate.end()
        self._scanned = max(self._scanned, min(len(text), LONGEST))
        return best_cut(text[: LONGEST + 1], LONGEST) if len(text) > LONGEST else 0

    def _ends(self, candidate: regex.Match[str]) -> bool | None:
        """Whether a sentence ends here. None: that depends on text still to come."""
        if candidate["layout"]:
            return True
        text, start, stop = self._text, candidate.start(), candidate["stop"]
        if candidate["clause"] and not (self._first_clause and start >= SHORTEST_CLAUSE):
            return False
        after = text[candidate.end() : candidate.end() + 2]
        if not after:
            return None
        spaced = after[0].isspace()
        if candidate["clause"]:
            return spaced and not text[start - 1].isdigit()  # "March 3, 2026"
        if not _DANDAS.isdisjoint(stop):
            return True
        last = _LAST_WORD.search(text, 0, start)
        word = canonical(last[0] if last else "")
        tail = word.rpartition(".")[2]
        dotted = stop == "." and not candidate["closers"]
        if dotted and {f"{word}.", f"{tail}."} & self._never:
            return False
        if not spaced:
            return self._ends_unspaced(text[max(0, start - 2) : start], stop, after)
        # After these, a sentence goes on unless a capital begins a new one.
        doubtful = candidate["closers"] or stop.endswith(("..", "…"))
        if dotted and f"{word.lower()}." in _ABBREVIATED_OR_A_WORD:
            return None if len(after) < 2 else not after[1].isdigit()
        if dotted and f"{word.lstrip('0123456789')}." in self._maybe:
            return None if len(after) < 2 else after[1].isupper()
        if dotted and len(tail) == 1 and text[start - 1].isupper():  # An initial, or "so did I."
            return word == "I" and text[start - 3 : start - 2].islower()
        if doubtful:
            return None if len(after) < 2 else not (after[1].islower() or after[1].isdigit())
        return True

    @staticmethod
    def _ends_unspaced(before: str, stop: str, after: str) -> bool | None:
        """A forgotten space, as in "done.Next" or "हुई?अब", but not "3.5" or "example.com"."""
        if not after[0].isalpha() or len(before) < 2:
            return False
        if not after[0].isascii():
            return stop[-1] in "!?" or (stop == "." and "." not in before and " " not in before)
        if not (after[0].isupper() and before.islower() and before.isalpha()):
            return False
        return None if len(after) < 2 else after[1].islower()
