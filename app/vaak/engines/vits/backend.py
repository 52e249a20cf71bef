"""A VITS card and its checkpoints, before they are loaded."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from vaak.cards import Card, CardVoice, Origin, Revision, Source, check_revision
from vaak.core import Voice
from vaak.engines.backend import Capabilities
from vaak.engines.blocking.backend import BlockingBackend, SpeakerFiles
from vaak.engines.blocking.model import BlockingModel
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings

_FILES = ("*.json", "model.safetensors")


class VitsCardVoice(CardVoice):
    repository: Source | None = None
    revision: Revision | None = None

    @field_validator("speaker")
    @classmethod
    def _is_a_number(cls, speaker: str) -> str:
        if not speaker.isdecimal():
            raise ValueError("give its number, such as 0")
        return speaker

    @model_validator(mode="after")
    def _can_be_pinned(self) -> Self:
        check_revision(self.revision, self.repository, "repository")
        return self


class VitsCard(Card):
    """A speaker is a checkpoint and a number, so a preset's `speaker` is checkpoint#number."""

    voices: Mapping[str, VitsCardVoice] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_its_checkpoints(self) -> Self:
        if not (self.repository or all(each.repository for each in self.voices.values())):
            raise ValueError("repository: it is required, unless each voice has its own")
        return self

    def presets(self) -> list[Voice]:
        voices = []
        for voice in super().presets():
            listed = self.voices[voice.id]
            checkpoint = self.pinned(listed.repository or self.repository, listed.revision)
            voices.append(replace(voice, speaker=f"{checkpoint}#{listed.speaker}"))
        return voices

    def origin_of(self, voice: Voice) -> Origin:
        listed = self.voices[voice.id]
        checkpoint = listed.repository or self.repository
        return Origin(checkpoint, f"{checkpoint}#{listed.speaker}")


class Checkpoints(SpeakerFiles):
    def __init__(self, settings: Settings) -> None:
        self._hub = Hub(settings)

    def folder(self, checkpoint: str) -> Path:
        return self._hub.folder(checkpoint, _FILES)

    def fetch(self, speaker: str) -> Path:
        return self.folder(_checkpoint_of(speaker))

    def are_here(self, voice: Voice) -> bool:
        return self._hub.has(_checkpoint_of(str(voice.speaker)), "config.json")

    def version(self, voice: Voice) -> str | None:
        return self._hub.version(_checkpoint_of(str(voice.speaker)))


def _checkpoint_of(speaker: str) -> str:
    return speaker.rpartition("#")[0]


class VitsBackend(BlockingBackend):
    files: Checkpoints
    card_type = VitsCard
    capabilities = Capabilities(reads_romanised=False)
    runtime = "transformers"

    def __init__(self, card: VitsCard, settings: Settings) -> None:
        super().__init__(card, settings)
        self.files = Checkpoints(settings)

    def source_of(self, voice: Voice) -> str:
        return _checkpoint_of(str(voice.speaker))

    def open_model(self) -> BlockingModel:
        try:
            from vaak.engines.vits.model import Vits
        except ModuleNotFoundError as error:
            message = (
                f"{self.card.name} needs {error.name}. In Vaak's folder, run pip install '.[vits]'."
            )
            raise ModelUnavailable(message) from error
        return Vits(self.files.folder)
