"""Piper and Kokoro, before they are loaded. onnxruntime is imported only once it is needed."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from vaak.core import Engine, Voice
from vaak.engines.backend import Backend
from vaak.hub import Hub
from vaak.text.scripts import INDIAN, LATIN

if TYPE_CHECKING:
    from vaak.engines.onnx.session import OnnxModel


class OnnxBackend(Backend):
    reads_latin_hindi = False
    runtime = "onnxruntime"

    @abstractmethod
    def _make_model(self) -> OnnxModel: ...

    @cached_property
    def model(self) -> OnnxModel:
        return self._make_model()

    async def start(self, warm_voice: Voice) -> Engine:
        from vaak.engines.onnx.engine import OnnxEngine

        return await OnnxEngine.start(
            self.card, self.model, self.settings, warm_voice, self.runtime
        )

    def downloads(self, voices: Sequence[Voice]) -> Sequence[str]:
        return list(dict.fromkeys(voice.speaker for voice in voices if voice.speaker))

    def download(self, name: str) -> None:
        self.model.fetch(name)

    def check_access(self, voice: Voice) -> str:
        self.download(str(voice.speaker))
        return f"{voice.speaker} is here"

    def find_voice(self, name: str) -> Voice | None:
        return self.model.find_voice(name)


class PiperBackend(OnnxBackend):
    other_voices = "Piper's whole catalogue works by name too."

    def is_downloaded(self, voice: Voice) -> bool:
        from vaak.engines.onnx.piper.model import stem_of

        return Hub(self.settings).has(self.card.repository, f"{stem_of(str(voice.speaker))}.onnx")

    def _make_model(self) -> OnnxModel:
        from vaak.engines.onnx.piper.model import Piper

        return Piper(self.card, self.settings)


class KokoroBackend(OnnxBackend):
    opens_with_clause = True
    is_deterministic = True

    def is_downloaded(self, voice: Voice) -> bool:
        hub, name = Hub(self.settings), f"{voice.speaker}.bin"
        is_local = (self.settings.vaak_voice_dir / name).is_file()
        has_voice = is_local or hub.has(self.card.repository, f"voices/{name}")
        return has_voice and hub.has(self.card.repository, "onnx/model.onnx")

    def scripts(self, voice: Voice) -> frozenset[str]:
        is_hindi_speaker = str(voice.speaker).startswith("h")
        return LATIN | INDIAN if is_hindi_speaker else super().scripts(voice)

    def _make_model(self) -> OnnxModel:
        from vaak.engines.onnx.kokoro.model import Kokoro

        return Kokoro(self.card, self.settings)
