"""What a file of any kind is read into, and how its reader is asked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from vaak.core import TimedText

# Given the stage, and how much of it is done and in all.
OnProgress = Callable[[str, int, int], object]


@dataclass(frozen=True)
class Chapter:
    """It begins at `start` in the book's text, and lasts until the next. The first is number 1."""

    number: int
    title: str
    start: int


@dataclass(frozen=True)
class Book:
    """`text` is markdown. A file of subtitles also has its `cues`.

    `notes` tell the user what was left out, and what was read from pictures.
    """

    text: str
    title: str | None = None
    author: str | None = None
    language: str | None = None
    cover: bytes | None = None
    cues: tuple[TimedText, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass
class Reading:
    """One reading of one file. `language` is a hint for pages that must be read from pictures."""

    keep_all: bool = False
    language: str | None = None
    on_progress: OnProgress = lambda *_: None
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leaves_out(self, kind: str) -> bool:
        """Asked for each thing that is found to be no part of the work."""
        if not self.keep_all and kind not in self.left_out:
            self.left_out.append(kind)
        return not self.keep_all


class Unreadable(Exception):
    """Its message follows the file's name, as in "is locked"."""
