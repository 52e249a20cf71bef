"""One pool of decoding threads for the whole process, batching across streams."""

from __future__ import annotations

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np
import torch

from vaak.core import Frame, Samples
from vaak.engines.snac.decoder import NO_CODES, Decoder, Stream
from vaak.engines.snac.schedule import CRITICAL_SECONDS, URGENT_SECONDS, next_batch
from vaak.errors import GenerationFailed

# A stream is expected back for this long after a frame or a turn, so a stalled one holds nobody up.
_EXPECTED_SECONDS = 0.1


class PooledStream:
    """The event loop's handle on a stream. Nothing is decoded until `read` asks for it."""

    def __init__(self, pool: DecodePool, state: Stream, due: Callable[[], float]) -> None:
        self._pool, self.state, self.due = pool, state, due
        self._arrived = asyncio.Event()
        self._ended = False
        self.active_at = self.decode_seconds = 0.0
        self.pieces: list[Samples] = []

    def write(self, frame: Frame) -> None:
        self.state.write(frame)
        self.active_at = time.monotonic()
        self._arrived.set()

    def end(self) -> None:
        self.state.end()
        self._ended = True
        self._arrived.set()

    async def read(self) -> Samples | None:
        """The next samples, or None after the last."""
        while self.state.frames or not self._ended:
            if not self.state.frames:
                self._arrived.clear()
                await self._arrived.wait()
                continue
            await self._pool.turn(self)
            samples, self.pieces = np.concatenate(self.pieces), []
            if len(samples):
                return samples
        return None


class DecodePool:
    """A turn is up to `window` frames of one stream. Workers choose afresh after every frame."""

    def __init__(self, decoder: Decoder, workers: int, window: int, stall_seconds: float) -> None:
        self.decoder, self.capacity = decoder, 1
        self.batch_sizes: Counter[int] = Counter()
        self._window, self._stall_seconds = window, stall_seconds
        self._changed = threading.Condition()
        self._open: set[PooledStream] = set()
        self._waiting: dict[PooledStream, asyncio.Future[None]] = {}
        self._busy_since: dict[int, float] = {}
        self._closed = False
        self._threads = [
            threading.Thread(target=self._work, name=f"vaak-decode-{number}", daemon=True)
            for number in range(workers)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def description(self) -> str:
        decoder, dtype = self.decoder, str(self.decoder.dtype).removeprefix("torch.")
        mode = "compiled" if decoder.is_compiled else "uncompiled"
        return f"{decoder.device}, {dtype}, {mode}, workers: {len(self._threads)}"

    @contextmanager
    def stream(self, seed: int | None, due: Callable[[], float]) -> Iterator[PooledStream]:
        stream = PooledStream(self, self.decoder.stream(seed), due)
        with self._changed:
            self._open.add(stream)
        try:
            yield stream
        finally:
            with self._changed:
                self._open.discard(stream)
                self._waiting.pop(stream, None)
                self._changed.notify()  # A worker may have been kept free for it.

    def turn(self, stream: PooledStream) -> asyncio.Future[None]:
        done = asyncio.get_running_loop().create_future()
        self._enqueue(stream, done)
        return done

    def failure(self) -> str | None:
        oldest = min(list(self._busy_since.values()), default=time.monotonic())
        return (
            "the decoder has stalled" if time.monotonic() - oldest > self._stall_seconds else None
        )

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join(self._stall_seconds)

    def _enqueue(self, stream: PooledStream, done: asyncio.Future[None]) -> None:
        with self._changed:
            if stream in self._open:
                self._waiting[stream] = done
                self._changed.notify()

    def _take_batch(self) -> dict[PooledStream, asyncio.Future[None]]:
        """Waits for work. Empty once the pool is closed."""
        with self._changed:
            self._busy_since.pop(threading.get_ident(), None)
            while not self._closed:
                now, idle = time.monotonic(), len(self._threads) - len(self._busy_since)
                leads = {stream: stream.due() - now for stream in self._waiting}
                keep_free = idle == 1 and any(
                    now - stream.active_at < _EXPECTED_SECONDS
                    and stream.due() - now < CRITICAL_SECONDS
                    for stream in self._open
                )
                share = min(self.decoder.largest_batch, -(-len(leads) // idle))
                if batch := next_batch(leads, share, keep_free):
                    self._busy_since[threading.get_ident()] = now
                    self.batch_sizes[len(batch)] += 1
                    if len(leads) > len(batch):
                        self._changed.notify()
                    return {stream: self._waiting.pop(stream) for stream in batch}
                self._changed.wait(_EXPECTED_SECONDS / 4 if leads else None)
        return {}

    def _work(self) -> None:
        torch.set_num_threads(1)
        self.decoder.decode([NO_CODES])  # A thread's first step pays for its buffers.
        while batch := self._take_batch():
            streams, count, started = list(batch), len(batch), time.perf_counter()
            try:
                outputs = self.decoder.step([stream.state for stream in streams])
                for stream, samples in zip(streams, outputs, strict=True):
                    stream.pieces.append(samples)
                    stream.decode_seconds += (time.perf_counter() - started) / count
                    self._continue_or_deliver(stream, batch.pop(stream))
            except Exception as cause:  # noqa: BLE001 - raised again in every stream that it hit.
                for done in batch.values():
                    _settle(done, GenerationFailed(f"The decoder failed: {cause}"))

    def _continue_or_deliver(self, stream: PooledStream, done: asyncio.Future[None]) -> None:
        awaited = len(stream.pieces[-1]) and stream.due() - time.monotonic() < URGENT_SECONDS
        if stream.state.frames and len(stream.pieces) < self._window and not awaited:
            self._enqueue(stream, done)
        else:
            stream.active_at = time.monotonic()
            _settle(done, None)


def _settle(future: asyncio.Future[None], error: Exception | None) -> None:
    def settle() -> None:
        if not future.done():
            future.set_exception(error) if error else future.set_result(None)

    with suppress(RuntimeError):  # The loop has closed, and nobody is waiting.
        future.get_loop().call_soon_threadsafe(settle)
