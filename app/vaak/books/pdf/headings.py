"""Headings: whole titles, at the levels that their sizes and their numbers give them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

import regex

from vaak.books.pdf.page import ENDS_SENTENCE, HEADING_SIZE, Line, letters_of
from vaak.books.pdf.paragraph import Paragraph

_LABEL = r"(?:chapter|unit|lesson|part|अध्याय|पाठ)"
_CHAPTER_LABEL = regex.compile(rf"(?i)(?:{_LABEL} ?)?(?:\d{{1,2}}|[IVX]+)?")
_SECTION_NUMBER = regex.compile(r"\d+(?:\.\d+)*\.? ")
_SUBSECTION_NUMBER = regex.compile(r"\d+(\.\d+)+\.? ")
_BOX_TITLE = regex.compile(r"(?i)(?:activity|example|exercises?|table|box) \d+\.\d")
# A size of type that has this many letters, and this share of them all, is that of running text.
_LETTERS_OF_TEXT, _SHARE_OF_TEXT = 800, 0.08


def least_heading_size(lines: list[Line], size: float) -> float:
    """A reader's story may be set larger than its exercises, and yet be the lesser part."""
    letters: Counter[float] = Counter()
    for line in lines:
        letters[line.size] += len(line.text)
    least = max(_LETTERS_OF_TEXT, _SHARE_OF_TEXT * letters.total())
    return max([HEADING_SIZE * size, *(1.05 * e for e in letters if letters[e] > least)])


def with_whole_titles(paragraphs: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """A title that is set on several lines, or under its chapter's number, is one heading."""
    held: Paragraph | None = None
    for paragraph in paragraphs:
        if held and _is_one_title(held, paragraph):
            level = min(each.level for each in (held, paragraph) if each.level)
            paragraph = Paragraph(held.lines + paragraph.lines, level)
        elif held:
            yield held
        held = paragraph
    yield from filter(None, [held])


def _is_one_title(first: Paragraph, second: Paragraph) -> bool:
    above, below = first.lines[-1], second.lines[0]
    if not second.level or above.page != below.page or len(first.lines) > 3:
        return False
    gap = (below.top - above.bottom) / max(above.size, below.size)
    if _CHAPTER_LABEL.fullmatch(first.text) and (first.level or not first.text.isdigit()):
        return abs(gap) < 3 and not _SECTION_NUMBER.match(second.text)
    is_new = ENDS_SENTENCE.search(above.text.rstrip(":")) or _SECTION_NUMBER.match(below.text)
    is_under = -0.5 < gap < 0.7 and above.shares_column_with(below)
    return first.level == second.level and is_under and not is_new


def rank(paragraphs: list[Paragraph]) -> None:
    """Among numbered sections, a title that keeps coming back is a box's, and no heading."""
    headings = [each for each in paragraphs if each.level]
    levels = sorted({each.level for each in headings})
    for heading in headings:
        heading.level = levels.index(heading.level) + 1
    sections = [(e, found) for e in headings if (found := _SUBSECTION_NUMBER.match(e.text))]
    if len(sections) < 2:
        return
    top = min(section.level for section, _ in sections)
    counts = Counter(letters_of(each.text) for each in headings)
    for heading in headings:
        recurs = counts[letters_of(heading.text)] > 1 and heading.level > 1
        is_chapter = regex.match(rf"(?i){_LABEL}|\d", heading.text)
        if (recurs and not is_chapter) or _BOX_TITLE.match(heading.text):
            heading.level = 0
    for section, number in sections:
        section.level = top + len(number.captures(1)) - 1
