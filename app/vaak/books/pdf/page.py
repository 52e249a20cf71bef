"""What is on a page, however it was read. Lengths are in points, from its top left corner."""

from __future__ import annotations

from dataclasses import dataclass, field

import regex

from vaak.books.book import Omission
from vaak.books.tables import Cell
from vaak.text.languages import sentence_marks

# Sizes of type, against that of the body.
HEADING_SIZE, SMALL_PRINT = 1.15, 0.93
# It holds an equation's place in a line's text.
EQUATION = "\ufffc"
_NOT_LETTERS = regex.compile(r"[\d\W]+")
ENDS_SENTENCE = regex.compile(rf"""[.!?:|…{sentence_marks()}]["'”’)\]]*$""")


@dataclass(frozen=True, slots=True)
class Equation:
    """It has no `latex` if its `glyphs` could not be put together."""

    latex: str | None
    glyphs: str


@dataclass(frozen=True, eq=False)
class PrintedCell(Cell):
    equations: tuple[Equation, ...] = ()


@dataclass(frozen=True, slots=True)
class Line:
    """A line of print, or one word of it. `size` is that of its type.

    `left_out` is what stood in it, or between it and the next line that is read.
    A printed table's row has `cells`, and `is_ruled` if they have borders.
    """

    text: str
    size: float
    left: float
    top: float
    right: float
    bottom: float
    page: int
    is_table_row: bool = False
    is_aside: bool = False
    left_out: tuple[Omission, ...] = ()
    equations: tuple[Equation, ...] = ()
    cells: tuple[PrintedCell, ...] = ()
    is_ruled: bool = False
    is_bold: bool = False
    is_sideways: bool = False
    is_line_number: bool = False
    is_watermark: bool = False

    @property
    def printed(self) -> str:
        """Its text, with the glyphs of its equations."""
        first, *rest = self.text.split(EQUATION)
        pairs = zip(self.equations, rest, strict=False)
        return first + "".join(equation.glyphs + words for equation, words in pairs)

    def shares_row_with(self, other: Line) -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return 2 * shared > min(self.bottom - self.top, other.bottom - other.top)

    def shares_column_with(self, other: Line) -> bool:
        return self.page == other.page and self.left < other.right and other.left < self.right


@dataclass
class Page:
    """`index` counts from 0. `split_words` are the spaces that the PDF itself does not have.

    `picture_share` is how much of it pictures cover. `unread` is why its words could not be read.
    """

    index: int
    height: float
    lines: list[Line]
    has_picture: bool = False
    legacy_font: str | None = None
    lost_glyphs: int = 0
    split_words: int = 0
    picture_share: float = 0
    left_out: list[Omission] = field(default_factory=list)
    is_empty: bool = False
    is_scan: bool = False
    has_hidden_text: bool = False
    is_recognised: bool = False
    unread: str | None = None

    @property
    def number(self) -> int:
        return self.index + 1

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def has_in_margin(self, line: Line, margin: float) -> bool:
        """`margin` is a share of its height, at its top and at its foot."""
        return not margin < (line.top + line.bottom) / 2 / self.height < 1 - margin


def letters_of(text: str) -> str:
    """What a title has in common wherever it is printed."""
    return _NOT_LETTERS.sub("", text.casefold())
