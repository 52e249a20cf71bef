"""A stream of chunks that any thread can cancel."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Self

from vaak.core import Chunk, WordTime
from vaak.errors import GenerationFailed, VaakError
from vaak.synthesis.report import SpeechReport
from vaak.tasks import stop, stop_and_wait


class AsyncSpeechStream:
    """Work begins at the first read, and keeps one chunk ahead of the reader.

    Leaving an `async for` or an `async with` stops it. `segments`, `words`, `warnings`, `left_out`
    and `stats` fill in as it goes.
    """

    def __init__(
        self,
        chunks: AsyncGenerator[Chunk, None],
        report: SpeechReport,
        running: set[asyncio.Task[None]],
    ) -> None:
        # It keeps only the report: a request may lead back to this stream, through its live text.
        self.segments, self.warnings, self.stats = report.segments, report.warnings, report.stats
        self.words, self.left_out, self._report = report.words, report.left_out, report
        self._failure: VaakError | None = None
        self._chunks, self._running = chunks, running
        self._queue: asyncio.Queue[Chunk | None] = asyncio.Queue(1)
        self._task: asyncio.Task[None] | None = None
        self._cancelled = False

    async def __anext__(self) -> Chunk:
        if self._task is None:
            self._task = asyncio.create_task(self._produce())
            self._running.add(self._task)
            self._task.add_done_callback(self._finished)
        over = self._cancelled or (self._task.done() and self._queue.empty())
        chunk = None if over else await self._queue.get()
        if self._cancelled:
            await self.aclose()
            raise StopAsyncIteration
        if chunk is not None:
            return chunk
        if self._task.cancelled():
            raise self._failure or GenerationFailed(
                "The speaker was closed before the speech ended."
            )
        self._task.result()
        raise StopAsyncIteration

    async def __aiter__(self) -> AsyncGenerator[Chunk, None]:
        async with self:
            while (chunk := await anext(self, None)) is not None:
                yield chunk

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def cancel(self) -> None:
        """Ends the stream, without an error. Safe from any thread."""
        self._cancelled = True
        if self._task:
            with suppress(RuntimeError):  # The loop has closed, and the work with it.
                self._task.get_loop().call_soon_threadsafe(stop, self._task)

    def words_heard(self, seconds: float) -> list[WordTime]:
        """Those of which a listener who stopped at this time had heard half or more."""
        timed_to = self.words[-1].span[1] if self.words else 0
        guessed = [word for word in self._report.unfinished_words if word.span[0] >= timed_to]
        seconds = min(seconds, self.stats.audio_seconds)
        return [word for word in self.words + guessed if (word.start + word.end) / 2 <= seconds]

    def fail(self, error: VaakError) -> None:
        """Stops the work, and has the reader meet this error."""
        self._failure = error
        if self._task:
            stop(self._task)

    async def aclose(self) -> None:
        """Cancels, and waits until the engine has let go."""
        self._cancelled = True
        if self._task:
            await stop_and_wait(self._task)

    async def _produce(self) -> None:
        async with aclosing(self._chunks):
            async for chunk in self._chunks:
                await self._queue.put(chunk)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            task.exception()  # The reader gets it, if there still is one.
        if self._queue.empty():
            self._queue.put_nowait(None)
