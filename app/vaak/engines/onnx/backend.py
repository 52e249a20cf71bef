"""Piper and Kokoro, before they are loaded. What is slow to import waits until it is needed."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from vaak.cards import load_card
from vaak.core import Engine, Utterance, Voice
from vaak.engines.backend import Backend
from vaak.text.languages import languages
from vaak.text.scripts import INDIAN

if TYPE_CHECKING:
    from vaak.engines.onnx.kokoro.model import Kokoro
    from vaak.engines.onnx.piper.model import Piper
    from vaak.engines.onnx.session import OnnxModel
    from vaak.hub import Hub


class OnnxBackend(Backend):
    reads_latin_hindi = False
    runtime = "onnxruntime"

    @property
    @abstractmethod
    def model(self) -> OnnxModel: ...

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

    @cached_property
    def _hub(self) -> Hub:
        from vaak.hub import Hub

        return Hub(self.settings)

    def _has(self, name: str) -> bool:
        return self._hub.has(self.card.source, name)

    def find_voice(self, name: str) -> Voice | None:
        return self.model.find_voice(name)


class PhonemeBackend(OnnxBackend):
    """Its voices can be told how to say any word, and so say one in any Indian script."""

    takes_phonemes = True

    @property
    @abstractmethod
    def model(self) -> Piper | Kokoro: ...

    def scripts(self, voice: Voice) -> frozenset[str]:
        return super().scripts(voice) | INDIAN

    def phonemes(self, utterance: Utterance) -> str:
        return self.model.transcribe(utterance).shown


class PiperBackend(PhonemeBackend):
    other_voices = "Piper's whole catalogue works by name too."

    def is_downloaded(self, voice: Voice) -> bool:
        from vaak.engines.onnx.piper.model import stem_of

        return self._has(f"{stem_of(str(voice.speaker))}.onnx")

    def weights_version(self, voice: Voice) -> str | None:
        from vaak.engines.onnx.piper.model import stem_of

        return self._hub.version(self.card.source, f"{stem_of(str(voice.speaker))}.onnx")

    @cached_property
    def model(self) -> Piper:
        from vaak.engines.onnx.piper.model import Piper

        return Piper(self.card, self.settings)


class KokoroBackend(PhonemeBackend):
    is_deterministic = True
    takes_pitch = True
    blends = True
    other_voices = "Blends work too, as in af_bella(2)+af_sky(1)."
    _is_started = False

    def presets(self) -> list[Voice]:
        """Our card's Hindi speakers are lent to any language that has a phonology and no voice."""
        listed = super().presets()
        spoken = {voice.language for voice in listed}
        unspoken = [e for e in languages().values() if e.phonology and e.code not in spoken]
        if not unspoken or self.card.voices != load_card("kokoro").voices:
            return listed
        return listed + [
            replace(
                voice,
                id=f"{language.code}_{voice.gender}",
                name=voice.name.replace("Hindi", language.name),
                language=language.code,
                borrowed_from="hi",
            )
            for language in unspoken
            for voice in listed
            if voice.id in ("hi_female", "hi_male")
        ]

    def is_downloaded(self, voice: Voice) -> bool:
        name = f"{voice.speaker}.bin"
        is_local = (self.settings.vaak_voice_dir / name).is_file()
        has_voice = is_local or self._has(f"voices/{name}")
        return has_voice and self._has("onnx/model.onnx")

    def weights_version(self, voice: Voice) -> str | None:
        return self.model.version(str(voice.speaker))

    async def start(self, warm_voice: Voice) -> Engine:
        engine = await super().start(warm_voice)
        self._is_started = True
        return engine

    def opens_with_clause(self, voice: Voice, pitch: float) -> bool:
        return not (self._is_started and self.model.streams(str(voice.speaker), pitch))

    def rehearse(self, may_go_on: Callable[[], bool]) -> None:
        if self._is_started:
            self.model.rehearse(may_go_on)

    def make_ready(self, name: str) -> None:
        with closing(self.model) as kokoro:
            kokoro.load(name)
            kokoro.rehearse(may_go_on=lambda: True)

    @cached_property
    def model(self) -> Kokoro:
        from vaak.engines.onnx.kokoro.model import Kokoro

        return Kokoro(self.card, self.settings)
