"""Lines of print as paragraphs and headings, which are told by their size and place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from vaak.books.draft import LINE, PARAGRAPH, Draft
from vaak.books.pdf.page import HEADING_SIZE, SMALL_PRINT, Line, Page
from vaak.books.pdf.text_layer import with_drop_cap
from vaak.text.languages import sentence_marks

_ENDS_SENTENCE = regex.compile(rf"""[.!?:|…{sentence_marks()}]["'”’)\]]*$""")
_CAPTION = regex.compile(
    r"(?i)(?:fig(?:ure|\.)?|table|plate|चित्र|तालिका) ?\d[\d.]*(?:[:.] | ?[-–—] |$)"
)
_BULLET = regex.compile(r"[•●○◦▪■□➢►✓] ?")
_NUMBERED = regex.compile(r"\(?(?:\d{1,3}|\p{L}\p{M}?)[.)] ")
_MOST_CAPTION_LINES = 6


@dataclass
class Paragraph:
    """A heading has a `level`. An aside is a caption or small print."""

    lines: list[Line]
    level: int = 0
    is_aside: bool = False

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    def write(self, draft: Draft) -> None:
        draft.open_with(f"{'#' * min(self.level, 6)} " if self.level else "")
        for line in self.lines:
            draft.write(_BULLET.sub("", line.text, count=1))
            for omission in line.left_out:
                draft.omit(omission)
            # Only a hyphen's line break is kept, where the text's own rules join the word again.
            if line.text.endswith("-") and not self.level:
                draft.end(LINE)
            draft.write(" ")
        draft.end(PARAGRAPH)


def paragraphs_of(lines: list[Line], pages: Sequence[Page], size: float) -> Iterator[Paragraph]:
    """An aside that falls inside a sentence comes after that sentence's paragraph."""
    heading_sizes = sorted({round(e.size) for e in lines if e.size >= HEADING_SIZE * size})[::-1]
    unfinished: Paragraph | None = None
    asides: list[Paragraph] = []
    for block, is_full in _blocks(list(_with_drop_caps(lines, size))):
        first, page = block[0], pages[block[0].page]
        is_large = first.size >= HEADING_SIZE * size and len(block) <= 3
        is_heading = is_large and any(map(str.isalnum, first.text))
        is_plate = page.has_picture and len(page.lines) <= _MOST_CAPTION_LINES
        is_small = first.is_aside or first.size < SMALL_PRINT * size
        level = heading_sizes.index(round(first.size)) + 1 if is_heading else 0
        is_aside = not level and bool(is_small or is_plate or _CAPTION.match(first.text))
        paragraph = Paragraph(block, level, is_aside)
        if unfinished and is_aside:
            asides.append(paragraph)
            continue
        if unfinished and not level and not _BULLET.match(first.text):
            unfinished.lines += block
            paragraph.lines = unfinished.lines
        elif unfinished:
            yield from (unfinished, *asides)
            asides = []
        is_open = is_full and not (level or is_aside or _ENDS_SENTENCE.search(block[-1].text))
        unfinished = paragraph if is_open else None
        if not is_open:
            yield from (paragraph, *asides)
            asides = []
    yield from filter(None, (unfinished, *asides))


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


def _blocks(lines: list[Line]) -> Iterator[tuple[list[Line], bool]]:
    """Runs of lines that are set together, and whether the last may go on somewhere else."""
    block: list[Line] = []
    for number, line in enumerate(lines):
        block.append(line)
        if number + 1 == len(lines):
            yield block, False
            return
        following = lines[number + 1]
        near = [e for e in lines[max(0, number - 5) : number + 6] if e.shares_column_with(line)]
        is_full = following.text[0].islower() or not _is_short(line, following, near)
        is_full &= following.text[0].islower() or not (line.is_table_row or following.is_table_row)
        is_same_type = abs(following.size - line.size) < 0.07 * line.size
        is_same_type &= following.is_aside == line.is_aside
        if not following.shares_column_with(line) or following.top < line.top or not is_same_type:
            is_narrow = line.right - line.left < 0.8 * (following.right - following.left)
            is_lone_title = len(block) == 1 and (
                following.shares_column_with(line) or (is_narrow and following.text[0].isupper())
            )
            yield block, is_full and not is_lone_title
        elif _opens_paragraph(line, following, near, is_full):
            yield block, following.text[0].islower() or bool(_CAPTION.match(following.text))
        else:
            continue
        block = []


def _is_short(line: Line, following: Line, near: list[Line]) -> bool:
    """The next word would have fitted on it."""
    word = following.text.split()[0]
    width = (following.right - following.left) * (len(word) + 3) / len(following.text)
    right = max((each.right for each in near), default=line.right)
    return right - line.right > max(width, 2 * line.size) and not line.text.endswith(("-", ","))


def _opens_paragraph(line: Line, following: Line, near: list[Line], is_full: bool) -> bool:
    steps = [below.top - above.top for above, below in pairwise(near)]
    usual_step = min((step for step in steps if step > 0.8 * line.size), default=0.0)
    is_apart = following.top - line.top > min(1.45 * usual_step, 3 * line.size)
    if _ENDS_SENTENCE.search(line.text):
        is_indented = following.left > line.left + 0.6 * line.size
        return not is_full or is_apart or is_indented or bool(_NUMBERED.match(following.text))
    is_wrapped_title = line.size > 13 and line.text.isupper() and following.text.isupper()
    return (not is_full and not is_wrapped_title) or is_apart or bool(_BULLET.match(following.text))
