"""A PDF's paragraph, and how it is written into the book's text."""

from __future__ import annotations

from dataclasses import dataclass

import regex

from vaak.books.book import Omission, Reason
from vaak.books.draft import LINE, PARAGRAPH, Draft
from vaak.books.pdf.page import EQUATION, Line

BULLET = regex.compile(r"[•●○◦▪■□➢►✓] ?")
_OPENING_BULLET = regex.compile(f"^{BULLET.pattern}")


@dataclass
class Paragraph:
    """A heading has a `level`. An aside is a caption or small print."""

    lines: list[Line]
    level: int = 0
    is_aside: bool = False
    is_verse: bool = False

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    def write(self, draft: Draft) -> None:
        draft.open_with(f"{'#' * min(self.level, 6)} " if self.level else "")
        for line in self.lines:
            _write(line, draft)
            for omission in line.left_out:
                draft.omit(omission)
            # Only a hyphen's line break is kept, where the text's own rules join the word again.
            if line.text.endswith("-") and not self.level:
                draft.end(LINE)
            elif self.is_verse and line is not self.lines[-1]:
                draft.end_verse()
            draft.write(" ")
        draft.end(PARAGRAPH)


def _write(line: Line, draft: Draft) -> None:
    first, *rest = _OPENING_BULLET.sub("", line.text).split(EQUATION)
    draft.write(first)
    for equation, words in zip(line.equations, rest, strict=False):
        if equation.latex:
            draft.equation(equation.latex)
        else:
            draft.unread_equation(Omission(Reason.EQUATION, equation.glyphs, page=line.page + 1))
        draft.write(words)
