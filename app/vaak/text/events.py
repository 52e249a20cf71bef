"""What the markup scanner finds in a text: its words, and the structure around them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from vaak.text.mapped import MappedText


class Boundary(Enum):
    """Layout that ends a sentence, whatever its punctuation."""

    LINE = auto()
    PARAGRAPH = auto()


@dataclass(frozen=True)
class StyleChange:
    """None returns to the request's own style."""

    style: str | None


@dataclass(frozen=True)
class VoiceChange:
    """`position` is where, in the caller's text, the words for this voice begin."""

    name: str
    position: int


Event = MappedText | Boundary | StyleChange | VoiceChange
