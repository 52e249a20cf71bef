"""The backend of a model whose code blocks. What is slow to import waits until it is needed."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence

from vaak.core import Voice
from vaak.engines.backend import Backend, ModelFiles
from vaak.engines.blocking.model import BlockingModel
from vaak.engines.engine import Engine


class BlockingBackend(Backend):
    """A subclass must write `open_model`. `runtime` is what /health says that it runs on."""

    runtime = "python"

    @abstractmethod
    def open_model(self) -> BlockingModel:
        """A new one each time, which the backend must not keep. It may block."""

    async def start(self, warm_voice: Voice) -> Engine:
        from vaak.engines.blocking.engine import BlockingEngine

        model = await asyncio.to_thread(self.open_model)
        stall_seconds = self.settings.vaak_stall_seconds
        engine = BlockingEngine(self.card.name, model, stall_seconds, self.runtime)
        try:
            await engine.warm_up(warm_voice, self.options_type())
        except BaseException:
            await engine.aclose()
            raise
        return engine


class SpeakerFiles(ModelFiles, ABC):
    """For a model that is downloaded a speaker at a time. A subclass must write `fetch`."""

    @abstractmethod
    def fetch(self, speaker: str) -> object:
        """Downloads the speaker's files, unless they are here."""

    def to_pull(self, voices: Sequence[Voice]) -> Sequence[str]:
        return list(dict.fromkeys(voice.speaker for voice in voices if voice.speaker))

    def pull(self, name: str) -> None:
        self.fetch(name)

    def check_access(self, voice: Voice) -> str:
        self.fetch(str(voice.speaker))
        return f"{voice.speaker} is here"
