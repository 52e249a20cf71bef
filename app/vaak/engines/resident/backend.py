"""What the backends of resident models share: an environment, weights, and a worker on both."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vaak.cards import Card, RepositoryCard
from vaak.core import Utterance, Voice
from vaak.engines.backend import Backend, ModelFiles
from vaak.engines.engine import Engine
from vaak.engines.gpus import ask_driver
from vaak.engines.resident.environment import Environment
from vaak.engines.resident.messages import Job
from vaak.engines.resident.text import without_brackets
from vaak.errors import BadInput
from vaak.findings import Finding
from vaak.hub import Hub
from vaak.settings import Settings
from vaak.text.scripts import outside, scripts_of

# About 25 seconds of speech, where Chatterbox has room for 40 and VoxCPM2 is given 64.
_LONGEST_SEGMENT = 300


class ResidentFiles(ModelFiles, ABC):
    """Vaak downloads the weights, so that the worker needs neither the network nor a token.

    A subclass must write `weights`, and name one small file and the largest one.
    """

    small_file: str
    large_file: str

    def __init__(self, card: Card, environment: Environment, settings: Settings) -> None:
        self.hub = Hub(settings)
        self.source = card.source
        self.environment = environment
        self._packages = f"{card.name}'s environment"

    @abstractmethod
    def weights(self) -> Path:
        """Their folder. They are downloaded, unless they are here."""

    def to_pull(self, voices: Sequence[Voice]) -> Sequence[str]:
        return [self.source, self._packages]

    def pull(self, name: str) -> None:
        if name == self._packages:
            self.environment.build()
        else:
            self.weights()

    def check_access(self, voice: Voice) -> str:
        self.probe(voice)
        return f"{self.source} can be read"

    def probe(self, voice: Voice) -> None:
        self.hub.file(self.source, self.small_file)

    def are_here(self, voice: Voice) -> bool:
        return self.environment.is_built and self.hub.has(self.source, self.large_file)

    def version(self, voice: Voice) -> str | None:
        return self.hub.version(self.source, self.large_file)


class ResidentBackend(Backend):
    """A subclass must write `job`, and set `files_type` and `recipe`.

    `recipe` is the folder that has the model's `worker.py`, and the files of its `Environment`.
    """

    files: ResidentFiles
    files_type: type[ResidentFiles]
    card_type: type[Card] = RepositoryCard
    recipe: Path

    def __init__(self, card: Card, settings: Settings) -> None:
        super().__init__(card, settings)
        environment = Environment(self.recipe.name, self.recipe, settings)
        self.files = self.files_type(card, environment, settings)

    @abstractmethod
    def job(self, text: str, utterance: Utterance) -> Job:
        """`text` is the utterance's, with no brackets. It may block."""

    @property
    def script(self) -> Path:
        return self.recipe / "worker.py"

    async def start(self, warm_voice: Voice) -> Engine:
        from vaak.engines.resident.engine import ResidentEngine
        from vaak.engines.resident.supervisor import Supervisor

        name, environment = self.card.name, self.files.environment
        weights = await asyncio.to_thread(self.files.weights)
        await asyncio.to_thread(environment.build)
        arguments = [self.script, weights.absolute()]
        stall_seconds = self.settings.vaak_stall_seconds
        supervisor = Supervisor(name, environment.python, arguments, stall_seconds)
        return ResidentEngine(name, supervisor, await supervisor.start(), self._checked_job)

    def scripts(self, voice: Voice) -> frozenset[str]:
        """Whatever the language of a cloned voice, the model has only Hindi and English."""
        return scripts_of("hi")

    def segment_limit(self, options: Any) -> int:
        return _LONGEST_SEGMENT

    def examine(self) -> Iterator[Finding]:
        if gpus := ask_driver().gpus:
            yield Finding("GPU", "; ".join(gpu.name for gpu in gpus))
        else:
            yield Finding(
                "GPU", "none", "note", f"{self.card.name} is slow without an NVIDIA card."
            )
        environment = self.files.environment
        if environment.is_built:
            yield Finding("Environment", str(environment.folder))
        else:
            remedy = "It takes several GB, and is built on first use or by `vaak pull`."
            yield Finding("Environment", f"{self.card.name}'s is not built yet", "note", remedy)

    def _checked_job(self, utterance: Utterance) -> Job:
        """Other scripts come this far only if the request has named their language."""
        if outside(self.scripts(utterance.voice)).search(utterance.text):
            message = f"language: {self.card.name} speaks only Hindi and English."
            raise BadInput(message, param="language")
        return self.job(without_brackets(utterance.text), utterance)
