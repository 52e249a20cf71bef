"""Kokoro's one model, and the small file of style vectors that each of its voices has."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from vaak.cards import Card
from vaak.core import Voice
from vaak.engines.blocking.backend import SpeakerFiles
from vaak.engines.onnx.kokoro import blends
from vaak.engines.phonemes.kokoro import ESPEAK_VOICES
from vaak.errors import BadInput, ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings

_MODEL = "onnx/model.onnx"
_NAME = re.compile(rf"([{''.join(ESPEAK_VOICES)}])([fm])_[a-z0-9_]{{1,40}}")


class KokoroFiles(SpeakerFiles):
    def __init__(self, card: Card, settings: Settings) -> None:
        self._name, self._repository = card.name, card.source
        self._presets = {voice.id.lower(): voice for voice in card.presets()}
        self._hub = Hub(settings)
        self._voice_dir = settings.vaak_voice_dir
        self._is_offline = settings.hf_hub_offline

    def model(self) -> Path:
        return self._file(_MODEL)

    def tokenizer(self) -> Path:
        return self._file("tokenizer.json")

    def fetch(self, speaker: str) -> list[tuple[Path, float]]:
        parts = blends.parts_of(speaker) or [(speaker, 1.0)]
        # First, as the model is no use without them.
        files = [(self._voice_file(each), weight) for each, weight in parts]
        self.model()
        self.tokenizer()
        return files

    def probe(self, voice: Voice) -> None:
        speaker = str(voice.speaker)
        for each, _ in blends.parts_of(speaker) or [(speaker, 1.0)]:
            self._voice_file(each)
        if self._is_offline:
            self.model()

    def are_here(self, voice: Voice) -> bool:
        name = f"{voice.speaker}.bin"
        is_local = (self._voice_dir / name).is_file()
        has_voice = is_local or self._hub.has(self._repository, f"voices/{name}")
        return has_voice and self._hub.has(self._repository, _MODEL)

    def version(self, voice: Voice) -> str:
        speaker = str(voice.speaker)
        names = [f"{each}.bin" for each, _ in blends.parts_of(speaker) or [(speaker, 1.0)]]
        voices = [
            self._hub.version(str(self._voice_dir), name)
            or self._hub.version(self._repository, f"voices/{name}")
            for name in names
        ]
        return " ".join(filter(None, [self._hub.version(self._repository, _MODEL), *voices]))

    def find_voice(self, name: str) -> Voice | None:
        """Beyond the card's voices: blends, and any that have been put in the voice folder."""
        parts = blends.parts_of(name)
        if not parts or parts[0][0] == name.lower():
            return self._in_folder(name.lower())
        voices = [self._presets.get(each) or self._in_folder(each) for each, _ in parts]
        if not any(voices):
            return None
        found = []
        for voice, (each, weight) in zip(voices, parts, strict=True):
            if voice is None:
                message = f"voice: {self._name} has no voice {each!r} to blend."
                raise BadInput(message, param="voice", code="voice_not_found")
            found += [(voice, weight)] if weight else []
        speaker = blends.name_of([(str(voice.speaker), weight) for voice, weight in found])
        # The first gives the language and the accent.
        heaviest = max(found, key=lambda part: part[1])[0]
        written = "".join(name.lower().split())
        return replace(
            found[0][0],
            id=written,
            name=written,
            speaker=speaker,
            gender=heaviest.gender,
            loudness=None,
        )

    def _in_folder(self, name: str) -> Voice | None:
        if not (parts := _NAME.fullmatch(name)) or not (self._voice_dir / f"{name}.bin").is_file():
            return None
        language = ESPEAK_VOICES[parts[1]][:2]
        return Voice(name, name, language, "female" if parts[2] == "f" else "male", name)

    def _voice_file(self, speaker: str) -> Path:
        if (local := self._voice_dir / f"{speaker}.bin").is_file():
            return self._hub.checked(local)
        try:
            return self._file(f"voices/{speaker}.bin")
        except ModelUnavailable as error:
            raise ModelUnavailable(
                f"{str(error).removesuffix('.')}, or put {local.name} in VAAK_VOICE_DIR."
            ) from error

    def _file(self, name: str) -> Path:
        return self._hub.file(self._repository, name)
