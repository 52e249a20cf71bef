"""Model cards: what Vaak knows of a model, as data. A fine-tuned checkpoint needs no code."""

from __future__ import annotations

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from vaak.core import Gender, Layout, Sampling, Voice
from vaak.errors import BadInput
from vaak.files import asset, read_text
from vaak.options import Options

Tag = Annotated[str, Field(pattern=r"^[a-z]{1,20}$")]
Revision = Annotated[str, Field(pattern=r"^\w[\w.+-]*(/\w[\w.+-]*)*$")]
Table = TypeVar("Table", "Card", "CardVoice")
_NON_COMMERCIAL = re.compile(r"non-?commercial|\bNC\b", re.IGNORECASE)


class CardVoice(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    speaker: str = Field(min_length=1, coerce_numbers_to_str=True)
    language: str = Field(pattern=r"^[a-z]{2,3}$")
    name: str | None = None
    other_ids: tuple[str, ...] = ()
    gender: Gender | None = None
    adapter: str | None = None
    layout: Layout | None = None
    repository: str | None = None
    revision: Revision | None = None
    licence: str | None = None
    commercial: bool | None = None
    loudness: float | None = Field(None, ge=-60, le=0)
    borrowed_from: str | None = Field(None, pattern=r"^[a-z]{2,3}$")

    @model_validator(mode="after")
    def _has_what_its_keys_describe(self) -> Self:
        if self.layout and not self.adapter:
            raise ValueError("layout: a voice has its own only if it has an adapter")
        if self.revision and not (self.adapter or self.repository):
            raise ValueError("revision: a voice has its own only with an adapter or a repository")
        return self


class Card(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    engine: str
    repository: str = ""
    revision: Revision | None = None
    command: tuple[str, ...] = ()
    concurrency: int = Field(2, ge=1, le=1000)
    timeout: float = Field(60, gt=0, allow_inf_nan=False)
    licence: str
    tokenizer: str | None = None
    codec: str = "hubertsiuzdak/snac_24khz"
    layout: Layout | None = None
    clones: bool | None = None
    styles: tuple[Tag, ...] = ()
    sounds: tuple[Tag, ...] = ()
    sampling: Sampling = Sampling()
    voices: dict[str, CardVoice] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.repository or self.command or all(v.repository for v in self.voices.values())):
            raise ValueError("repository: it is required, unless the card has a command")
        if self.revision and not self.repository:
            raise ValueError("revision: the card has no repository. Give each voice its own")
        return self

    @field_validator("sampling")
    @classmethod
    def _within_range(cls, sampling: Sampling) -> Sampling:
        return Options.parse(sampling.given()).sampling

    @property
    def source(self) -> str:
        return self.pinned(self.repository)

    def pinned(self, source: str, revision: str | None = None) -> str:
        """As `Hub` takes it. The card's revision holds wherever the card's repository is named."""
        revision = revision or (self.revision if source == self.repository else None)
        return f"{source}@{revision}" if revision else source

    def unpinned(self, voice: Voice) -> Voice:
        """The voice as it would be with no revision, so that pinning one loses no chosen take."""
        listed = self.voices.get(voice.id)
        revision = (listed and listed.revision) or self.revision
        if not revision:
            return voice
        return replace(
            voice,
            adapter=voice.adapter and voice.adapter.removesuffix(f"@{revision}"),
            speaker=voice.speaker and voice.speaker.replace(f"@{revision}#", "#"),
        )

    def answers_to(self, name: str) -> bool:
        """Clients may call it svara, kenpath/svara-tts-v1 or svara-tts-v1, in any case."""
        names = (self.name, self.repository, self.repository.rpartition("/")[2])
        return name.strip().lower() in map(str.lower, filter(None, names))

    @property
    def may_be_svara_v1(self) -> bool:
        """VLLM_MODEL may name a copy of v1 in a folder, which nothing tells from other weights."""
        stands_in = self.name == "svara" and "voiceclone" not in self.repository
        return stands_in or "svara-tts-v1" in self.repository

    def _is_commercial(self, voice: CardVoice) -> bool:
        if voice.commercial is not None:
            return voice.commercial
        return _NON_COMMERCIAL.search(voice.licence or self.licence) is None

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
                adapter=each.adapter and self.pinned(each.adapter, each.revision),
                layout=each.layout,
                commercial=self._is_commercial(each),
            )
            for key, each in self.voices.items()
        ]


def _shipped_cards() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in asset("models").glob("*.toml")))


def _read_table(path: Path) -> dict[str, Any]:
    """With `like`, a card of ours fills in the keys that this one leaves out."""
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from error
    if "like" not in table:
        return _with_adapters_layouts(table, table.get("layout"))
    shipped, like = _shipped_cards(), str(table.pop("like")).lower()
    if like not in shipped:
        raise BadInput(f"{path}: like: choose {', '.join(shipped)}.", param="like")
    base, layout = _read_table(shipped[like]), table.get("layout")
    if table.get("repository", base.get("repository")) != base.get("repository"):
        base = {key: base[key] for key in base.keys() - {"layout", "revision"}}
    elif _adapters_with_no_layout(table):
        table.pop("layout", None)  # It describes the adapters, which are all that the card adds.
    return base | _with_adapters_layouts(table, layout)


def _adapters_with_no_layout(table: dict[str, Any]) -> dict[str, dict[str, Any]]:
    voices = table.get("voices")
    return {
        key: voice
        for key, voice in (voices.items() if isinstance(voices, dict) else ())
        if isinstance(voice, dict) and "adapter" in voice and "layout" not in voice
    }


def _with_adapters_layouts(table: dict[str, Any], layout: object) -> dict[str, Any]:
    for key, voice in _adapters_with_no_layout(table).items():
        table["voices"][key] = voice | {"layout": layout}
    return table


def load_card(model: str) -> Card:
    """A card of ours by name, or a user's by path."""
    shipped = _shipped_cards()
    if model.lower() not in shipped and not model.lower().endswith(".toml"):
        raise BadInput(
            f"VAAK_MODEL: there is no model {model!r}. "
            f"Choose {', '.join(shipped)} or the path of a .toml card.",
            param="VAAK_MODEL",
        )
    path = shipped.get(model.lower()) or Path(model).expanduser()
    try:
        card = Card.model_validate(_read_table(path))
    except ValidationError as error:
        raise BadInput.from_validation(error.errors(), str(path)) from None
    voices = {
        key: _with_folders(voice, path, "adapter", "repository")
        for key, voice in card.voices.items()
    }
    card = _with_folders(card, path, "repository", "tokenizer", "codec")
    # A command runs in its card's folder, so that it can name the files beside it.
    folder = (
        {"repository": str(path.parent.resolve())} if card.command and not card.repository else {}
    )
    return card.model_copy(update={"voices": voices, **folder})


def _with_folders(table: Table, card_path: Path, *keys: str) -> Table:
    """A source that names a folder beside the card means that folder."""
    beside = {key: card_path.parent / source for key in keys if (source := getattr(table, key))}
    folders = {key: str(to) for key, to in beside.items() if to.is_dir()}
    if table.revision and folders.keys() & {"repository", "adapter"}:
        raise BadInput(f"{card_path}: revision: a folder has no revisions.", param="revision")
    return table.model_copy(update=folders)
