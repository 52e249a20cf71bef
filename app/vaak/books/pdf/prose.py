"""Lines of print as paragraphs and headings, which are told by their size and place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from vaak.books.pdf.headings import least_heading_size, rank, with_whole_titles
from vaak.books.pdf.page import ENDS_SENTENCE, SMALL_PRINT, Line, Page
from vaak.books.pdf.paragraph import BULLET, Paragraph
from vaak.books.pdf.rows import with_drop_cap
from vaak.books.pdf.table_rows import with_tables_worded
from vaak.books.pdf.verse import verse_among

_CAPTION = regex.compile(
    r"(?i)(?:fig(?:ure|\.)?|table|plate|चित्र|तालिका) ?\d[\d.]*(?:[:.] | ?[-–—] |$)"
)
_NUMBERED = regex.compile(r"\(?(?:\d{1,3}|\p{L}\p{M}?)[.)] ")
_EQUATION_NUMBER = regex.compile(r"(?r)[=→\ufffc].* \(\d+(?:\.\d+)?[a-z]?\)$")
_MOST_CAPTION_LINES = 6
# How many blocks may stand between the two parts of a sentence.
_MOST_BLOCKS_BETWEEN = 25


def paragraphs_of(lines: list[Line], pages: Sequence[Page], size: float) -> list[Paragraph]:
    paragraphs = list(with_whole_titles(_paragraphs(list(with_tables_worded(lines)), pages, size)))
    rank(paragraphs)
    return paragraphs


def _paragraphs(lines: list[Line], pages: Sequence[Page], size: float) -> Iterator[Paragraph]:
    """An aside that falls inside a sentence comes after that sentence's paragraph."""
    large = least_heading_size(lines, size)
    heading_sizes = sorted({round(e.size) for e in lines if e.size >= large})[::-1]
    unfinished: Paragraph | None = None
    asides: list[Paragraph] = []
    lines = list(_with_drop_caps(lines, size))
    verse = verse_among(lines, large)
    blocks = list(_blocks(lines, verse))
    resumes_at = 0
    for number, (block, is_full, is_verse) in enumerate(blocks):
        first, page = block[0], pages[block[0].page]
        is_large = first.size >= large and len(block) <= 3 and not first.cells
        is_large &= not (first.is_sideways and first.is_aside)
        is_heading = is_large and any(map(str.isalnum, first.text))
        is_plate = page.has_picture and len(page.lines) <= _MOST_CAPTION_LINES
        is_small = first.is_aside or first.size < SMALL_PRINT * size
        level = heading_sizes.index(round(first.size)) + 1 if is_heading else 0
        is_aside = not level and bool(is_small or is_plate or _CAPTION.match(first.text))
        paragraph = Paragraph(block, level, is_aside, is_verse)
        is_new = bool(level or is_verse or first.is_ruled or BULLET.match(first.text))
        if unfinished and number > resumes_at and (is_new or first.text[0].isupper()):
            resumes_at = number + _resumption(unfinished.lines[-1], blocks, number)
        if unfinished and (is_aside or number < resumes_at):
            asides.append(paragraph)
            continue
        if unfinished and not is_new:
            unfinished.lines += block
            paragraph.lines = unfinished.lines
        elif unfinished:
            yield from (unfinished, *asides)
            asides = []
        is_open = is_full and not (level or is_aside or ENDS_SENTENCE.search(block[-1].text))
        unfinished = paragraph if is_open else None
        if not is_open:
            yield from (paragraph, *asides)
            asides = []
    yield from filter(None, (unfinished, *asides))


def _resumption(last: Line, blocks: list[tuple[list[Line], bool, bool]], number: int) -> int:
    """How many blocks, from this one, make up a box that stands in the sentence of `last`."""
    if len(last.text) < 30 or not last.text[-1].isalpha():
        return 0
    is_open = False
    for count, (block, is_full, _) in enumerate(blocks[number : number + _MOST_BLOCKS_BETWEEN]):
        first = block[0]
        if first.page > last.page + 1:
            break
        if first.is_aside or abs(first.size - last.size) > 0.03 * last.size:
            continue
        is_as_wide = abs(first.right - first.left - last.right + last.left) < 3 * last.size
        is_end = len(block) == 1 and ENDS_SENTENCE.search(first.text)
        if first.text[0].islower() and not _NUMBERED.match(first.text):
            return count if (is_as_wide or is_end) and not is_open else 0
        if is_as_wide and len(block) > 1 and first.shares_column_with(last):
            break
        is_open = is_full and not ENDS_SENTENCE.search(block[-1].text)
    return 0


def _with_drop_caps(lines: list[Line], size: float) -> Iterator[Line]:
    letter: Line | None = None
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        is_large_letter = line.size > 1.6 * size and regex.fullmatch(r"\W?\p{Lu}", line.text)
        if is_large_letter and following and following.top < line.bottom - 0.3 * size:
            if letter:
                yield letter
            letter = line
        elif letter:
            text = with_drop_cap(letter.text, line.text)
            yield replace(line, text=text, left_out=letter.left_out + line.left_out)
            letter = None
        else:
            yield line


def _blocks(lines: list[Line], verse: dict[int, int]) -> Iterator[tuple[list[Line], bool, bool]]:
    """Runs of lines that are set together, whether the last may go on, and whether they are verse.

    `verse` has the stanza of each line that is in one.
    """
    block: list[Line] = []
    for number, line in enumerate(lines):
        block.append(line)
        if number + 1 == len(lines):
            yield block, False, number in verse
            return
        following = lines[number + 1]
        if number in verse or number + 1 in verse or line.is_ruled:
            if line.is_ruled or verse.get(number) != verse.get(number + 1):
                yield block, False, number in verse
                block = []
            continue
        near = [e for e in lines[max(0, number - 5) : number + 6] if e.shares_column_with(line)]
        is_full = following.text[0].islower() or not _is_short(line, following, near)
        is_full &= following.text[0].islower() or not (line.is_table_row or following.is_table_row)
        is_full &= following.text[0].islower() or not _EQUATION_NUMBER.search(line.text)
        is_same_type = abs(following.size - line.size) < 0.07 * line.size
        is_same_type &= following.is_aside == line.is_aside and not following.is_ruled
        if not following.shares_column_with(line) or following.top < line.top or not is_same_type:
            is_narrow = line.right - line.left < 0.8 * (following.right - following.left)
            is_lone_title = len(block) == 1 and (
                following.shares_column_with(line) or (is_narrow and following.text[0].isupper())
            )
            yield block, is_full and not is_lone_title, False
        elif _opens_paragraph(line, following, near, is_full):
            yield block, following.text[0].islower() or bool(_CAPTION.match(following.text)), False
        else:
            continue
        block = []


def _is_short(line: Line, following: Line, near: list[Line]) -> bool:
    """The next word would have fitted on it."""
    if len(line.text) > 40 and sum(abs(each.right - line.right) < 1 for each in near) > 3:
        return False  # It is justified, and a wider passage stands near it.
    word = following.text.split()[0]
    width = (following.right - following.left) * (len(word) + 3) / len(following.text)
    right = max((each.right for each in near), default=line.right)
    return right - line.right > max(width, 2 * line.size) and not line.text.endswith(("-", ","))


def _opens_paragraph(line: Line, following: Line, near: list[Line], is_full: bool) -> bool:
    steps = [below.top - above.top for above, below in pairwise(near)]
    usual_step = min((step for step in steps if step > 0.8 * line.size), default=0.0)
    is_apart = following.top - line.top > min(1.45 * usual_step, 3 * line.size)
    if ENDS_SENTENCE.search(line.text):
        is_indented = following.left > line.left + 0.6 * line.size
        return not is_full or is_apart or is_indented or bool(_NUMBERED.match(following.text))
    is_wrapped_title = line.size > 13 and line.text.isupper() and following.text.isupper()
    return (not is_full and not is_wrapped_title) or is_apart or bool(BULLET.match(following.text))
