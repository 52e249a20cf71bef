"""An equation as a row of nodes, in the order in which they are printed."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    NUMBER = auto()
    LETTER = auto()
    WORD = auto()  # Upright letters, or text.
    SIGN = auto()
    SPACE = auto()
    FRACTION = auto()
    BINOMIAL = auto()
    ROOT = auto()  # Its parts are what is under the sign, and the order.
    ACCENT = auto()
    GROUP = auto()  # Its text is its two brackets.
    TABLE = auto()  # Each part is a line, whose nodes are its cells as groups.
    SCRIPTS = auto()  # Until they are attached to what stands before them.


@dataclass(frozen=True)
class Node:
    """`style` is a letter's, such as "bold"."""

    kind: Kind
    text: str = ""
    parts: tuple[Row, ...] = ()
    below: Row = ()
    above: Row = ()
    style: str = ""

    @property
    def has_scripts(self) -> bool:
        return bool(self.below or self.above)

    @property
    def sign(self) -> str | None:
        return self.text if self.kind is Kind.SIGN else None


Row = tuple[Node, ...]


class UnreadableEquation(Exception):
    pass


def written(row: Row) -> str:
    """Its characters. A node that is more than its characters shows as a question mark."""
    return "".join("?" if node.parts or node.has_scripts else node.text for node in row)
