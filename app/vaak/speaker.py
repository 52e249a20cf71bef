"""The library's asynchronous face."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterable
from pathlib import Path
from typing import Any, Self

from vaak.core import EngineInfo, Voice
from vaak.files import read_bytes
from vaak.options import Options
from vaak.pipeline.speech import Speech
from vaak.pipeline.stream import AsyncStream
from vaak.settings import Settings
from vaak.studio import Studio

Recording = bytes | str | os.PathLike[str]


class AsyncSpeaker:
    """Loads a model when it is entered. `settings` are the environment's, in lower case."""

    def __init__(self, model: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        if model is not None:
            settings["vaak_model"] = os.fspath(model)
        self._studio = Studio(Settings.load(**settings))

    async def __aenter__(self) -> Self:
        await self._studio.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._studio.__aexit__()

    @property
    def info(self) -> EngineInfo:
        return self._studio.engine.info

    async def speak(
        self, text: str | AsyncIterable[str], voice: str | None = None, **options: Any
    ) -> Speech:
        return await self._studio.speak(text, _options(voice, options))

    def stream(
        self, text: str | AsyncIterable[str], voice: str | None = None, **options: Any
    ) -> AsyncStream:
        return self._studio.stream(text, _options(voice, options))

    async def voices(self) -> list[Voice]:
        return await asyncio.to_thread(self._studio.catalog.voices)

    async def add_voice(
        self,
        name: str,
        recording: Recording,
        *,
        transcript: str | None = None,
        language: str | None = None,
        consent: str | None = None,
    ) -> Voice:
        return await self._studio.add_voice(name, _bytes(recording), transcript, language, consent)

    async def remove_voice(self, name: str) -> None:
        await asyncio.to_thread(self._studio.catalog.store.remove, name)


def _bytes(recording: Recording) -> bytes:
    return recording if isinstance(recording, bytes) else read_bytes(Path(recording))


def _options(voice: str | None, options: dict[str, Any]) -> Options:
    if (recording := options.get("reference_audio")) is not None:
        options["reference_audio"] = _bytes(recording)
    return Options.parse({"voice": voice, **options})
