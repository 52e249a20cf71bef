"""Page numbers and running heads. A line's place alone never makes it one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from vaak.books.book import Reason
from vaak.books.pdf.page import HEADING_SIZE, SMALL_PRINT, Line, Page, letters_of

# Shares of a page's height, at its top and at its foot.
MARGIN, _OUTER_MARGIN = 0.12, 0.06
_PAGE_NUMBER = regex.compile(
    r"""(?ix) [-–—\[(|~\ ]* (?P<word>page\ |पृष्ठ\ )?
    (?: (?P<number>\d{1,4}) | (?-i:(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})) )
    (?:\ ?(?:of|/)\ ?\d+)? [-–—\])|~.\ ]* (?P<word>p\ ?a\ ?g\ ?e)?"""
)
_EDGE_NUMBER = regex.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}(?=(?: ?(?:of|/) ?\d+)?$)")
_SAYS_PAGE = regex.compile(r"(?i)(?:page|पृष्ठ) \d|\d ?(?:of|/) ?\d+$|[|•।] \d+$|^\d+ [|•।]")
# An amount, or a value after its label, is what a bill or a form is there to say.
_FACT = regex.compile(r"(?i)(?:\p{Sc}|\b(?:rs|inr|usd|रु)\.?) ?\d|\d[.,]\d\d|\D: ?\d")
_FEWEST_FOR_A_SERIES = 3
# On each side, as left and right pages have different heads.
NEIGHBOURS = 2


class Margins:
    """Its pages are to be asked for in order. `titles` are the document's and its chapters'."""

    def __init__(self, pages: Sequence[Page], size: float, titles: Iterable[str]) -> None:
        self._size = size
        self._sides = [_side_lines(page) for page in pages]
        self._edges = [
            list(dict.fromkeys(_edge_lines(page) + self._sides[page.index])) for page in pages
        ]
        # A page's number keeps the same distance from its index.
        counts = Counter(e for lines in self._edges for e in set().union(*map(_offsets, lines)))
        bare = {
            e for lines in self._edges for line in lines if _is_bare(line) for e in _offsets(line)
        }
        self._bare_offsets = {offset for offset in bare if counts[offset] > 1}
        series = {offset for offset, count in counts.items() if count >= _FEWEST_FOR_A_SERIES}
        self._offsets = self._bare_offsets | series
        self.last_page_number = len(pages) + max(self._offsets | {0})
        large = (e.text for page in pages for e in page.lines if self._is_heading(e, page))
        self._titles = {letters_of(title) for title in (*titles, *large)} - {""}
        self._said: set[str] = set()
        self._recurring: set[Line] = set()

    def furniture_of(self, page: Page) -> dict[Line, Reason]:
        edges = [line for line in self._edges[page.index] if not self._is_heading(line, page)]
        numbers = [line for line in edges if self._is_page_number(line, page)]
        found = dict.fromkeys(numbers, Reason.PAGE_NUMBER)
        for line in edges:
            if line not in found and self._is_running_head(line, page, numbers):
                found[line] = Reason.RUNNING_HEAD
        sides = self._sides[page.index]
        for line in (each for each in sides if each.is_sideways):
            self._recurring.add(line)
            if any(e in numbers and e.left - 30 < line.left < e.right + 30 for e in sides):
                found[line] = Reason.RUNNING_HEAD
        return found

    def recurs(self, line: Line) -> bool:
        """It is spoken, but it stands in the margin of several pages, and so in no sentence."""
        return line in self._recurring

    def _is_heading(self, line: Line, page: Page) -> bool:
        is_large = line.size >= HEADING_SIZE * self._size
        return is_large and not page.has_in_margin(line, _OUTER_MARGIN)

    def _is_page_number(self, line: Line, page: Page) -> bool:
        found = _PAGE_NUMBER.fullmatch(line.text)
        if not found:
            return False
        if found["word"] or _offsets(line) & self._offsets:
            return True
        if not found["number"]:  # The front matter's, in Roman numerals.
            return page.has_in_margin(line, MARGIN) or line is page.lines[-1]
        return page.has_in_margin(line, MARGIN) and int(found["number"]) == page.number

    def _is_running_head(self, line: Line, page: Page, numbers: list[Line]) -> bool:
        is_numbered = not numbers and bool(_offsets(line) & self._offsets)
        says_page = _SAYS_PAGE.search(line.text) and _offsets(line) & (self._offsets | {1})
        words = _EDGE_NUMBER.sub("", line.text) if is_numbered or says_page else line.text
        twins = [
            other
            for lines in self._edges[max(0, page.index - NEIGHBOURS) : page.index + NEIGHBOURS + 1]
            for other in lines
            if other.page != line.page
            and other.shares_row_with(line)
            and letters_of(other.text) == letters_of(line.text)
        ]
        if twins and page.has_in_margin(line, MARGIN):
            self._recurring.add(line)
        if line.equations or _FACT.search(words) or (is_numbered and _FACT.search(line.text)):
            return False
        is_small = line.size < SMALL_PRINT * self._size
        is_title = self._is_title(words)
        if is_numbered or says_page:
            is_in_series = _offsets(line) & self._bare_offsets or (twins and self._faces(line))
            is_set_apart = is_small or is_title or is_in_series or says_page or words.isupper()
            return bool(is_set_apart and (twins or page.has_in_margin(line, MARGIN) or is_title))
        if not any(other.text == line.text for other in twins):
            return is_title and is_small and page.has_in_margin(line, _OUTER_MARGIN)
        if is_title or any(line.shares_row_with(number) for number in numbers):
            return True
        # Nothing says what it is, so it is spoken where it first stands.
        was_said = line.text in self._said
        self._said.add(line.text)
        return was_said and page.has_in_margin(line, MARGIN)

    def _faces(self, line: Line) -> bool:
        """The next page, or the last, has another head in its place, numbered in step with it."""
        return any(
            other.shares_row_with(line)
            and _offsets(other) & _offsets(line)
            and letters_of(other.text) != letters_of(line.text)
            for lines in self._edges[max(0, line.page - 1) : line.page + 2]
            for other in lines
            if other.page != line.page
        )

    def _is_title(self, words: str) -> bool:
        parts = [e for e in map(letters_of, regex.split(r"[,|•–—]| - |\bby\b", words)) if e]
        return letters_of(words) in self._titles or bool(parts and self._titles.issuperset(parts))


def _edge_lines(page: Page) -> list[Line]:
    """Up to three rows at its top and at its foot, if a gap parts them from the rest."""
    edges: list[Line] = []
    for sign in (1, -1):
        rows = sorted(page.lines, key=lambda line: sign * line.top)
        for count, line in enumerate(rows[:3], start=1):
            gaps = (max(e.top - line.bottom, line.top - e.bottom) for e in rows[count : count + 1])
            is_apart = next(gaps, page.height) > 0.6 * (line.bottom - line.top)
            is_outermost = line.shares_row_with(rows[0])
            if (page.has_in_margin(line, MARGIN) and is_apart) or (
                is_outermost and (is_apart or _is_bare(line))
            ):
                edges += rows[:count]
    return list(dict.fromkeys(edges))


def _side_lines(page: Page) -> list[Line]:
    """A lone number, and print that runs up the page, to the left or right of all its text."""
    apart = [line for line in page.lines if line.is_sideways or line.text.isdecimal()]
    text = [line for line in page.lines if not (line.is_sideways or line.text.isdecimal())]
    if not (apart and text):
        return []
    left, right = min(line.left for line in text), max(line.right for line in text)
    sides = [e for e in apart if (e.right < left or e.left > right) and not e.is_line_number]
    return sides if len(sides) <= 3 else []


def _is_bare(line: Line) -> bool:
    return _PAGE_NUMBER.fullmatch(line.text) is not None


def _offsets(line: Line) -> set[int]:
    bare = _PAGE_NUMBER.fullmatch(line.text)
    numbers = [bare["number"]] if bare else _EDGE_NUMBER.findall(line.text)
    return {int(number) - line.page for number in numbers if number}
