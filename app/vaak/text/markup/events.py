"""What the markup scanner finds in a text: its words, and the structure around them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from vaak.text.mapped import MappedText, Span


class Boundary(Enum):
    """Layout that ends a sentence, whatever its punctuation."""

    LINE = auto()
    PARAGRAPH = auto()


@dataclass(frozen=True)
class StyleChange:
    """None returns to the request's own style."""

    style: str | None


@dataclass(frozen=True)
class Heading:
    """The text up to the next boundary is a heading. Level 1 is the highest."""

    level: int


@dataclass(frozen=True)
class Break:
    seconds: float


@dataclass(frozen=True)
class SayAs:
    """Text whose kind the caller has named. `order` is a date's format."""

    text: MappedText
    kind: str
    order: str


@dataclass(frozen=True)
class Sounded:
    """Words whose phonemes the caller has given. There is no `written` for bare phonemes.

    `doubt` is a warning, if they could have been meant as a link.
    """

    written: str
    span: Span
    ipa: str
    doubt: str = ""


@dataclass(frozen=True)
class ProsodyChange:
    """Lasts until its `Restore`. `ignored` names any attribute that could not be read."""

    speed: float = 1.0
    semitones: float = 0.0
    decibels: float = 0.0
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True)
class VoiceChange:
    """`position` is where, in the caller's text, the words for this voice begin.

    One that `is_scoped` lasts until its `Restore`.
    """

    name: str
    position: int
    is_scoped: bool = False


@dataclass(frozen=True)
class LanguageChange:
    """Lasts until its `Restore`. With no `tag`, it changes nothing."""

    tag: str | None
    position: int


@dataclass(frozen=True)
class Restore:
    """Returns to the voice, language and prosody from before the last scoped change."""


@dataclass(frozen=True)
class CastMember:
    """From here on, a change to the voice `name` means this voice at this speed."""

    name: str
    voice: str
    speed: float


Control = CastMember | StyleChange | VoiceChange | LanguageChange | ProsodyChange | Restore
Event = MappedText | Boundary | Heading | Break | SayAs | Sounded | Control
