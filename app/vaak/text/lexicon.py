"""Pronunciations: whole words or phrases, replaced before anything else is read."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import regex

from vaak.errors import BadInput
from vaak.files import read_text
from vaak.text.given_phonemes import in_slashes, plain_words
from vaak.text.mapped import MappedText, Span
from vaak.text.spelling import canonical
from vaak.text.urls import ADDRESS

_START = regex.compile(r"(?<!\w)\S")
_INNER_MARK = regex.compile(r"[\p{Terminal_Punctuation}|…].")
_LONGEST_ENTRY = 200
_END = regex.compile(r"(?<=\S)(?!\w)")


def _key(written: str) -> str:
    """An entry in capitals matches only capitals, so that "US" leaves "us" alone."""
    written = " ".join(canonical(written).replace("’", "'").split())
    return written if written.isupper() else written.lower()


class Lexicon:
    """The longest entry at each word wins, and a result is never re-read.

    `most_words` is the length of the longest entry, where a sign counts as a word.
    """

    def __init__(self) -> None:
        self._spoken: dict[str, str] = {}
        self._sorted: list[str] = []
        self._has_marks = False
        self.most_words = 1

    def with_entries(self, table: Mapping[str, str]) -> Lexicon:
        """They override this one's, which are not worked out again for each request."""
        if not table:
            return self
        added = {_key(key): " ".join(canonical(spoken).split()) for key, spoken in table.items()}
        merged = Lexicon()
        merged._spoken = self._spoken | added
        merged._sorted = sorted(key.lower() for key in merged._spoken if key)
        merged._has_marks = self._has_marks or any(map(_INNER_MARK.search, added))
        merged.most_words = max(self.most_words, *(len(_END.findall(key)) for key in added))
        return merged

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
        for start, end, spoken in self._edits(text.text) if self._spoken else ():
            if ipa := in_slashes(spoken):
                on_phonemes(span := text.span(start, end), ipa)
                spoken = plain_words(text.text[start:end], ipa, span).text
            edits.append((start, end, spoken))
        if edits and say_address:
            edits = sorted([*edits, *_rest_of_addresses(text.text, edits, say_address)])
        return text.replace(edits)

    def goes_on_past(self, text: str, mark: int) -> bool | None:
        """Whether an entry runs through the mark that ends at this place. None if it yet may."""
        if not self._has_marks:
            return False
        for word in _START.finditer(text, max(0, mark - _LONGEST_ENTRY), mark):
            rest = text[word.start() :].replace("’", "'").lower()
            place = bisect_left(self._sorted, rest)
            if place < len(self._sorted) and self._sorted[place].startswith(rest):
                return None
            if (found := self._longest(text, word.start())) and found[0] > mark:
                return True
        return False

    def _edits(self, text: str) -> Iterator[tuple[int, int, str]]:
        end = 0
        for word in _START.finditer(text):
            if word.start() >= end and (found := self._longest(text, word.start())):
                end, spoken = found
                yield word.start(), min(end, len(text)), spoken

    def _longest(self, text: str, start: int) -> tuple[int, str] | None:
        """Goes on a word at a time, for as long as some entry begins with what it has read."""
        longest = None
        for end in _END.finditer(text, start + 1):
            written = text[start : end.start()].replace("’", "'")
            place = bisect_left(self._sorted, written.lower())
            if place == len(self._sorted) or not self._sorted[place].startswith(written.lower()):
                break
            spoken = self._spoken.get(written, self._spoken.get(written.lower()))
            if spoken is not None:
                longest = end.start(), spoken
        return longest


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


def read_dictionary(path: Path | None) -> Lexicon:
    """One `written = spoken` a line. Blank lines and lines that begin with # are passed over."""
    entries = {}
    for number, line in enumerate(read_text(path).splitlines() if path else (), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            written, _, spoken = (part.strip().strip('"“”') for part in line.partition("="))
            if not (written and spoken):
                raise BadInput(f"{path}, line {number}: write it as `written = spoken`.")
            entries[written] = spoken
    return Lexicon().with_entries(entries)
