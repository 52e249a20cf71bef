"""What is on a page, however it was read. Lengths are in points, from its top left corner."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Line:
    """A line of print, or one word of it. `size` is that of its type."""

    text: str
    size: float
    left: float
    top: float
    right: float
    bottom: float
    page: int
    is_table_row: bool = False

    def shares_row_with(self, other: Line) -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return 2 * shared > min(self.bottom - self.top, other.bottom - other.top)

    def shares_column_with(self, other: Line) -> bool:
        return self.page == other.page and self.left < other.right and other.left < self.right


@dataclass
class Page:
    """`index` counts from 0. `split_words` are the spaces that the PDF itself does not have."""

    index: int
    height: float
    lines: list[Line]
    has_picture: bool = False
    legacy_font: str | None = None
    lost_glyphs: int = 0
    split_words: int = 0
    is_recognised: bool = field(default=False, kw_only=True)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
