"""Piper's catalogue, and the model and config that each of its voices has."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

from vaak.core import Voice
from vaak.engines.blocking.backend import SpeakerFiles
from vaak.errors import BadInput
from vaak.hub import Hub
from vaak.settings import Settings

_NAME = re.compile(r"([a-z]{2,3})_([A-Z]{2})-([\w.-]+)-(x_low|low|medium|high)", re.IGNORECASE)


class PiperFiles(SpeakerFiles):
    def __init__(self, repository: str, settings: Settings) -> None:
        self._repository, self._hub = repository, Hub(settings)
        self._is_offline = settings.hf_hub_offline

    def find_voice(self, name: str) -> Voice | None:
        """A voice of the catalogue, and after a # one of its speakers, by name or number."""
        wanted, mark, speaker = name.partition("#")
        if not _NAME.fullmatch(wanted):
            return None
        catalogue = json.loads(self._hub.file(self._repository, "voices.json").read_bytes())
        for key, entry in catalogue.items():
            if key.casefold() == wanted.casefold():
                if mark:
                    speaker_number(key, speaker, entry["speaker_id_map"])
                found = key + mark + speaker
                return Voice(found, found, entry["language"]["family"], speaker=found)
        return None

    def fetch(self, speaker: str) -> tuple[Path, Path]:
        stem = stem_of(speaker)
        config, model = self._hub.files(self._repository, f"{stem}.onnx.json", f"{stem}.onnx")
        return model, config

    def config(self, stem: str) -> Path:
        """Of the model that is here. If none is, only this small file is fetched."""
        if self._hub.has(self._repository, f"{stem}.onnx"):
            return self.fetch(stem)[1]
        return self._hub.file(self._repository, f"{stem}.onnx.json")

    def probe(self, voice: Voice) -> None:
        if self._is_offline:
            self.fetch(str(voice.speaker))
        else:
            self.config(stem_of(str(voice.speaker)))

    def are_here(self, voice: Voice) -> bool:
        return self._hub.has(self._repository, f"{stem_of(str(voice.speaker))}.onnx")

    def version(self, voice: Voice) -> str | None:
        return self._hub.version(self._repository, f"{stem_of(str(voice.speaker))}.onnx")


def stem_of(speaker: str) -> str:
    """A speaker that is not named as the catalogue's are is a path within the repository."""
    stem = speaker.partition("#")[0].removesuffix(".onnx")
    if parts := _NAME.fullmatch(stem):
        language, region, name, quality = parts.groups()
        return f"{language}/{language}_{region}/{name}/{quality}/{stem}"
    return stem


def speaker_number(voice: str, speaker: str, numbers: Mapping[str, int]) -> int:
    if speaker in numbers:
        return numbers[speaker]
    if speaker in map(str, range(max(1, len(numbers)))):
        return int(speaker)
    choices = (
        f"0 to {len(numbers) - 1}, or a name such as {next(iter(numbers))}" if numbers else "only 0"
    )
    message = f"voice: {voice} has no speaker {speaker!r}. It has {choices}."
    raise BadInput(message, param="voice", code="voice_not_found")
