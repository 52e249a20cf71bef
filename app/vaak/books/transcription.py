"""What Project Gutenberg's transcribers put in square brackets: notes, pictures and pages."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from vaak.books.book import Reason

_LABELS = r"""(?P<note>(?:Foot|Side)note(?:\ \w{1,4})?:|(?:Foot|Side)note\ \d{1,4}\b)
    | (?P<picture>Illustration(?=[:\]]|\ ?[.\d]))
    | (?P<publisher>Transcriber['’]?s?\ [Nn]otes?\b)
    | (?P<page_number>Pg\.?\ ?(?:\d{1,4}|[ivxl]{1,7})(?=\]))"""
_OPENING = regex.compile(rf"\\?\[(?:{_LABELS})", regex.VERBOSE)
_BRACKET = regex.compile(r"[\[\]]")
_MARK = regex.compile(r"(?<=\S ?)\[(\d{1,4}|[A-Z])\]")
_NOTE = regex.compile(
    r"(?m)(?:^[ \t]*FOOTNOTES?:?\s*\n|(?<=\n[ \r]*\n))"
    r"[ \t]*\[(\d{1,4}|[A-Z])\] .*(?:\n[ \t]*[^\s\[].*)*"
)
_LONGEST = 8000


def insertions_in(text: str, is_escaped: bool) -> Iterator[tuple[int, int, Reason]]:
    """One that is never closed is spoken. So is one that a script's writer has escaped."""
    position = 0
    while opening := _OPENING.search(text, position):
        position = opening.end()
        if opening[0].startswith("\\") == is_escaped and (end := _closing(text, position)):
            yield opening.start(), end, Reason(str(opening.lastgroup))
            position = end


def _closing(text: str, start: int) -> int | None:
    depth = 1
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:  # With an address after it, it is a link.
            return None if text.startswith("(", bracket.end()) else bracket.end()
    return None


def numbered_notes_in(text: str) -> list[tuple[int, int, Reason]]:
    """A paragraph that begins "[1]" is a note if such a mark came before it."""
    notes = list(_NOTE.finditer(text))
    found: list[tuple[int, int, Reason]] = []
    waiting: dict[str, tuple[int, int]] = {}
    position = 0
    for note in notes:
        waiting |= {mark[1]: mark.span() for mark in _MARK.finditer(text, position, note.start())}
        position = note.end()
        if mark := waiting.pop(note[1], None):
            found += [(*mark, Reason.NOTE_MARK), (*note.span(), Reason.NOTE)]
    return sorted(found)
