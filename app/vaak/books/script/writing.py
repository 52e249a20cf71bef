"""Writes a book as a script."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import regex
import yaml

from vaak.audio.subtitles import clock
from vaak.books.book import Book, Omission
from vaak.books.script.comments import VERSION, VERSION_KEY, comment, disarmed, heading_at

# No text file can hold these. Like their stand-in, they are never spoken.
_UNWRITABLE = regex.compile(r"[\0\p{Cs}]")


class _Mark(NamedTuple):
    """A `comment` that takes the place of the text from `start` to `end`, which is blank."""

    start: int
    end: int
    comment: str


def script_of(book: Book) -> str:
    parts = [_front_matter(book)]
    position, is_line_start = 0, True
    for mark in sorted(_marks(book), key=lambda mark: mark.start):
        start = max(position, mark.start)
        end = max(start, mark.end)
        before, blank = book.text[position:start], _shortened(book.text[start:end])
        is_line_start = before.endswith("\n") if before else is_line_start
        parts += [disarmed(before), mark.comment, "\n" * is_line_start, blank]
        is_line_start = blank.endswith("\n") if blank else is_line_start
        position = end
    script = "".join(parts) + disarmed(book.text[position:])
    return _UNWRITABLE.sub("\ufffd", script.replace("\r\n", "\n")).removesuffix("\n") + "\n"


def _front_matter(book: Book) -> str:
    facts = {"title": book.title, "author": book.author, "language": book.language}
    fields: dict[str, object] = {key: " ".join(text.split()) for key, text in facts.items() if text}
    if book.duration:
        fields["duration"] = clock(book.duration)
    if not book.is_converted:
        fields["typed"] = True
    fields[VERSION_KEY] = int(VERSION)
    lines = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=math.inf)
    return f"---\n{lines}---\n\n"


def _marks(book: Book) -> Iterator[_Mark]:
    """In the order that those of one place have."""
    for chapter in book.chapters:
        is_first_line = chapter.title == heading_at(book.text, chapter.start)
        title = None if is_first_line else chapter.title
        yield _Mark(chapter.start, chapter.start, comment("chapter", title))
    position = 0
    for cue in book.cues:
        start = book.text.index(cue.text, position)
        position = start + len(cue.text)
        yield _Mark(start, start, comment("cue", f"{clock(cue.start)} to {clock(cue.end)}"))
    for each in book.unread:
        part = each.part.replace(": ", " - ")  # A colon parts it from its cause.
        yield _Mark(each.start, each.start, comment("unread", f"{part}: {each.cause}"))
    for omission in book.left_out:
        start, end = omission.span
        is_blank = book.text[start:end].isspace()
        yield _Mark(start, end if is_blank else start, _left_out(omission))


def _left_out(omission: Omission) -> str:
    file = regex.sub(r"[\s<:]", " ", omission.file or "")  # These could end the comment's head.
    place = f"page {omission.page}" if omission.page else file
    source = ", ".join(filter(None, (omission.reason, place)))
    return comment(f"left out ({source})", omission.text)


def _shortened(blank: str) -> str:
    """The least white space that parts words as this does."""
    return "\n" * min(2, blank.count("\n")) or blank[:1]
