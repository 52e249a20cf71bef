"""Any program that reads text and writes an audio file, as an engine."""

from __future__ import annotations

import asyncio
import logging
import os
import random
import re
import shutil
import signal
import tempfile
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from vaak.audio.encode import writing
from vaak.audio.limiter import Limiter
from vaak.audio.read import read_audio
from vaak.cards import Card, Origin, Source, folder_of
from vaak.core import SAMPLE_RATE, EngineInfo, Samples, Utterance, Voice
from vaak.engines.backend import Backend, Capabilities, ModelFiles
from vaak.engines.engine import Engine
from vaak.engines.semaphore import DeadlineSemaphore
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable
from vaak.settings import Settings

log = logging.getLogger(__name__)

LONGEST_AUDIO_SECONDS = 600
_LOGGED_BYTES = 2000
_PLACEHOLDER = re.compile(r"\{(output|speaker|language|seed|reference)\}")


class CommandCard(Card):
    """Its `repository` is the folder in which the program runs, and by default the card's own."""

    repository: Source = Field("", validate_default=True)
    command: tuple[str, ...]
    # Neither changes the sound, and so neither is part of its name.
    concurrency: int = Field(2, ge=1, le=1000, exclude=True)
    timeout: float = Field(60, gt=0, allow_inf_nan=False, exclude=True)

    @field_validator("repository")
    @classmethod
    def _or_the_cards_folder(cls, folder: str, validation: ValidationInfo) -> str:
        return folder or str(folder_of(validation).resolve())

    @field_validator("command")
    @classmethod
    def _has_an_output(cls, command: tuple[str, ...]) -> tuple[str, ...]:
        if not any("{output}" in argument for argument in command):
            raise ValueError("give a list of arguments, one with {output}")
        return command

    def origin_of(self, voice: Voice) -> Origin:
        return Origin(None, voice.speaker)


class Program(ModelFiles):
    def __init__(self, card: CommandCard) -> None:
        self._card = card

    def check_access(self, voice: Voice) -> str:
        program = self._card.command[0]
        found = shutil.which(Path(self._card.repository, program) if "/" in program else program)
        if found is None:
            raise ModelUnavailable(
                f"{self._card.name} runs {program}, which is not an installed program."
            )
        return f"{found} is here"


class CommandBackend(Backend):
    card: CommandCard
    card_type = CommandCard

    def __init__(self, card: CommandCard, settings: Settings) -> None:
        super().__init__(card, settings)
        self.capabilities = Capabilities(clones=any("{reference}" in each for each in card.command))
        self.files = Program(card)

    async def start(self, warm_voice: Voice) -> Engine:
        self.files.check_access(warm_voice)
        return CommandEngine(self.card)


class CommandEngine(Engine):
    def __init__(self, card: CommandCard) -> None:
        super().__init__(EngineInfo(card.name, "command", "cpu", "unknown", card.concurrency))
        self._card = card
        self._lanes = DeadlineSemaphore(card.concurrency)

    async def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        utterance.progress.prompt_tokens = len(utterance.text)
        async with self._lanes.acquire(utterance.due):
            with tempfile.TemporaryDirectory(prefix="vaak-") as name:
                folder = Path(name)
                await self._run(await asyncio.to_thread(self._arguments, utterance, folder), folder)
                samples = await asyncio.to_thread(self._read, folder)
        limiter = Limiter()
        yield limiter.push(samples)
        yield limiter.flush()

    def _arguments(self, utterance: Utterance, folder: Path) -> list[str]:
        """Nothing that a caller wrote is among them."""
        voice, reference = utterance.voice, folder / "reference.wav"
        (folder / "text").write_bytes(f"{utterance.text}\n".encode())
        if voice.reference:
            with writing(reference) as encoder:
                encoder.push(voice.reference.samples)
        seed = random.getrandbits(31) if utterance.seed is None else utterance.seed % 2**31
        values = {
            "output": str(folder / "output.wav"),
            "speaker": voice.speaker or "",
            "language": voice.language,
            "seed": str(seed),
            "reference": str(reference) if voice.reference else "",
        }
        return [
            _PLACEHOLDER.sub(lambda found: values[found[1]], each) for each in self._card.command
        ]

    async def _run(self, arguments: list[str], folder: Path) -> None:
        """Its input and errors are files, so no full pipe or lingering child can hold it up."""
        with (folder / "text").open("rb") as text, (folder / "errors").open("wb") as errors:
            try:
                process = await asyncio.create_subprocess_exec(
                    *arguments,
                    stdin=text,
                    stdout=asyncio.subprocess.DEVNULL,
                    stderr=errors,
                    cwd=self._card.repository,
                    start_new_session=True,
                )
            except OSError as error:
                raise self._failed(f"could not start ({error.strerror})", folder) from error
        try:
            async with asyncio.timeout(self._card.timeout):
                status = await process.wait()
        except TimeoutError:
            raise self._failed(f"took more than {self._card.timeout:g} seconds", folder) from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        if status:
            raise self._failed(f"ended with status {status}", folder)

    def _read(self, folder: Path) -> Samples:
        try:
            with (folder / "output.wav").open("rb") as file:
                return read_audio(file, SAMPLE_RATE, LONGEST_AUDIO_SECONDS, "its output")
        except (OSError, BadInput) as error:
            raise self._failed("wrote no audio that can be read", folder) from error

    def _failed(self, cause: str, folder: Path) -> GenerationFailed:
        """The program's own words are for the operator, and not for the caller."""
        with (folder / "errors").open("rb") as errors:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - _LOGGED_BYTES))
            last_words = errors.read().decode(errors="replace").strip()
        log.error("%s's program %s. Its errors end: %r", self._card.name, cause, last_words)
        return GenerationFailed(f"{self._card.name}'s program {cause}. The log has its errors.")
