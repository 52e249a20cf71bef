"""The few types that every layer shares."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, field, fields, replace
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
Layout = Literal["notebook", "early", "svara", "orpheus"]
Frame = tuple[int, ...]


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
    """A recording to imitate, with its codes once the codec named `codec` has encoded it."""

    samples: Samples
    transcript: str | None = None
    frames: tuple[Frame, ...] = ()
    codec: str | None = None


@dataclass(frozen=True)
class Voice:
    """A voice to speak with. Pass its `id` or `name` to `speak` and `stream`.

    It is a preset `speaker` of the model named `model`, or else a `reference` recording, stored at
    the Unix time `created_at`. `layout` is a token model's prompt for a preset.
    A voice that is `borrowed_from` another language has that language's accent. `loudness` is its
    usual level in LUFS, if that is known. A `commercial` voice may be used by a business.
    A stored voice's `owner` is a label for the API key that it belongs to, or None if it is shared.
    """

    id: str
    name: str
    language: str
    gender: Gender | None = None
    speaker: str | None = None
    reference: Reference | None = field(default=None, repr=False)
    created_at: int | None = None
    layout: Layout | None = field(default=None, repr=False)
    model: str | None = None
    licence: str | None = None
    borrowed_from: str | None = None
    adapter: str | None = field(default=None, repr=False)
    loudness: float | None = field(default=None, repr=False)
    commercial: bool = field(default=True, repr=False)
    owner: str | None = None


@dataclass(frozen=True)
class Sampling:
    """How tokens are drawn. None leaves a value to the model's card."""

    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    repetition_penalty: float | None = None
    max_tokens: int | None = None

    def given(self) -> dict[str, float]:
        values = ((each.name, getattr(self, each.name)) for each in fields(Sampling))
        return {name: value for name, value in values if value is not None}

    def over(self, defaults: Sampling) -> Sampling:
        return replace(defaults, **self.given())  # type: ignore[arg-type]


class Remark(NamedTuple):
    """What an engine did with something in an utterance that it could not take as it was."""

    code: str
    action: str
    cause: str


@dataclass
class Progress:
    """What an engine reports while it speaks an utterance.

    A `fault` is set as soon as it is known, which may be well before the samples run out. An
    engine that knows them adds the start and end of each word of the text, in seconds, before it
    gives that word's samples. `cushion` is the seconds of audio that a listener needs in hand, as
    the engine is loaded now, to last until the next samples. Samples are `approximate` if they
    were made in a hurry, and would differ a little had nobody been waiting. If a take ran out
    of room, `longest_text` is the most characters that a slow voice could have said in it.
    """

    fault: Fault | None = None
    longest_text: int | None = None
    prompt_tokens: int = 0
    tokens: int = 0
    damaged_frames: int = 0
    decode_seconds: float = 0.0
    cushion: float = 0.0
    approximate: bool = False
    remarks: list[Remark] = field(default_factory=list)
    # Stretches of the utterance's text that the voice has no letters for.
    unread: list[tuple[int, int]] = field(default_factory=list)
    word_times: list[tuple[float, float]] = field(default_factory=list)


class GivenPhonemes(NamedTuple):
    """The sounds, in IPA, of the characters of a text from `start` to `end`."""

    start: int
    end: int
    ipa: str


@dataclass(frozen=True)
class Utterance:
    """One segment of spoken-form text, and all that an engine needs to say it.

    `pitch` is in semitones. `due` gives the monotonic time at which the listener will run out of
    audio; engines serve the earliest first. `urgent` marks the segment for which a listener is
    waiting in silence.
    The utterances of one request share a `request_lock`, for an engine that makes them in turn.

    Every field decides the sound, and so its name in the caches, unless it says `compare=False`.
    """

    text: str
    voice: Voice
    style: str | None = None
    seed: int | None = None
    sampling: Sampling = Sampling()
    pitch: float = 0.0
    phonemes: tuple[GivenPhonemes, ...] = ()
    urgent: bool = field(default=True, compare=False)
    wants_word_times: bool = field(default=False, compare=False)
    due: Callable[[], float] = field(default=time.monotonic, compare=False)
    progress: Progress = field(default_factory=Progress, compare=False)
    request_lock: asyncio.Lock = field(default_factory=asyncio.Lock, compare=False)


@dataclass(frozen=True)
class WordTime:
    """A word of the caller's own text, and its seconds in the audio.

    `span` is its code points, so that `text == input[span[0]:span[1]]`. The times are `estimated`
    if the model does not tell them.
    """

    text: str
    start: float
    end: float
    span: tuple[int, int]
    estimated: bool = False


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
    clones: bool = False
    styles: tuple[str, ...] = ()
    details: Mapping[str, str] = field(default_factory=dict)


class Engine(Protocol):
    @property
    def info(self) -> EngineInfo: ...

    async def prepare(self, voice: Voice) -> Voice:
        """Fetches or encodes what the voice needs, or refuses it, before any byte is sent."""

    def segment_limit(self, voice: Voice, sampling: Sampling) -> int:
        """The most characters that one utterance has room for. Refuses if there is none."""

    def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        """Samples at `SAMPLE_RATE`. Closing the generator aborts the work."""

    def batch_sizes(self) -> Mapping[int, int]:
        """How many decoding steps there have been, by the number of streams in each."""

    def failure(self) -> str | None:
        """Why the engine can no longer speak, if it cannot."""

    async def aclose(self) -> None: ...
