"""What a file of any kind is read into."""

from __future__ import annotations

from dataclasses import dataclass

from vaak.core import TimedText


@dataclass(frozen=True)
class Book:
    """`text` is markdown. A file of subtitles also has its `cues`."""

    text: str
    title: str | None = None
    author: str | None = None
    language: str | None = None
    cover: bytes | None = None
    cues: tuple[TimedText, ...] = ()


class Unreadable(Exception):
    """Its message follows the file's name, as in "is locked"."""
