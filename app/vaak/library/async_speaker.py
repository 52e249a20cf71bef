"""The library's asynchronous face."""

from __future__ import annotations

import asyncio
import os
import warnings
from collections.abc import AsyncIterable
from dataclasses import fields
from pathlib import Path
from typing import Any, Self, Unpack

from vaak.books.book import Reading
from vaak.books.chapters import choose_chapters
from vaak.books.opening import open_book
from vaak.core import EngineInfo, Voice
from vaak.files import check_outputs, read_bytes
from vaak.library.inputs import inputs_of
from vaak.library.keywords import NarrationOptions, Recording, SpeechOptions
from vaak.narration.job import Job
from vaak.narration.narrate import Narration, narrate
from vaak.narration.output import Output
from vaak.narration.report import fault_lines
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.speech import Speech
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.synthesis.synthesizer import Synthesizer
from vaak.voices.enrollment import Enrollment


class AsyncSpeaker:
    """Text to speech for asyncio programs. It loads its model when it is entered.

    Args:
        model: svara, svara-clone, piper, kokoro, orpheus or the path of a card. By default it is
            chosen for this machine.
        **settings: Any setting of DEPLOYMENT.md, in lower case. They override the environment.

    Raises:
        BadInput: A setting is wrong.
        ModelUnavailable: The model cannot be fetched, or cannot run here.

    Example:
        async with AsyncSpeaker() as speaker:
            speech = await speaker.speak("नमस्ते!", "hi_female")
    """

    def __init__(self, model: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        if model is not None:
            settings["vaak_model"] = os.fspath(model)
        self._settings = Settings.load(**settings)
        self._synthesizer = Synthesizer(self._settings)

    async def __aenter__(self) -> Self:
        await self._synthesizer.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Stops every stream, and frees the model."""
        await self._synthesizer.__aexit__()

    @property
    def info(self) -> EngineInfo:
        """The first model: its name, device, precision and capacity."""
        return self._synthesizer.info

    async def speak(
        self,
        text: str | AsyncIterable[str],
        voice: str | None = None,
        **options: Unpack[SpeechOptions],
    ) -> Speech:
        """Speaks the whole text, and retries any segment that the model spoils.

        Args:
            text: Up to 50,000 characters, or pieces of text as they are written.
            voice: An id or name from `voices()`, or one of OpenAI's names.
            **options: Such as `speed`, `seed` and `language`: see `SpeechOptions`.

        Raises:
            BadInput: The text, the voice or an option is wrong. `param` names which.
            ModelUnavailable: The voice cannot be downloaded.
            GenerationFailed: The model did not speak it.
        """
        return await self._synthesizer.speak(text, _options(voice, options))

    def stream(
        self,
        text: str | AsyncIterable[str],
        voice: str | None = None,
        **options: Unpack[SpeechOptions],
    ) -> AsyncSpeechStream:
        """Gives `Chunk`s as they are made. It takes and raises what `speak` does.

        Example:
            async for chunk in speaker.stream("Your order is on its way."):
                play(chunk.samples, chunk.sample_rate)
        """
        return self._synthesizer.stream(text, _options(voice, options))

    async def narrate(
        self,
        script: str | os.PathLike[str],
        output: str | os.PathLike[str],
        voice: str | None = None,
        **options: Unpack[NarrationOptions],
    ) -> Narration:
        """Reads a book or a script aloud into a file, or dubs subtitles, as `vaak speak` does.

        A second call speaks only the sentences that have changed.

        Args:
            script: The path of a file of any kind that docs/narration.md lists.
            output: The audio file to write.
            voice: An id or name from `voices()`. By default it follows the script's language.
            **options: Such as `subtitles`, `split` and `verify`: see `NarrationOptions`.

        Raises:
            BadInput: The script cannot be read, or the output or an option is wrong.
            ModelUnavailable: A voice, or what is needed to read the script, cannot be had.
            GenerationFailed: A phrase could not be spoken. Nothing is written, and the other
                phrases are kept for the next call.
        """
        given: dict[str, Any] = dict(options)
        subtitles = Path(name) if (name := given.pop("subtitles", None)) else None
        inputs = [Path(script), *await asyncio.to_thread(inputs_of, self._settings)]
        check_outputs(inputs, Path(output), subtitles)
        named = {each.name for each in fields(Output)} - {"path", "report"}
        details = {name: given.pop(name) for name in named if name in given}
        redo, on_progress = given.pop("redo", ()), given.pop("on_progress", lambda *_: None)
        chapters, takes = given.pop("chapters", None), given.pop("takes", None)
        pages = given.pop("pages", None)
        reading = Reading(
            given.pop("keep_all", False),
            given.get("language"),
            on_progress,
            ocr=given.pop("ocr", "auto"),
            pages=None if pages is None else str(pages),
            cache_dir=self._settings.vaak_cache_dir,
        )
        book = await asyncio.to_thread(open_book, Path(script), reading)
        job = Job(
            book,
            Path(script) if Path(script).is_file() else None,
            Output(Path(output), subtitles=subtitles, **details),
            choose_chapters(book, None if chapters is None else str(chapters)),
            verify=given.pop("verify", False),
            retakes=given.pop("retakes", 2),
            redo=[redo] if isinstance(redo, str) else list(map(str, redo)),
            use_take=[f"{phrase}={take}" for phrase, take in given.pop("use_take", {}).items()],
            takes=Path(takes) if takes else None,
        )
        await asyncio.to_thread(job.check, inputs)
        if job.verify:
            self._synthesizer.transcriber.require()
        speech_options = Options.parse({"voice": voice, **given})
        narration = await narrate(self._synthesizer, job, speech_options, on_progress)
        for line in fault_lines(narration.report):
            warnings.warn(line, stacklevel=2)
        return narration

    async def voices(self) -> list[Voice]:
        """The presets, and if a model can use them, the stored voices of every `owner`."""
        return await asyncio.to_thread(self._synthesizer.voices)

    async def add_voice(
        self,
        name: str,
        recording: Recording,
        *,
        transcript: str | None = None,
        language: str | None = None,
        consent: str | None = None,
    ) -> Voice:
        """Stores a voice, for a model that can clone. Every key of a server can use it.

        Args:
            name: What to call it. It may not be the name of a preset or a shared voice.
            recording: A path, or the bytes of an audio file: 1 to 30 seconds of one person.
            transcript: What the recording says. By default Whisper hears it, if it is installed.
            language: By default, the one that the transcript's script suggests.
            consent: Your own record that the person agreed.

        Raises:
            BadInput: The name is taken, the recording cannot be used, or no model can clone.
        """
        enrollment = Enrollment(name, _bytes(recording), transcript, language, consent)
        return await self._synthesizer.add_voice(enrollment)

    async def remove_voice(self, name: str) -> None:
        """Deletes a stored voice, by name or id. Raises `BadInput` unless exactly one has it."""
        await asyncio.to_thread(self._synthesizer.remove_voice, name)


def _bytes(recording: Recording) -> bytes:
    return recording if isinstance(recording, bytes) else read_bytes(Path(recording))


def _options(voice: str | None, options: SpeechOptions) -> Options:
    if (recording := options.get("reference_audio")) is not None:
        options["reference_audio"] = _bytes(recording)
    return Options.parse({"voice": voice, **options})
