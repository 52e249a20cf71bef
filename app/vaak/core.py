"""The few types that every layer shares."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Samples = NDArray[np.float32]
else:  # Reading a text needs no numpy, which is slow to import.
    Samples = Any

SAMPLE_RATE = 24_000
MAX_INPUT_CHARACTERS = 50_000

Gender = Literal["female", "male"]
Fault = Literal["loop", "silence", "empty", "budget", "unfinished"]


In_contra = TypeVar("In_contra", contravariant=True)
Out_co = TypeVar("Out_co", covariant=True)


class Stage(Protocol[In_contra, Out_co]):
    """A step of streaming work. Its one law: fed in pieces, it gives what it gives fed whole."""

    def push(self, piece: In_contra, /) -> Out_co:
        """What is ready now. The rest is kept until later input decides it."""

    def flush(self) -> Out_co:
        """The input has ended: all that was kept."""


@dataclass(frozen=True, eq=False)
class Reference:
    """A recording to imitate, and what it says.

    `folder` is that of a stored voice. An engine may cache there what it derives from the
    recording, which is then copied and deleted with the voice.
    """

    samples: Samples
    transcript: str | None = None
    folder: Path | None = None


@dataclass(frozen=True)
class Voice:
    """A voice to speak with. Pass its `id` or `name` to `speak` and `stream`.

    Attributes:
        speaker: A preset's name, as its model knows it.
        reference: The recording that a cloned voice has in place of a speaker.
        created_at: The Unix time at which it was stored.
        model: The name of the model that speaks it.
        borrowed_from: The language whose accent it has, if that is not its own.
        loudness: Its usual level in LUFS, if that is known.
        commercial: Whether a business may use it freely.
        owner: A label for the API key that a stored voice belongs to, or None if it is shared.
        restriction: What its licence forbids or demands, if it is not `commercial`.
    """

    id: str
    name: str
    language: str
    gender: Gender | None = None
    speaker: str | None = None
    reference: Reference | None = field(default=None, repr=False)
    created_at: int | None = None
    model: str | None = None
    licence: str | None = None
    borrowed_from: str | None = None
    loudness: float | None = field(default=None, repr=False)
    commercial: bool = field(default=True, repr=False)
    owner: str | None = None
    restriction: str | None = field(default=None, repr=False)


class Remark(NamedTuple):
    """What an engine did with something in an utterance that it could not take as it was."""

    code: str
    action: str
    cause: str


class Span(NamedTuple):
    """Code points of a text, as a slice."""

    start: int
    end: int


class Word(NamedTuple):
    """A spoken word, or a mark of punctuation.

    Attributes:
        span: What the caller wrote for it. All the words that say "₹4,599" have that span.
        space: What parts it from the next. There is none between "Pune" and its comma.
        phonemes: In IPA, if the caller or a resolver knows them. A phrase that the caller gives
            phonemes for is one word.
        remark: What the caller should be told about the way in which it is said.
    """

    text: str
    span: Span
    language: str
    space: str = " "
    phonemes: str | None = None
    remark: Remark | None = None


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.text + word.space for word in words)


def places(words: Iterable[Word]) -> Iterator[Span]:
    """Where each word is in `text_of` them."""
    start = 0
    for word in words:
        yield Span(start, start + len(word.text))
        start += len(word.text) + len(word.space)


@dataclass
class Progress:
    """What an engine reports while it speaks an utterance.

    Attributes:
        fault: Set as soon as it is known, which may be well before the samples run out.
        longest_text: If the take ran out of room, the most characters that would have fitted.
        cushion: The seconds of audio that a listener needs in hand, to last until the next samples.
        approximate: The samples were hurried, and would differ a little had nobody been waiting.
        remarks: They reach the caller as warnings, and keep the take out of the cache.
        unread: Stretches of the text that the voice has no letters for.
        word_times: The start and end in seconds of each item of the utterance's `text.split()`,
            added before its samples.
    """

    fault: Fault | None = None
    longest_text: int | None = None
    prompt_tokens: int = 0
    tokens: int = 0
    decode_seconds: float = 0.0
    cushion: float = 0.0
    approximate: bool = False
    remarks: list[Remark] = field(default_factory=list)
    unread: list[tuple[int, int]] = field(default_factory=list)
    word_times: list[tuple[float, float]] = field(default_factory=list)


class GivenPhonemes(NamedTuple):
    """The sounds, in IPA, of the characters of a text from `start` to `end`."""

    start: int
    end: int
    ipa: str


@dataclass(frozen=True)
class Utterance:
    """The words of one segment, and all that an engine needs to say them.

    Every field decides the sound, and so its name in the caches, unless it says `compare=False`.
    Of the words, only their `text` and `phonemes` do.

    Attributes:
        options: The request's options for this engine, as an instance of its `options_type`.
        pitch: In semitones.
        urgent: A listener is waiting for it in silence.
        due: Gives the monotonic time at which the listener will run out of audio.
        request_lock: One request's utterances share it, for an engine that makes them in turn.
    """

    words: tuple[Word, ...]
    voice: Voice
    style: str | None = None
    seed: int | None = None
    options: Any = None
    pitch: float = 0.0
    urgent: bool = field(default=True, compare=False)
    wants_word_times: bool = field(default=False, compare=False)
    due: Callable[[], float] = field(default=time.monotonic, compare=False)
    progress: Progress = field(default_factory=Progress, compare=False)
    request_lock: asyncio.Lock = field(default_factory=asyncio.Lock, compare=False)

    @cached_property
    def text(self) -> str:
        return text_of(self.words)

    @property
    def phonemes(self) -> tuple[GivenPhonemes, ...]:
        """The caller's own, by their places in `text`."""
        placed = zip(places(self.words), self.words, strict=True)
        return tuple(GivenPhonemes(*at, word.phonemes) for at, word in placed if word.phonemes)


@dataclass(frozen=True)
class WordTime:
    """A word of the caller's own text, and its seconds in the audio.

    `span` is its code points, so that `text == input[span[0]:span[1]]`. The times are `estimated`
    if the model does not tell them. If markup lies inside the word, or between it and its
    punctuation, `caption` is the word as a subtitle should show it.
    """

    text: str
    start: float
    end: float
    span: tuple[int, int]
    estimated: bool = False
    caption: str | None = None


@dataclass(frozen=True)
class LeftOut:
    """A part of the caller's own text that is not spoken, and why. `span` is its code points."""

    span: tuple[int, int]
    reason: str


@dataclass(frozen=True, eq=False)
class Chunk:
    """Mono float32 samples, with the index and text of the segment that they belong to.

    `last` is true for a segment's final chunk, which may be empty. `words` are those whose times
    have become known since the chunk before.
    """

    samples: Samples
    sample_rate: int
    segment: int
    text: str
    last: bool = False
    words: tuple[WordTime, ...] = ()


@dataclass(frozen=True)
class TimedText:
    """Seconds from the start of the audio."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class EngineInfo:
    """What was resolved at start-up. `capacity` is the measured number of real-time streams."""

    model: str
    backend: str
    device: str
    precision: str
    capacity: int
    details: Mapping[str, str] = field(default_factory=dict)
