"""Tells a page whose own text is spoken, but could not all be put together."""

from __future__ import annotations

import regex

from vaak.books.pdf.page import Line, Page

_WORD_OR_LABEL = regex.compile(r"[\p{L}\p{M}]{2}|^\(.{1,7}\)$|^\d+\.$")
_FEWEST_SCRAPS = 3


def doubt_about(page: Page) -> str | None:
    """Loose figures that touch an equation which could not be read are pieces of it."""
    unread = [e for e in page.lines if any(not equation.latex for equation in e.equations)]
    if not unread:
        return None
    loose = (e for e in page.lines if not (e.equations or e.cells or _WORD_OR_LABEL.search(e.text)))
    scraps = sum(any(_touches(line, equation) for equation in unread) for line in loose)
    if scraps < _FEWEST_SCRAPS:
        return None
    return "some of its equations came apart, so check what is spoken"


def _touches(line: Line, other: Line) -> bool:
    is_level = line.top < other.bottom and other.top < line.bottom
    return is_level and max(line.left - other.right, other.left - line.right) < other.size
