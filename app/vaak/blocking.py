"""The library's blocking face: `AsyncSpeaker`'s calls, over an event loop in its own thread."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar

from vaak.core import Chunk, EngineInfo, Voice
from vaak.errors import VaakError
from vaak.pipeline.speech import Speech
from vaak.pipeline.stream import AsyncStream
from vaak.speaker import AsyncSpeaker, Recording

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


class Stream:
    """Chunks as they are made. Leaving a `for` or a `with` stops generation, as `cancel` does."""

    def __init__(self, stream: AsyncStream, loop: _Loop) -> None:
        self._stream, self._loop = stream, loop
        self.segments, self.warnings, self.stats = stream.segments, stream.warnings, stream.stats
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
    """Loads a model at once. Safe from many threads. `settings` are as `AsyncSpeaker`'s."""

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
        self._loop.close(self._speaker.aclose)

    @property
    def info(self) -> EngineInfo:
        return self._speaker.info

    def speak(self, text: str, voice: str | None = None, **options: Any) -> Speech:
        return self._loop.call(self._speaker.speak, text, voice, **options)

    def stream(self, text: str, voice: str | None = None, **options: Any) -> Stream:
        return Stream(self._speaker.stream(text, voice, **options), self._loop)

    def voices(self) -> list[Voice]:
        return self._loop.call(self._speaker.voices)

    def add_voice(self, name: str, recording: Recording, **details: str | None) -> Voice:
        """`details` are `transcript`, `language` and `consent`."""
        return self._loop.call(self._speaker.add_voice, name, recording, **details)

    def remove_voice(self, name: str) -> None:
        self._loop.call(self._speaker.remove_voice, name)
