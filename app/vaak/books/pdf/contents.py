"""A printed table of contents, which is known by the pages that its entries point to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import regex

from vaak.books.pdf.page import Line, Page, letters_of
from vaak.books.printed_contents import CONTENTS

_ENTRY = regex.compile(r"(?r)(?P<leader>(?:[.…] ?){4})?\s*(?<![\w])(?P<number>\d{1,4}|[ivx]+)$")
_LABEL = regex.compile(r"(?i)^(?:(?:chapter|part|अध्याय) )?(?:[\d.]+|[ivxlc]+\b)\W*")
_MOST_LINES_BETWEEN, _FEWEST_UNTITLED = 3, 3


class Contents:
    def __init__(self, pages: Sequence[Page], last_page_number: int) -> None:
        self._last_page_number = last_page_number
        self._pages = pages

    @cached_property
    def _last_page_with(self) -> dict[str, int]:
        return {
            _title_of(line.text): page.index
            for page in self._pages
            for line in page.lines
            if not ((entry := _ENTRY.search(line.text)) and entry["leader"])
        }

    def among(self, lines: list[Line]) -> list[Line]:
        """From its title to its last entry. A list of fees looks the same, but points nowhere."""
        if len(lines) == 1 and CONTENTS.fullmatch(lines[0].text):  # It has no entries.
            return lines
        found: list[Line] = []
        for run in _runs(lines):
            entries = [lines[index] for index in run]
            above = range(max(0, run[0] - _MOST_LINES_BETWEEN), run[0])
            title = next((n for n in above if CONTENTS.fullmatch(lines[n].text)), None)
            leaders = sum(bool(e["leader"]) for line in entries if (e := _ENTRY.search(line.text)))
            looks_like_one = title is not None or leaders >= _FEWEST_UNTITLED
            pointing = sum(map(self._points_on, entries)) if looks_like_one else 0
            if pointing and 3 * pointing >= len(entries):
                found += lines[run[0] if title is None else title : run[-1] + 1]
        return found

    def _points_on(self, line: Line) -> bool:
        """Its number is that of a page, and its title stands as a line on a later one."""
        entry = _ENTRY.search(line.text)
        if not entry or (
            entry["number"].isdigit() and int(entry["number"]) > self._last_page_number
        ):
            return False
        title = _title_of(line.text[: entry.start()])
        return bool(title) and self._last_page_with.get(title, 0) > line.page


def _runs(lines: list[Line]) -> list[list[int]]:
    """The indexes of the lines that end in a number, in groups that stand together."""
    runs: list[list[int]] = []
    for index, line in enumerate(lines):
        if not _ENTRY.match(line.text):
            continue
        if runs and index - runs[-1][-1] <= _MOST_LINES_BETWEEN:
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _title_of(text: str) -> str:
    return letters_of(_LABEL.sub("", text)) or letters_of(text)
