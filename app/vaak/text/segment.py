"""What an engine is asked to say at one time, with all that decides how it sounds."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum, auto

from vaak.core import GivenPhonemes, Voice, Word
from vaak.text.mapped import MappedText
from vaak.text.words import words_of


class Reuse(IntEnum):
    """How a sentence shares its take with other texts. Joined ones have the least of theirs."""

    # Nobody is following what recurs.
    NONE = auto()
    # No other text is known to have it. It is packed as usual.
    NEW = auto()
    # It recurs, but its whole text is being sent again, so a fresh take replaces the kept one.
    RETAKE = auto()
    # Another text may well have it, as with a sentence that holds a batch's cell.
    POSSIBLE = auto()
    RECURRING = auto()

    @property
    def stands_alone(self) -> bool:
        return self > Reuse.NEW

    @property
    def takes_kept(self) -> bool:
        return self > Reuse.RETAKE


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """Who says a stretch of text, and how. `language` is the one that its numbers are read in.

    `longest_segment` is the most characters that the voice's model takes at once, and
    `scripts` are those that it can read. `pitch` is in semitones, and `volume` in decibels.
    """

    voice: Voice
    language: str
    style: str | None
    longest_segment: int
    scripts: frozenset[str]
    needs_own_script: bool = False
    takes_phonemes: bool = False
    is_language_asked: bool = False
    speed: float = 1.0
    pitch: float = 0.0
    volume: float = 0.0

    def pace(self, asked: float) -> float:
        """Its own speed, which a cast or a tag gives, together with the request's."""
        return min(4.0, max(0.25, asked * self.speed))


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence as it was written, less its markup; or the part of one that has one delivery.

    `heading` is its level if it is one. One that `changes_prosody` goes on from the last, in the
    same sentence, voice and style.
    """

    text: MappedText
    delivery: Delivery
    opens_paragraph: bool = False
    heading: int | None = None
    changes_prosody: bool = False
    # It was cut at a comma, to be spoken before the rest of its sentence has come.
    is_first_clause: bool = False
    reuse: Reuse = Reuse.NONE


@dataclass(frozen=True, slots=True)
class Segment:
    """`pause` is the silence before it, in seconds. If it `follows_break`, that was asked for.

    A break at the very end of a text has a segment with no words.

    A sentence that is too long for one segment has all of its `written` form in the first. Each
    segment after that `continues` it.
    """

    spoken: MappedText
    sentences: tuple[str, ...]
    written: str
    delivery: Delivery
    pause: float
    continues: bool = False
    follows_break: bool = False
    heading: int | None = None
    reuse: Reuse = Reuse.NONE
    phonemes: tuple[GivenPhonemes, ...] = ()
    joined: tuple[Segment, ...] = ()  # Its sentences, if it has several, before they were joined.
    # The text of each passage that it says some of, for captions.
    passages: tuple[MappedText, ...] = field(default=(), compare=False)

    @property
    def text(self) -> str:
        return self.spoken.text

    @property
    def words(self) -> tuple[Word, ...]:
        return words_of(self.spoken, self.delivery.voice.language, self.phonemes)
