"""Pronunciations: whole words or phrases, replaced before anything else is read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import regex

from vaak.errors import BadInput
from vaak.files import read_text
from vaak.text.mapped import MappedText
from vaak.text.spelling import canonical

_START = regex.compile(r"(?<!\w)\S")
_WORD = regex.compile(r"\w")


def _key(written: str) -> str:
    """An entry in capitals matches only capitals, so that "US" leaves "us" alone."""
    written = " ".join(canonical(written).replace("’", "'").split())
    return written if written.isupper() else written.lower()


class Lexicon:
    """The longest entry at each word wins, and a result is never re-read."""

    def __init__(self) -> None:
        self._spoken: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = {}

    def with_entries(self, table: Mapping[str, str]) -> Lexicon:
        """They override this one's, which are not worked out again for each request."""
        if not table:
            return self
        added = {_key(key): " ".join(canonical(spoken).split()) for key, spoken in table.items()}
        merged = Lexicon()
        merged._spoken = self._spoken | added
        merged._lengths = {letter: set(lengths) for letter, lengths in self._lengths.items()}
        for written in filter(None, added):
            merged._lengths.setdefault(written[0].lower(), set()).add(len(written))
        return merged

    def apply(self, text: MappedText) -> MappedText:
        return text.replace(self._edits(text.text)) if self._spoken else text

    def _edits(self, text: str) -> Iterator[tuple[int, int, str]]:
        end = 0
        for word in _START.finditer(text):
            if word.start() >= end and (found := self._longest(text, word.start())):
                end, spoken = found
                yield word.start(), min(end, len(text)), spoken

    def _longest(self, text: str, start: int) -> tuple[int, str] | None:
        for length in sorted(self._lengths.get(text[start].lower(), ()), reverse=True):
            end = start + length
            written = text[start:end].replace("’", "'")
            spoken = self._spoken.get(written, self._spoken.get(written.lower()))
            if spoken is not None and not _WORD.match(text, end):
                return end, spoken
        return None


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
