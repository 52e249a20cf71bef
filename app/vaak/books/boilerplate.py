"""Boilerplate that has a fixed form: Project Gutenberg's, lists of contents, notices of rights.

Spaces take its place, so that nothing else in the text moves.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import regex

from vaak.books import printed_contents, transcription
from vaak.books.book import Book, Omission, Reading, Reason
from vaak.text.markup.escapes import unescaped

_STARS = r"(?:\\?\*[ ]?){3}"
_START = regex.compile(
    rf"(?im)^[# ]{{0,9}}{_STARS}START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{{0,300}}{_STARS}"
    r"(?:<br>)?"
    r"|^\W{0,3}END\W{1,3}THE SMALL PRINT.*"
)
_END = regex.compile(
    rf"(?im)^[# ]{{0,9}}{_STARS}END OF (?:THE|THIS) PROJECT GUTENBERG.*"
    r"|^\W{0,9}End of (?:the |this )?Project Gutenberg(?:['’]s| e-?(?:book|text)).*"
)
_OPENS_HEADER = regex.compile(r"(?im)^.{0,40}Project Gutenberg")
_ENDS_LICENCE = regex.compile(r"(?i)newsletter\s+to\s+hear\s+about\s+new\s+eBooks\.")
_CREDIT = regex.compile(
    r"(?i)\s*+(?:(?:this |e-?text |e-?book |was )*(?:produced|prepared|transcribed) (?:by|from)"
    r"|note: project gutenberg)(?:.*\S\r?\n){1,8}"
)
_PARAGRAPH = regex.compile(r"(?m)(?:^[^\S\n]*+\S.*\n?)+")
_NEXT_WORD = regex.compile(r"(?P<gap>\s*+)(?P<word>.?)")
_OWNER = r"(?:[ ,]+(?:[\p{Lu}\p{Lo}&][\w.'’&-]*+|by|and|of|the)){0,12}"
_COPYRIGHT = (
    rf"(?:(?i:(?:text )?copyright) ?(?:©|\([cC]\))|©){_OWNER}[ ,]*\d{{4}}[\d, –-]*?{_OWNER}"
)
_RESERVED = (
    r"(?i:all rights reserved|सर्वाधिकार सुरक्षित|ISBN[\d: -]{10,24}X?"
    r"|no part of this (?:e-?)?(?:book|publication|work) may be [^.]{0,500})"
)
# A paragraph that holds anything but these formulas is spoken.
_NOTICE = regex.compile(
    rf"(?=.*©|.*\([cC]\)|.*{_RESERVED}.+{_RESERVED})(?:(?:{_COPYRIGHT}|{_RESERVED})[.।, ]*){{1,6}}"
)
_FRONT_AND_BACK, _LONGEST_NOTICE = 4000, 900


def facts_in(text: str) -> tuple[str | None, str | None, str | None]:
    """The title, the author and the language that Project Gutenberg's header gives."""
    marker = _START.search(text)
    header = text[: marker.start()] if marker else ""
    facts = dict(regex.findall(r"(Title|Author|Language): *(.*\S)", header))
    return facts.get("Title"), facts.get("Author"), facts.get("Language")


def without_gutenbergs(book: Book, reading: Reading) -> Book:
    return _blanked(book, _wrappers(book.text), Reason.GUTENBERG, reading)


def is_gutenbergs(text: str) -> bool:
    return bool(_START.search(text))


def without_insertions(book: Book, reading: Reading) -> Book:
    """Such as "[Footnote: …]", around which the sentence goes on."""
    found = transcription.insertions_in(book.text, is_escaped=book.is_converted)
    return _closed_up(book, found, reading)


def without_plain_furniture(book: Book, reading: Reading) -> Book:
    """What only its shape marks, in a text that has no markup."""
    book = _blanked(book, printed_contents.lists_in(book.text), Reason.CONTENTS, reading)
    book = without_insertions(book, reading)
    return _closed_up(book, transcription.numbered_notes_in(book.text), reading)


def _closed_up(book: Book, found: Iterable[tuple[int, int, Reason]], reading: Reading) -> Book:
    """What stood within a sentence leaves no empty line, as that would end the sentence."""
    text, parts, left_out, position = book.text, [], list(book.left_out), 0
    for start, end, reason in found:
        if not reading.leaves_out(reason):
            continue
        left_out.append(_omission(book, start, end, reason))
        before = text[position:start].rstrip()
        start, following = position + len(before), _NEXT_WORD.match(text, end)
        assert following
        gaps = (text[start : left_out[-1].span[0]], following["gap"])
        end = following.end("gap")
        is_unfinished = following["word"].islower() and not before.endswith((".", "!", "?"))
        if is_unfinished or max(gap.count("\n") for gap in gaps) < 2:
            blank = "\n" * any("\n" in gap for gap in gaps)
        else:
            blank = "\n\n"
        indent = gaps[1].rpartition("\n")[2] if "\n" in gaps[1] else ""
        parts += [before, (blank + indent).rjust(end - start)]
        position = end
    return replace(book, text="".join(parts) + text[position:], left_out=tuple(left_out))


def _omission(book: Book, start: int, end: int, reason: Reason) -> Omission:
    text = book.text[start:end]
    return Omission(reason, _words(text) if book.is_converted else text, (start, end))


def _words(script: str) -> str:
    return " ".join(unescaped(script.replace("<br>\n", "\n")).split())


def _wrappers(text: str) -> Iterator[tuple[int, int]]:
    """The header and the licence of each volume. What stands outside them is kept."""
    markers = list(_START.finditer(text))
    position = 0
    for number, marker in enumerate(markers, start=1):
        header = _OPENS_HEADER.search(text, position, marker.start()) or marker
        position = marker.end()
        limit = markers[number].start() if number < len(markers) else len(text)
        while credit := _CREDIT.match(text, position, limit):
            position = credit.end()
        yield header.start(), position
        if licence := _END.search(text, position, limit):
            last_words = _ENDS_LICENCE.search(text, licence.end(), limit)
            position = last_words.end() if last_words else limit
            yield licence.start(), position
        else:  # Nothing parts this volume from the header of the next.
            position = limit


def without_rights_notices(book: Book, reading: Reading) -> Book:
    """Those near either end of it."""
    text = book.text
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    notices = (
        found.span()
        for found in _PARAGRAPH.finditer(text)
        if min(found.start() - first, last - found.end()) < _FRONT_AND_BACK
        and len(found[0]) < _LONGEST_NOTICE
        and _NOTICE.fullmatch(_words(found[0]))
    )
    return _blanked(book, notices, Reason.RIGHTS_NOTICE, reading)


def _blanked(
    book: Book, spans: Iterable[tuple[int, int]], reason: Reason, reading: Reading
) -> Book:
    if not reading.leaves_out(reason):
        return book
    parts, left_out, position = [], list(book.left_out), 0
    for start, end in spans:
        text = book.text[start:end]
        parts += [book.text[position:start], regex.sub(r"[^\r\n]", " ", text)]
        left_out.append(_omission(book, start, end, reason))
        position = end
    return replace(book, text="".join(parts) + book.text[position:], left_out=tuple(left_out))
