"""Reads a script back into the book that it was written from, with its editor's changes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import regex

from vaak.books.book import Book, Chapter, Omission, Reason, Unread, Unreadable
from vaak.books.chapters import find_chapters
from vaak.books.script.comments import COMMENT, VERSION, VERSION_KEY, heading_at, rearmed
from vaak.books.subtitles.captions import LATEST_SECONDS, TIME, seconds_of
from vaak.core import TimedText
from vaak.text.markup.escapes import unescaped
from vaak.text.markup.front_matter import fields_of

_FRONT_MATTER = regex.compile(
    rf"""\s*+---[ \t]*\r?\n
    (?P<fields>(?:(?!---|{VERSION_KEY}:).*\n){{0,100}}+
        {VERSION_KEY}:.*\n (?:(?!---).*\n){{0,100}}+)
    ---[ \t]*(?:\r?\n){{0,2}}""",
    regex.VERBOSE,
)
_TIMES = regex.compile(rf"({TIME}) +to +({TIME})")
_PAGE = regex.compile(r"page (\d{1,9})")


class _Comment(NamedTuple):
    """It stood at `position` in the text, and on `line` in the file. `words` may be absent."""

    kind: str
    source: str
    words: str | None
    position: int
    line: int

    def refusal(self, fault: str) -> Unreadable:
        return Unreadable(f"has a comment on line {self.line} that {fault}")


def front_matter_of(text: str) -> str | None:
    """None if the text is not a script."""
    matter = _FRONT_MATTER.match(text)
    return matter["fields"] if matter else None


def read_script(script: str) -> Book:
    """Its title, author and language are left to the caller, as any markdown's are."""
    script = script.replace("\r\n", "\n")
    matter = _FRONT_MATTER.match(script)
    assert matter
    if not (fields := fields_of(matter["fields"])):
        raise Unreadable("has front matter that cannot be read. Write each line as `key: value`")
    if fields.get(VERSION_KEY) != VERSION:
        raise Unreadable(f"is not a script of format {VERSION}, which is what this Vaak reads")
    text, comments = _parted(script, matter.end())

    def of_kind(kind: str) -> list[_Comment]:
        return [each for each in comments if each.kind == kind]

    book = Book(
        text,
        cues=tuple(_cues(text, of_kind("cue"))),
        chapters=tuple(_chapters(text, of_kind("chapter"))),
        left_out=tuple(map(_omission, of_kind("left out"))),
        unread=tuple(map(_unread, of_kind("unread"))),
        is_converted=fields.get("typed") != "true",
        duration=_duration(str(fields.get("duration", "0:00"))),
    )
    return book if book.chapters or book.cues else replace(book, chapters=find_chapters(book))


def _parted(script: str, start: int) -> tuple[str, list[_Comment]]:
    """A comment that has a line to itself takes that line's break with it."""
    parts: list[str] = []
    comments = []
    length, line, counted, is_line_start = 0, 1, 0, True
    for found in COMMENT.finditer(script, start):
        before = rearmed(script[start : found.start()])
        parts.append(before)
        length += len(before)
        line += script.count("\n", counted, found.start())
        counted = found.start()
        is_line_start = before.endswith("\n") if before else is_line_start
        words = unescaped(found["body"].strip()) if found["head"].endswith(":") else None
        comments.append(_Comment(found["kind"].lower(), found["source"], words, length, line))
        if not found["closing"]:
            raise comments[-1].refusal("is not closed. End it with -->")
        start = found.end() + (is_line_start and script.startswith("\n", found.end()))
    return "".join(parts) + rearmed(script[start:]), comments


def _chapters(text: str, comments: list[_Comment]) -> Iterator[Chapter]:
    """Words above the first belong to it, as `--split` would have no file for them."""
    for number, each in enumerate(comments, start=1):
        title = heading_at(text, each.position) if each.words is None else each.words
        yield Chapter(number, title, each.position if number > 1 else 0)


def _cues(text: str, comments: list[_Comment]) -> Iterator[TimedText]:
    if comments and _has_words(text[: comments[0].position]):
        raise comments[0].refusal("is the first cue, and the words above it have no time")
    latest = 0.0
    edges = pairwise([*(each.position for each in comments), len(text)])
    for each, (first, last) in zip(comments, edges, strict=True):
        if not (times := _TIMES.fullmatch(each.words or "")):
            raise each.refusal("should give its times as 00:00:01.000 to 00:00:03.000")
        start, end = map(seconds_of, times.groups())
        if not latest <= start < end <= LATEST_SECONDS:
            raise each.refusal("starts before the cue above, or ends too early or after 24 hours")
        latest = start
        if words := text[first:last].strip():
            yield TimedText(words, start, end)


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, regex.sub(r"(?s)<!--.*?-->", "", text)))


def _duration(time: str) -> float:
    if not regex.fullmatch(TIME, time) or seconds_of(time) > LATEST_SECONDS:
        raise Unreadable("should give its duration as 01:30:00.000, and of 24 hours at most")
    return seconds_of(time)


def _omission(comment: _Comment) -> Omission:
    name, _, place = unescaped(comment.source).partition(", ")
    try:
        reason = Reason(name)
    except ValueError:
        raise comment.refusal(f"gives {name!r}, which is not one of Vaak's reasons") from None
    omission = Omission(reason, comment.words or "", (comment.position, comment.position))
    if page := _PAGE.fullmatch(place):
        return replace(omission, page=int(page[1]))
    return replace(omission, file=place or None)


def _unread(comment: _Comment) -> Unread:
    part, _, cause = (comment.words or "").partition(": ")
    return Unread(part, cause or "the script says so", comment.position)
