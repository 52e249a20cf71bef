"""Pronunciations: whole words or phrases, replaced before anything else is read."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

import regex

from vaak.decoding import read_user_text
from vaak.errors import BadInput
from vaak.text.given_phonemes import in_slashes, plain_words
from vaak.text.mapped import MappedText, Span
from vaak.text.spelling import canonical
from vaak.text.urls import ADDRESS

LONGEST_ENTRY = 200
_START = regex.compile(r"(?<!\w)\S")
_END = regex.compile(r"(?<=\S)(?!\w)")
_ANY_START = regex.compile(r"\S")
_ANY_END = regex.compile(r"(?<=\S)(?!\p{M})")
_INNER_MARK = regex.compile(r"[\p{Terminal_Punctuation}|…].")

# capitals: an entry in capitals matches only capitals, so that "US" leaves "us" alone.
# sentence: as exact, but an entry in small letters also matches with a capital at its start.
Case = Literal["capitals", "exact", "sentence", "any"]


def _tidy(text: str) -> str:
    return " ".join(canonical(text).split())


class Table:
    """Entries of written and spoken text. If it has a `language`, they hold only in that."""

    def __init__(
        self,
        entries: Iterable[tuple[str, str, Case]],
        language: str | None = None,
        whole_words: bool = True,
    ) -> None:
        self.language, self.whole_words = language, whole_words
        self._ends = _END if whole_words else _ANY_END
        self._exact: dict[str, str] = {}
        self._any_case: dict[str, str] = {}
        for written, spoken, case in entries:
            self._add(_tidy(written).replace("’", "'"), _tidy(spoken), case)
        self._sorted = sorted({key.lower() for key in (*self._exact, *self._any_case) if key})
        self.size = len(self._sorted)
        self.has_marks = any(map(_INNER_MARK.search, self._sorted))
        self.most_words = max((len(self._ends.findall(key)) for key in self._sorted), default=1)

    def _add(self, written: str, spoken: str, case: Case) -> None:
        if case == "any" or (case == "capitals" and not written.isupper()):
            self._any_case[written.lower()] = spoken
            return
        self._exact[written] = spoken
        if case == "sentence" and written.islower():
            self._exact.setdefault(written.capitalize(), spoken)

    def has_one_beginning(self, written: str) -> bool:
        start = written.lower()
        place = bisect_left(self._sorted, start)
        return place < self.size and self._sorted[place].startswith(start)

    def longest(self, text: str, start: int) -> tuple[int, str] | None:
        """Goes on a word at a time, for as long as some entry begins with what it has read."""
        if self.whole_words and not _START.match(text, start):
            return None
        longest = None
        for end in self._ends.finditer(text, start + 1):
            written = text[start : end.start()].replace("’", "'")
            if not self.has_one_beginning(written):
                break
            spoken = self._exact.get(written, self._any_case.get(written.lower()))
            if spoken is not None:
                longest = end.start(), spoken
        return longest


class Lexicon:
    """The longest entry at each word wins, then the earliest table's. A result is never re-read.

    `language` gives the text's, which may be known only once the lexicon has been made.
    `most_words` is the length of the longest entry, where a sign counts as a word.
    """

    def __init__(
        self, tables: Iterable[Table] = (), language: Callable[[], str | None] = lambda: None
    ) -> None:
        self._tables = [table for table in tables if table.size]
        self._language = language
        self._starts = _START if all(each.whole_words for each in self._tables) else _ANY_START
        self.size = sum(table.size for table in self._tables)
        self.most_words = max((table.most_words for table in self._tables), default=1)

    @classmethod
    def layered(cls, lexicons: Iterable[Lexicon], language: Callable[[], str | None]) -> Lexicon:
        """Each overrides those after it."""
        return cls((table for each in lexicons for table in each._tables), language)

    def with_entries(self, entries: Mapping[str, str]) -> Lexicon:
        """They override this one's, which are not worked out again for each request."""
        if not entries:
            return self
        table = Table((written, spoken, "capitals") for written, spoken in entries.items())
        return Lexicon([table, *self._tables], self._language)

    def apply(
        self,
        text: MappedText,
        on_phonemes: Callable[[Span, str], object],
        say_address: Callable[[str], str] | None = None,
    ) -> MappedText:
        """An entry in slashes leaves its words where they are, and gives their phonemes.

        No rule would know an address once a part of it is replaced, so `say_address` says the rest.
        """
        edits = []
        for start, end, spoken in self._edits(text.text):
            if ipa := in_slashes(spoken):
                on_phonemes(span := text.span(start, end), ipa)
                spoken = plain_words(text.text[start:end], ipa, span).text
            edits.append((start, end, spoken))
        if edits and say_address:
            edits = sorted([*edits, *_rest_of_addresses(text.text, edits, say_address)])
        return text.replace(edits)

    def goes_on_past(self, text: str, mark: int) -> bool | None:
        """Whether an entry runs through the mark that ends at this place. None if it yet may."""
        if not (tables := [table for table in self._in_force() if table.has_marks]):
            return False
        for word in self._starts.finditer(text, max(0, mark - LONGEST_ENTRY), mark):
            rest = text[word.start() :].replace("’", "'")
            if any(table.has_one_beginning(rest) for table in tables):
                return None
            if (found := _longest(tables, text, word.start())) and found[0] > mark:
                return True
        return False

    def _in_force(self) -> list[Table]:
        return [each for each in self._tables if each.language in (None, self._language())]

    def _edits(self, text: str) -> Iterator[tuple[int, int, str]]:
        tables, end = self._in_force(), 0
        for word in self._starts.finditer(text) if tables else ():
            if word.start() >= end and (found := _longest(tables, text, word.start())):
                end, spoken = found
                yield word.start(), min(end, len(text)), spoken


def _longest(tables: list[Table], text: str, start: int) -> tuple[int, str] | None:
    found = filter(None, (table.longest(text, start) for table in tables))
    return max(found, key=lambda each: each[0], default=None)


def _rest_of_addresses(
    text: str, edits: list[tuple[int, int, str]], say: Callable[[str], str]
) -> Iterator[tuple[int, int, str]]:
    """The parts around the edits, of each address that has any."""
    for address in ADDRESS.finditer(text):
        first = bisect_right(edits, address.start(), key=lambda edit: edit[1])
        inside = edits[first : bisect_left(edits, (address.end(),))]
        starts = [address.start(), *(end for _, end, _ in inside)]
        ends = [*(start for start, _, _ in inside), address.end()]
        for start, end in zip(starts, ends, strict=True):
            if inside and start < end:
                before, after = " " * (start > address.start()), " " * (end < address.end())
                yield start, end, before + say(text[start:end]) + after


def dictionary_lines(text: str, name: object) -> Iterator[tuple[int, str, str]]:
    """One `written = spoken` a line. Blank lines and lines that begin with # are passed over."""
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            written, _, spoken = (part.strip().strip('"“”') for part in line.partition("="))
            if not (written and spoken):
                raise BadInput(f"{name}, line {number}: write it as `written = spoken`.")
            yield number, written, spoken


def read_dictionary(path: Path | None) -> Lexicon:
    lines = dictionary_lines(read_user_text(path) if path else "", path)
    return Lexicon().with_entries({written: spoken for _, written, spoken in lines})
