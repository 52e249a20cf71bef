"""The library's blocking face: `AsyncSpeaker`'s calls, over an event loop in its own thread."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar, Unpack

from vaak.core import Chunk, EngineInfo, Voice
from vaak.errors import VaakError
from vaak.library.async_speaker import AsyncSpeaker
from vaak.library.keywords import NarrationOptions, Recording, SpeechOptions
from vaak.narration.narrate import Narration
from vaak.synthesis.speech import Speech
from vaak.synthesis.stream import AsyncSpeechStream

T = TypeVar("T")


class _Loop:
    """Its own thread, so that it works under a notebook's loop and from any other thread."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._loop.run_forever, name="vaak", daemon=True)
        self._thread.start()
        self.closed = False

    def call(self, function: Callable[..., Awaitable[T]], *args: Any, **kwargs: Any) -> T:
        async def call() -> T:
            return await function(*args, **kwargs)

        with self._lock:
            if self.closed:
                raise VaakError("The speaker is closed.")
            future = asyncio.run_coroutine_threadsafe(call(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # Ctrl-C here stops the work there.

    def close(self, last: Callable[[], Awaitable[None]]) -> None:
        async def finish() -> None:
            await last()
            others = asyncio.all_tasks() - {asyncio.current_task()}
            await asyncio.gather(*others, return_exceptions=True)
            await self._loop.shutdown_default_executor()

        with self._lock:
            if self.closed:
                return
            self.closed = True
        try:
            asyncio.run_coroutine_threadsafe(finish(), self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


class SpeechStream:
    """Chunks as they are made. Leaving a `for` or a `with` stops generation, as `cancel` does."""

    def __init__(self, stream: AsyncSpeechStream, loop: _Loop) -> None:
        self._stream, self._loop = stream, loop
        self.segments, self.warnings, self.stats = stream.segments, stream.warnings, stream.stats
        self.words, self.left_out = stream.words, stream.left_out
        weakref.finalize(self, stream.cancel)

    def __next__(self) -> Chunk:
        chunk: Chunk | None = self._loop.call(anext, self._stream, None)
        if chunk is None:
            raise StopIteration
        return chunk

    def __iter__(self) -> Iterator[Chunk]:
        try:
            while (chunk := next(self, None)) is not None:
                yield chunk
        finally:
            self.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def cancel(self) -> None:
        """Ends the stream, without an error. Safe from any thread."""
        self._stream.cancel()

    def close(self) -> None:
        """Cancels, and waits until the engine has let go."""
        with suppress(VaakError):
            self._loop.call(self._stream.aclose)


class Speaker:
    """Text to speech. It loads its model at once, and is safe to call from many threads.

    Args:
        model: svara, svara-clone, piper, kokoro, orpheus or the path of a card. By default it is
            chosen for this machine.
        **settings: Any setting of DEPLOYMENT.md, in lower case. They override the environment.

    Raises:
        BadInput: A setting is wrong.
        ModelUnavailable: The model cannot be fetched, or cannot run here.

    Example:
        with Speaker() as speaker:
            speaker.speak("नमस्ते!", "hi_female").save("hello.mp3")
    """

    def __init__(self, model: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        self._speaker, self._loop = AsyncSpeaker(model, **settings), _Loop()
        try:
            self._loop.call(self._speaker.__aenter__)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops every stream, and frees the model."""
        self._loop.close(self._speaker.aclose)

    @property
    def info(self) -> EngineInfo:
        """The first model: its name, device, precision and capacity."""
        return self._speaker.info

    def speak(
        self, text: str, voice: str | None = None, **options: Unpack[SpeechOptions]
    ) -> Speech:
        """Speaks the whole text, and retries any segment that the model spoils.

        Args:
            text: Up to 50,000 characters.
            voice: An id or name from `voices()`, or one of OpenAI's names.
            **options: Such as `speed`, `seed` and `language`: see `SpeechOptions`.

        Raises:
            BadInput: The text, the voice or an option is wrong. `param` names which.
            ModelUnavailable: The voice cannot be downloaded.
            GenerationFailed: The model did not speak it.
        """
        return self._loop.call(self._speaker.speak, text, voice, **options)

    def stream(
        self, text: str, voice: str | None = None, **options: Unpack[SpeechOptions]
    ) -> SpeechStream:
        """Gives `Chunk`s as they are made. It takes and raises what `speak` does.

        Example:
            for chunk in speaker.stream("Your order is on its way."):
                play(chunk.samples, chunk.sample_rate)
        """
        return SpeechStream(self._speaker.stream(text, voice, **options), self._loop)

    def narrate(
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
        return self._loop.call(self._speaker.narrate, script, output, voice, **options)

    def voices(self) -> list[Voice]:
        """The presets, and if a model can use them, the stored voices of every `owner`."""
        return self._loop.call(self._speaker.voices)

    def add_voice(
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
        details = {"transcript": transcript, "language": language, "consent": consent}
        return self._loop.call(self._speaker.add_voice, name, recording, **details)

    def remove_voice(self, name: str) -> None:
        """Deletes a stored voice, by name or id. Raises `BadInput` unless exactly one has it."""
        self._loop.call(self._speaker.remove_voice, name)
