"""A VITS card, before it is loaded. It runs on the same engine as the ONNX voices."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from vaak.core import Voice
from vaak.engines.onnx.backend import OnnxBackend
from vaak.errors import BadInput, ModelUnavailable

if TYPE_CHECKING:
    from vaak.engines.onnx.session import OnnxModel


class VitsBackend(OnnxBackend):
    own_keys = ("repository",)
    runtime = "transformers"

    def presets(self) -> list[Voice]:
        """A speaker is a checkpoint and a number, so `speaker` becomes both."""
        voices = []
        for voice in self.card.presets():
            if not str(voice.speaker).isdecimal():
                key = f"voices.{voice.id}.speaker"
                message = f"The card {self.card.name}: {key}: give its number, such as 0."
                raise BadInput(message, param="speaker")
            listed = self.card.voices[voice.id]
            checkpoint = self.card.pinned(
                listed.repository or self.card.repository, listed.revision
            )
            voices.append(replace(voice, speaker=f"{checkpoint}#{voice.speaker}"))
        return voices

    def find_voice(self, name: str) -> Voice | None:
        return None

    def is_downloaded(self, voice: Voice) -> bool:
        return self._hub.has(str(voice.speaker).rpartition("#")[0], "config.json")

    def weights_version(self, voice: Voice) -> str | None:
        return self._hub.version(str(voice.speaker).rpartition("#")[0])

    @cached_property
    def model(self) -> OnnxModel:
        try:
            from vaak.engines.vits.model import Vits
        except ModuleNotFoundError as error:
            message = (
                f"{self.card.name} needs {error.name}. In Vaak's folder, run pip install '.[vits]'."
            )
            raise ModelUnavailable(message) from error
        return Vits(self._hub)
