"""Boilerplate that is known by its words: Project Gutenberg's, and notices of rights."""

from __future__ import annotations

import regex

from vaak.books.book import Book, Reading

_STARS = r"(?:\\?\*[ ]?){3}"
_START = regex.compile(
    rf"(?i){_STARS}START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{{0,300}}{_STARS}"
    r"|\*END\W{1,3}THE SMALL PRINT.*"
)
_END = regex.compile(
    rf"(?im){_STARS}END OF (?:THE|THIS) PROJECT GUTENBERG"
    r"|^\W*End of (?:the |this )?Project Gutenberg"
)
_PARAGRAPH = regex.compile(r"(?:.*\S.*\n?)+")
_RIGHTS = regex.compile(
    r"(?i)^\W*©|(?:©|copyright)(?: ©| \(c\))? ?\d{4}|all rights reserved|\bISBN\W+\d"
    r"|this work is licensed under"
    r"|no part of this (?:e-?)?(?:book|publication|work) may|सर्वाधिकार"
)
_FRONT_AND_BACK, _LONGEST_NOTICE = 4000, 900
_CREDIT = regex.compile(
    r"(?i)\s*(?:(?:this |e-?text |e-?book |was )*(?:produced|prepared|transcribed) (?:by|from)"
    r"|note: project gutenberg)(?:.*\S\r?\n){1,8}"
)


def is_gutenbergs(text: str) -> bool:
    return _START.search(text) is not None


def work_in(text: str, reading: Reading) -> slice:
    """Where the work is. That is all of a text from anywhere else."""
    header = _START.search(text)
    start = header.end() if header else 0
    licence = _END.search(text, start)
    if not (header or licence) or not reading.leaves_out("Project Gutenberg's header and licence"):
        return slice(0, len(text))
    while header and (credit := _CREDIT.match(text, start)):
        start = credit.end()
    return slice(start, licence.start() if licence else len(text))


def as_book(text: str, reading: Reading) -> Book:
    work = work_in(text, reading)
    facts = dict(regex.findall(r"(Title|Author|Language): *(.*\S)", text[: work.start]))
    return Book(text[work], facts.get("Title"), facts.get("Author"), facts.get("Language"))


def without_rights_notices(text: str, reading: Reading) -> str:
    """Near either end of a book. Spaces take their place, so that no chapter moves."""

    def blanked(found: regex.Match[str]) -> str:
        is_at_an_end = min(found.start(), len(text) - found.end()) < _FRONT_AND_BACK
        is_notice = is_at_an_end and len(found[0]) < _LONGEST_NOTICE and _RIGHTS.search(found[0])
        if is_notice and reading.leaves_out("notices of rights"):
            return "\n".rjust(len(found[0]))
        return found[0]

    return _PARAGRAPH.sub(blanked, text)
