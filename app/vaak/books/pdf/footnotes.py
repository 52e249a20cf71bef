"""Footnotes, which are known by the marks that call them from the text above."""

from __future__ import annotations

import unicodedata

import regex

from vaak.books.pdf.page import SMALL_PRINT, Line

_RAISED = "[⁰¹²³⁴-⁹]"
# After a short word or a number, a raised figure may be a power.
_MARK = regex.compile(
    rf"""(?: (?<=[\p{{L}}\p{{M}}]{{2}}(?P<stop>[.,;:!?][”’")]{{0,2}}|[”’"]))
      | (?<=[\p{{L}}\p{{M}}]{{3}}\)?|\d{{4}}[.,]?|\d[.,]\d{{3}}|\)[.,]) )
    (?:\ (?={_RAISED}))? (?P<mark>{_RAISED}{{1,3}}|[*†‡]) (?![\w*⁰¹²³⁴-⁹])""",
    regex.VERBOSE,
)
# It is the power of nothing, and so is an ordinary number.
_RAISED_ALONE = regex.compile(rf"(?<!\S)({_RAISED}+) ?")
_ANY_MARK = regex.compile("[⁰¹²³⁴-⁹*†‡]")
_OPENING = regex.compile(rf"{_RAISED}{{1,3}}|\d{{1,3}}(?!\d)|[*†‡]")


def footnotes_of(lines: list[Line], size: float) -> tuple[list[Line], set[str]]:
    """Small print at the foot of a column that begins with a mark of the text, and those marks."""
    usual = [line for line in lines if line.size >= SMALL_PRINT * size]
    marked = (line.text for line in usual if _ANY_MARK.search(line.text))
    called = {_plain(found["mark"]) for text in marked for found in _MARK.finditer(text)}
    notes: list[Line] = []
    marks: set[str] = set()
    for line in lines if called else ():
        if line.size >= SMALL_PRINT * size:
            continue
        if any(e.shares_column_with(line) and e.top > line.top for e in usual):
            continue
        opening = _OPENING.match(line.text)
        if opening and _plain(opening[0]) in called - marks:
            marks.add(_plain(opening[0]))
            notes.append(line)
        elif notes and _goes_on(notes[-1], line) and not (opening and notes[-1].text[-1] in ".।"):
            notes.append(line)
    return notes, marks


def without_marks(text: str, marks: set[str]) -> tuple[str, list[str]]:
    """The text, and the marks that it had. A raised figure after a stop is one, note or no note."""
    if not _ANY_MARK.search(text):
        return text, []

    def is_mark(found: regex.Match[str]) -> bool:
        return _plain(found["mark"]) in marks or bool(found["stop"] and found["mark"].isdigit())

    removed = [_plain(found["mark"]) for found in _MARK.finditer(text) if is_mark(found)]
    text = _MARK.sub(lambda found: "" if is_mark(found) else found[0], text)
    return _RAISED_ALONE.sub(lambda found: f"{_plain(found[1])} ", text).strip(), removed


def _goes_on(note: Line, line: Line) -> bool:
    return line.shares_column_with(note) and 0 < line.top - note.top < 1.7 * line.size


def _plain(mark: str) -> str:
    return unicodedata.normalize("NFKC", mark)
