"""The folder of a script's chosen takes, in format 2. docs/narration.md describes it.

Nothing in it is ever deleted, and no take's audio is ever replaced.
"""

from __future__ import annotations

import json
import os
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Literal

import platformdirs
from pydantic import BaseModel, TypeAdapter

from vaak.audio.pcm import from_pcm, to_pcm
from vaak.cards import Card
from vaak.core import SAMPLE_RATE, Samples
from vaak.errors import BadInput
from vaak.files import locked, replacing, write_text
from vaak.narration.editions import Edition
from vaak.synthesis.sound import name_of, recording_name
from vaak.text.segment import Delivery

_PARAGRAPHS = TypeAdapter(list[list[str]])
_NAMELESS = "standard-input-"


class Anchor(BaseModel, frozen=True):
    """What a take says: `count` sentences of an `edition` of the script, from index `first`."""

    text: str
    edition: str
    first: int
    count: int

    @property
    def sentences(self) -> range:
        return range(self.first, self.first + self.count)


class Performer(BaseModel, frozen=True):
    """Who says it, and in what manner. A take is never played for another."""

    model: str
    weights: str | None = None
    speaker: str | None = None
    recording: str | None = None
    language: str
    style: str | None = None
    pitch: float = 0.0

    @classmethod
    def of(cls, delivery: Delivery, card: Card) -> Performer:
        voice = delivery.voice
        weights, speaker = card.origin_of(voice)
        return cls(
            model=card.name,
            # Only the last part of the name, so that a folder of weights may be moved.
            weights=weights and PurePath(weights).name,
            speaker=speaker,
            recording=voice.reference and recording_name(voice.reference),
            language=voice.language,
            style=delivery.style,
            pitch=delivery.pitch,
        )


class Wording(BaseModel, frozen=True):
    """How a sentence is read: its spoken form, and its phonemes if they are known."""

    spoken: str
    given_phonemes: tuple[str, ...] = ()
    phonemes: str | None = None


class ChosenTake(BaseModel, frozen=True):
    """Of a sentence's takes by one performer, the one of the highest `rank` is played.

    One that was `migrated_from` format 1 has no anchor until its sentence has been found.
    """

    format: Literal[2] = 2
    anchor: Anchor | None = None
    performer: Performer | None = None
    wording: Wording | None = None
    speed: float = 1.0
    rank: int = 0
    redone: int = 0
    word_times: list[tuple[float, float]] = []
    warnings: list[str] = []
    is_broken: bool = False
    migrated_from: str | None = None


class ChosenTakes:
    """Take 7 is 7.wav and 7.json. They are work, so one that cannot be read is an error."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self) -> dict[int, ChosenTake]:
        takes = {}
        for number in self._numbers("json"):
            with _reading(path := self.folder / f"{number}.json"):
                takes[number] = ChosenTake.model_validate_json(path.read_bytes())
        return takes

    def samples(self, number: int) -> Samples:
        with _reading(path := self.folder / f"{number}.wav"), wave.open(str(path)) as file:
            samples = from_pcm(file.readframes(file.getnframes()))
            if file.getparams()[:4] != (1, 2, SAMPLE_RATE, len(samples)):
                raise ValueError
        return samples

    def edition(self, name: str) -> Edition:
        with _reading(path := self.folder / "editions" / f"{name}.json"):
            return Edition(_PARAGRAPHS.validate_json(path.read_bytes()))

    @property
    def is_writable(self) -> bool:
        nearest = next(each for each in (self.folder, *self.folder.parents) if each.exists())
        return nearest.is_dir() and os.access(nearest, os.W_OK)

    def require_writable(self) -> None:
        if not self.is_writable:
            raise BadInput(
                f"Cannot keep takes in {self.folder}, as it cannot be written. "
                "Copy it to another place, and name that with --takes.",
                param="takes",
            )

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Around every change, as two runs may be making outputs of one script."""
        self.require_writable()
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder):
            yield

    def keep_edition(self, edition: Edition) -> str:
        name = name_of({"paragraphs": edition.paragraphs})[:16]
        path = self.folder / "editions" / f"{name}.json"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_text(path, json.dumps(edition.paragraphs, ensure_ascii=False, indent=0))
        return name

    def add(self, take: ChosenTake, samples: Samples) -> int:
        """The audio comes first, so a take that is described is whole."""
        number = 1 + max([0, *self._numbers("wav"), *self._numbers("json")])
        with replacing(self.folder / f"{number}.wav") as file, wave.open(file, "wb") as writer:
            writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            writer.writeframes(to_pcm(samples))
        self.describe(number, take)
        return number

    def describe(self, number: int, take: ChosenTake) -> None:
        write_text(self.folder / f"{number}.json", take.model_dump_json(indent=1) + "\n")

    def _numbers(self, extension: str) -> list[int]:
        stems = (path.stem for path in self.folder.glob(f"[1-9]*.{extension}"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, EOFError, wave.Error) as error:
        remedy = "Restore it, or delete its take's files to do without that take."
        raise BadInput(f"{path} is damaged, or from a newer Vaak. {remedy}") from error


def takes_of_file(script: Path) -> ChosenTakes:
    """Beside the script, or among the user's data if its folder is read-only."""
    script = script.resolve()
    beside = ChosenTakes(script.with_name(f"{script.name}.takes"))
    apart = ChosenTakes(_users_takes() / f"{script.name}-{name_of({'path': str(script)})[:8]}")
    if beside.folder.exists():
        return beside
    return beside if beside.is_writable and not apart.folder.exists() else apart


def takes_of_nameless(edition: Edition) -> ChosenTakes:
    """A script that comes through a pipe is known by having most of an earlier one's sentences."""
    name = name_of({"paragraphs": edition.paragraphs})[:16]
    best, most = ChosenTakes(_users_takes() / f"{_NAMELESS}{name}"), 0.0
    sentences = set(edition.sentences)
    for path in sorted(_users_takes().glob(f"{_NAMELESS}*/editions/*.json")):
        takes = ChosenTakes(path.parents[1])
        earlier = set(takes.edition(path.stem).sentences)
        shared = len(sentences & earlier)
        likeness = shared / len(sentences | earlier)
        if 2 * shared >= min(len(sentences), len(earlier)) and likeness > most:
            best, most = takes, likeness
    return best


def _users_takes() -> Path:
    return platformdirs.user_data_path("vaak") / "takes"
