"""What a page has that is not the work: its number, running heads, footnotes and contents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import regex

from vaak.books.book import Reading
from vaak.books.html import CONTENTS
from vaak.books.pdf.page import Line, Page

HEADING_SIZE, SMALL_PRINT = 1.15, 0.93
# Shares of a page's height, at its top and at its foot.
_MARGIN, _OUTER_MARGIN = 0.12, 0.06
_PAGE_NUMBER = regex.compile(
    r"(?i)\W*(?:page |पृष्ठ )?(?:\d{1,4}|(?-i:[ivxl]{1,7}))(?: ?(?:of|/) ?\d+)?\W*(?:p ?a ?g ?e)?"
)
_TITLE_AND_NUMBER = regex.compile(r"\D{2,40} [|:•।] \d{1,3}|\d{1,3} [|•।] \D{2,40}")
_EDGE_NUMBER = regex.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$|^\d{1,4}$")
_DOT_LEADER = regex.compile(r"(?:[.…] ?){4}\s*(?:\d+|[ivx]+)$")
_ENDS_IN_NUMBER = regex.compile(r"\b(?:\d+|[ivx]+)$")
_FOOTNOTE = regex.compile(r"(?:\d{1,3}|[*†‡])(?![\d.)]) ?\S")


def body_size(pages: Sequence[Page]) -> float:
    letters: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            letters[line.size] += 0 if _is_in_margin(line, page, _MARGIN) else len(line.text)
    return letters.most_common(1)[0][0]


def body_lines(pages: Sequence[Page], size: float, reading: Reading) -> list[Line]:
    edges = [_edge_lines(page) for page in pages]
    offsets = Counter(offset for lines in edges for offset in set().union(*map(_offsets, lines)))
    folios = {offset for offset, count in offsets.items() if count >= 3}
    body: list[Line] = []
    for page in pages:
        near = [e for lines in edges[max(0, page.index - 2) : page.index + 3] for e in lines]
        heads = [e for e in edges[page.index] if _is_running_head(e, page, near, folios, size)]
        lines = _without(page.lines, heads, "page numbers and running heads", reading)
        lines = _without(lines, _contents(lines), "the table of contents", reading)
        body += _without(lines, _footnotes(lines, size), "notes", reading)
    return body


def _without(lines: list[Line], unwanted: list[Line], kind: str, reading: Reading) -> list[Line]:
    if unwanted and reading.leaves_out(kind):
        return [line for line in lines if line not in unwanted]
    return lines


def _is_in_margin(line: Line, page: Page, margin: float) -> bool:
    return not margin < (line.top + line.bottom) / 2 / page.height < 1 - margin


def _edge_lines(page: Page) -> list[Line]:
    """Up to three rows at its top and at its foot, if a gap parts them from the rest."""
    edges: list[Line] = []
    for sign in (1, -1):
        rows = sorted(page.lines, key=lambda line: sign * line.top)
        for count, line in enumerate(rows[:3], start=1):
            gaps = (max(e.top - line.bottom, line.top - e.bottom) for e in rows[count : count + 1])
            is_apart = next(gaps, page.height) > 0.6 * (line.bottom - line.top)
            is_outermost = line.shares_row_with(rows[0])
            if (_is_in_margin(line, page, _MARGIN) and is_apart) or (
                is_outermost and (is_apart or _PAGE_NUMBER.fullmatch(line.text))
            ):
                edges += rows[:count]
    return edges


def _offsets(line: Line) -> set[int]:
    """A page's number keeps the same distance from its index."""
    return {int(number) - line.page for number in _EDGE_NUMBER.findall(line.text)}


def _is_running_head(
    line: Line, page: Page, near: list[Line], folios: set[int], size: float
) -> bool:
    if line.size >= HEADING_SIZE * size and not _is_in_margin(line, page, _OUTER_MARGIN):
        return False
    repeats = any(
        other.page != line.page and other.shares_row_with(line) and _shape(other) == _shape(line)
        for other in near
    )
    is_browsers = line.size < SMALL_PRINT * size and _is_in_margin(line, page, _OUTER_MARGIN)
    is_numbered = _PAGE_NUMBER.fullmatch(line.text) or _offsets(line) & folios
    is_footer = page.lines[-1] is line and _TITLE_AND_NUMBER.fullmatch(line.text)
    is_stamp = page.is_recognised and _is_in_margin(line, page, _OUTER_MARGIN / 1.5)
    return bool(repeats or is_browsers or is_numbered or is_footer or is_stamp)


def _shape(line: Line) -> str:
    """What a running head has in common from page to page."""
    return regex.sub(r"[\d\W]+", "", line.text)


def _contents(lines: list[Line]) -> list[Line]:
    """From its title to its last entry."""
    led = [line for line in lines if _DOT_LEADER.search(line.text)]
    first = next((n for n, line in enumerate(lines) if CONTENTS.fullmatch(line.text)), None)
    if first is None:
        return lines[lines.index(led[0]) : lines.index(led[-1]) + 1] if len(led) > 3 else led
    last = first
    for number, line in enumerate(lines[first:], start=first):
        if _ENDS_IN_NUMBER.search(line.text) and number - last <= 3:
            last = number
    return lines[first : last + 1] + led


def _footnotes(lines: list[Line], size: float) -> list[Line]:
    """Small print that begins with a mark, and has only small print below it."""
    usual = [line for line in lines if line.size >= SMALL_PRINT * size]
    notes: list[Line] = []
    for line in lines if usual else ():
        may_be_note = line.size < SMALL_PRINT * size and (notes or _FOOTNOTE.match(line.text))
        if may_be_note and not any(e.shares_column_with(line) and e.top > line.top for e in usual):
            notes.append(line)
    return notes
