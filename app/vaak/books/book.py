"""What a file of any kind is read into, and how its reader is asked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Literal, get_args

from vaak.core import TimedText
from vaak.errors import BadInput

# Given the stage, and how much of it is done and in all.
OnProgress = Callable[[str, int, int], object]
Ocr = Literal["auto", "always", "never"]


@dataclass(frozen=True)
class Chapter:
    """It begins at `start` in the book's text, and lasts until the next. The first is number 1."""

    number: int
    title: str
    start: int


@dataclass(frozen=True)
class Entry:
    """A line of a table of contents. Level 1 is the highest. `file` is an EPUB's."""

    level: int
    title: str
    start: int
    file: str = ""


class Reason(StrEnum):
    """Why a reader left something out. Reports give these names, so they do not change."""

    COMMENT = auto()
    CONTENTS = auto()
    EQUATION = auto()
    FORM_CONTROL = auto()
    GUTENBERG = auto()
    HIDDEN = auto()
    ILLEGIBLE = auto()
    LINE_NUMBER = auto()
    LYRICS = auto()
    MEDIA_FALLBACK = auto()
    NOTE = auto()
    NOTE_MARK = auto()
    OUTSIDE_READING_ORDER = auto()
    PAGE_NUMBER = auto()
    PICTURE = auto()
    PUBLISHER = auto()
    REPEATED_CAPTION = auto()
    RIGHTS_NOTICE = auto()
    RUBY = auto()
    RUNNING_HEAD = auto()
    SITE = auto()
    SOUND_CAPTION = auto()
    SPEAKER_LABEL = auto()
    TRACKED_DELETION = auto()
    UNSUPPORTED = auto()
    UNTIMED = auto()
    WATERMARK = auto()


@dataclass(frozen=True)
class Omission:
    """Words of a file that are not read.

    `span` is where they stood in the book's text, and is empty if they take up no room there.
    `page` is a PDF's, counted from 1, and `file` is an EPUB's.
    """

    reason: Reason
    text: str
    span: tuple[int, int] = (0, 0)
    page: int | None = None
    file: str | None = None


@dataclass(frozen=True)
class Unread:
    """A `part`, such as "page 4", that could not be read. The `cause` is a clause.

    It would have begun at `start` in the book's text.
    """

    part: str
    cause: str
    start: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Book:
    """`text` is markdown. A file of subtitles also has its `cues`, and a `duration` in seconds.

    If it `is_converted` from another format, its words are escaped, and its markup is a reader's.
    Otherwise every character of `text` has the position that it has in the file.
    `contents` are the file's own, from which the `chapters` are chosen.
    `notes` tell the user what was read from pictures.
    """

    text: str
    title: str | None = None
    author: str | None = None
    language: str | None = None
    cover: bytes | None = None
    cues: tuple[TimedText, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    notes: tuple[str, ...] = ()
    contents: tuple[Entry, ...] = ()
    left_out: tuple[Omission, ...] = ()
    unread: tuple[Unread, ...] = ()
    is_converted: bool = False
    duration: float = 0


@dataclass(frozen=True)
class Reading:
    """How a file is to be read. `language` is a hint for pages that must be read from pictures.

    `ocr` says when a PDF's pages are read so, and the results are kept under `cache_dir`.
    `pages` are the only ones of a PDF to read, as in "2-5,9".
    """

    keep_all: bool = False
    language: str | None = None
    on_progress: OnProgress = lambda *_: None
    ocr: Ocr = "auto"
    pages: str | None = None
    cache_dir: Path | None = None

    def __post_init__(self) -> None:
        if self.ocr not in get_args(Ocr):
            raise BadInput(f"ocr is auto, always or never, and not {self.ocr!r}.", param="ocr")

    def refuse_pdf_options(self, name: object) -> None:
        """For a file of another kind, which would be read whole as if they had been obeyed."""
        if self.pages is not None:
            message = f"{name} is not a PDF, so it has no pages to choose. Choose its chapters."
            raise BadInput(message, param="pages")
        if self.ocr == "always":
            raise BadInput(f"{name} is not a PDF, so it cannot be read by OCR.", param="ocr")

    def leaves_out(self, reason: Reason) -> bool:
        """Words that their author deleted would garble the sentence around them."""
        return not self.keep_all or reason is Reason.TRACKED_DELETION


class Unreadable(Exception):
    """Its message follows the file's name, as in "is locked"."""
