"""Model cards: what Vaak knows of a model, as data. A fine-tuned checkpoint needs no code.

`Card` has the keys that every engine shares. An engine with keys of its own subclasses it.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from vaak.core import Gender, Voice
from vaak.errors import BadInput
from vaak.files import asset, read_text

Table = dict[str, Any]
_NON_COMMERCIAL = re.compile(r"non-?commercial|\bNC\b", re.IGNORECASE)
_NOT_CLEARED = "Not cleared for commercial use."


@dataclass(frozen=True)
class CardFile:
    """A card as it was written. `like` is the card of ours that fills in what it leaves out."""

    path: Path
    table: Table
    like: CardFile | None = None

    @property
    def engine(self) -> object:
        return self.table.get("engine", self.like and self.like.engine)


def read_card(model: str) -> CardFile:
    """A card of ours by name, or a user's by path."""
    shipped = dict(sorted((path.stem, path) for path in asset("models").glob("*.toml")))
    if model.lower() not in shipped and not model.lower().endswith(".toml"):
        raise BadInput(
            f"VAAK_MODEL: there is no model {model!r}. "
            f"Choose {', '.join(shipped)} or the path of a .toml card.",
            param="VAAK_MODEL",
        )
    path = shipped.get(model.lower()) or Path(model).expanduser()
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from error
    if "like" not in table:
        return CardFile(path, table)
    like = str(table.pop("like")).lower()
    if like not in shipped:
        raise BadInput(f"{path}: like: choose {', '.join(shipped)}.", param="like")
    return CardFile(path, table, read_card(like))


def folder_of(validation: ValidationInfo) -> Path:
    """The folder of the card that is being validated."""
    assert isinstance(validation.context, CardFile)
    return validation.context.path.parent


def _beside_the_card(source: str, validation: ValidationInfo) -> str:
    folder = folder_of(validation) / source
    return str(folder) if source and folder.is_dir() else source


# A repository of the hub, unless it names a folder beside the card.
Source = Annotated[str, AfterValidator(_beside_the_card)]
Revision = Annotated[str, Field(pattern=r"^\w[\w.+-]*(/\w[\w.+-]*)*$")]
Tag = Annotated[str, Field(pattern=r"^[a-z]{1,20}$")]


def check_revision(revision: str | None, source: str | None, key: str) -> None:
    """For a validator. `source` is the value of the `key` that the revision pins."""
    if revision and not source:
        raise ValueError(f"revision: there is no {key} beside it to pin")
    if revision and source and Path(source).is_dir():
        raise ValueError("revision: a folder has no revisions")


class Origin(NamedTuple):
    """Who speaks. It holds no revision, so that pinning one loses no chosen take."""

    weights: str | None
    speaker: str | None


class CardVoice(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    speaker: str = Field(min_length=1, coerce_numbers_to_str=True)
    language: str = Field(pattern=r"^[a-z]{2,3}$")
    name: str | None = None
    other_ids: tuple[str, ...] = ()
    gender: Gender | None = None
    licence: str | None = None
    commercial: bool | None = None
    loudness: float | None = Field(None, ge=-60, le=0)
    borrowed_from: str | None = Field(None, pattern=r"^[a-z]{2,3}$")


class Card(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    engine: str
    repository: Source = ""
    revision: Revision | None = None
    licence: str
    restriction: str | None = Field(None, min_length=1)
    styles: tuple[Tag, ...] = ()
    sounds: tuple[Tag, ...] = ()
    voices: Mapping[str, CardVoice] = Field(min_length=1)

    @classmethod
    def of(cls, file: CardFile) -> Self:
        try:
            return cls.model_validate(cls._whole_table(file), context=file)
        except ValidationError as error:
            raise BadInput.from_validation(error.errors(), str(file.path)) from None

    @classmethod
    def _whole_table(cls, file: CardFile) -> Table:
        return cls.filled_in(file.table, cls._whole_table(file.like) if file.like else {})

    @classmethod
    def filled_in(cls, table: Table, like: Table) -> Table:
        """The keys that a card wrote, over those that it takes from the card that it is like."""
        taken = {key: value for key, value in like.items() if key in cls.model_fields}
        if has_own_weights(table, like):
            taken.pop("revision", None)
        return taken | table

    @model_validator(mode="after")
    def _can_be_pinned(self) -> Self:
        check_revision(self.revision, self.repository, "repository")
        return self

    @property
    def source(self) -> str:
        return self.pinned(self.repository)

    def pinned(self, source: str, revision: str | None = None) -> str:
        """As `Hub` takes it. The card's revision holds wherever the card's repository is named."""
        revision = revision or (self.revision if source == self.repository else None)
        return f"{source}@{revision}" if revision else source

    def origin_of(self, voice: Voice) -> Origin:
        return Origin(self.repository or None, voice.speaker)

    def answers_to(self, name: str) -> bool:
        """By its name, its repository or the last part of that, in any case."""
        names = (self.name, self.repository, self.repository.rpartition("/")[2])
        return name.strip().lower() in map(str.lower, filter(None, names))

    def presets(self) -> list[Voice]:
        return [
            Voice(
                key,
                each.name or key,
                each.language,
                each.gender,
                each.speaker,
                model=self.name,
                licence=each.licence or self.licence,
                borrowed_from=each.borrowed_from,
                loudness=each.loudness,
                commercial=self._is_commercial(each),
                restriction=None if self._is_commercial(each) else self.restriction or _NOT_CLEARED,
            )
            for key, each in self.voices.items()
        ]

    @property
    def is_restricted(self) -> bool:
        """The licence of the whole model, and not only that of some voices, restricts its use."""
        return not any(map(self._is_commercial, self.voices.values()))

    def _is_commercial(self, voice: CardVoice) -> bool:
        if self.restriction:
            return False
        if voice.commercial is not None:
            return voice.commercial
        return _NON_COMMERCIAL.search(voice.licence or self.licence) is None


class RepositoryCard(Card):
    """For an engine that cannot do without a repository."""

    repository: Source = Field(min_length=1)


def has_own_weights(table: Table, like: Table) -> bool:
    return bool(table.get("repository", like.get("repository")) != like.get("repository"))
