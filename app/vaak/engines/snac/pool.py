"""One pool of decoding threads for the whole process, batching across streams."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np
import torch

from vaak.core import SAMPLE_RATE, Samples
from vaak.engines.cost import CostMeter
from vaak.engines.snac.decoder import FRAME_SECONDS, NO_CODES, Decoder, DecoderStream
from vaak.engines.snac.frame import Frame
from vaak.errors import GenerationFailed
from vaak.scheduling import CRITICAL_SECONDS, URGENT_SECONDS, next_batch
from vaak.settings import usable_cores

_MARGIN = 1.25
# A new stream's first steps are taken alone, and a burst of them must not starve the others.
USABLE_SHARE = 0.7


class PooledStream:
    """The event loop's handle on a stream. Nothing is decoded until `read` asks for it."""

    def __init__(self, pool: DecodePool, state: DecoderStream, due: Callable[[], float]) -> None:
        self._pool, self.state, self._due = pool, state, due
        self._arrived = asyncio.Event()
        self._wanted = 1
        self._ended = self.closed = False
        self.due_at = self.decode_seconds = 0.0
        self.pieces: list[Samples] = []

    def write(self, frame: Frame) -> None:
        self.state.write(frame)
        if len(self.state.frames) >= self._wanted:
            self._arrived.set()

    def end(self) -> None:
        self.state.end()
        self._ended = True
        self._arrived.set()

    def lead(self, now: float) -> float:
        """Seconds of audio in the listener's hand. Asked for afresh only when it looks short."""
        if self.due_at - now < URGENT_SECONDS:
            self.due_at = self._due()
        return self.due_at - now

    async def read(self) -> Samples | None:
        """The next samples, or None after the last."""
        while await self._has_frames():
            self.due_at = self._due()
            await self._pool.turn(self)
            pieces, self.pieces = self.pieces, []
            samples = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
            if len(samples):
                return samples
        return None

    async def _has_frames(self) -> bool:
        """A stream with time to spare waits for a whole window: every turn costs the loop."""
        while not self._ended:
            spare = self._due() - time.monotonic() - URGENT_SECONDS
            self._wanted = self._pool.window if spare > 0 else 1
            if len(self.state.frames) >= self._wanted:
                break
            self._arrived.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(spare if spare > 0 else None):
                    await self._arrived.wait()
        return bool(self.state.frames)


class DecodePool:
    """A turn is up to `window` frames of one stream. Workers choose afresh after every frame."""

    def __init__(self, decoder: Decoder, workers: int, window: int, stall_seconds: float) -> None:
        self.decoder, self.window = decoder, window
        self.cost = CostMeter()
        self.batch_sizes: Counter[int] = Counter()
        self._stall_seconds = stall_seconds
        self._cores = usable_cores()
        self._changed = threading.Condition()
        self._waiting: dict[PooledStream, asyncio.Future[None]] = {}
        self._busy_since: dict[int, float] = {}
        self._expected_until = 0.0
        self._open_streams = 0
        self._closed = False
        self._threads = [
            threading.Thread(target=self._work, name=f"vaak-decode-{number}", daemon=True)
            for number in range(workers)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def capacity(self) -> int:
        cores = min(len(self._threads), self._cores)
        return max(1, int(USABLE_SHARE * cores * self.cost.times_real_time))

    @property
    def longest_wait(self) -> float:
        """For a stream's next samples: a step of the others, and then one of its own with them."""
        carried = math.ceil(self._open_streams / len(self._threads))
        batch = min(self.decoder.largest_batch, carried)
        return _MARGIN * self.cost.work_for((2 * batch - 1) * FRAME_SECONDS)

    @property
    def description(self) -> str:
        decoder, dtype = self.decoder, str(self.decoder.dtype).removeprefix("torch.")
        mode = "compiled" if decoder.is_compiled else "uncompiled"
        return f"{decoder.device}, {dtype}, {mode}, workers: {len(self._threads)}"

    @contextmanager
    def stream(self, seed: int | None, due: Callable[[], float]) -> Iterator[PooledStream]:
        stream = PooledStream(self, self.decoder.stream(seed), due)
        self._open_streams += 1
        try:
            yield stream
        finally:
            self._open_streams -= 1
            with self._changed:
                stream.closed = True
                self._waiting.pop(stream, None)

    def turn(self, stream: PooledStream) -> asyncio.Future[None]:
        done = asyncio.get_running_loop().create_future()
        self._enqueue(stream, done)
        return done

    def failure(self) -> str | None:
        if not self._closed and not all(thread.is_alive() for thread in self._threads):
            return "a decoding thread has died"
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
            if not stream.closed:
                self._waiting[stream] = done
                self._changed.notify()

    def _take_batch(self) -> dict[PooledStream, asyncio.Future[None]]:
        """Waits for work. Empty once the pool is closed."""
        with self._changed:
            self._busy_since.pop(threading.get_ident(), None)
            while not self._closed:
                now, idle = time.monotonic(), len(self._threads) - len(self._busy_since)
                leads = {stream: stream.lead(now) for stream in self._waiting}
                share = min(self.decoder.largest_batch, math.ceil(len(leads) / idle))
                keep_free = idle == 1 and now < self._expected_until
                if batch := next_batch(leads, share, keep_free):
                    self._busy_since[threading.get_ident()] = now
                    self.batch_sizes[len(batch)] += 1
                    if len(leads) > len(batch):
                        self._changed.notify()
                    return {stream: self._waiting.pop(stream) for stream in batch}
                self._changed.wait(self._expected_until - now if leads else None)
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
                    took = time.perf_counter() - started
                    stream.decode_seconds += took / count
                    self._continue_or_deliver(stream, batch.pop(stream), took)
                with self._changed:
                    self.cost.add(took, count * FRAME_SECONDS)
            except Exception as cause:  # noqa: BLE001 - raised again in every stream that it hit.
                for done in batch.values():
                    message = f"The decoder failed: {cause}"
                    _settle(done, GenerationFailed(message, code="engine_failed"))

    def _continue_or_deliver(
        self, stream: PooledStream, done: asyncio.Future[None], step_seconds: float
    ) -> None:
        now, made = time.monotonic(), sum(map(len, stream.pieces)) / SAMPLE_RATE
        lead = stream.lead(now)
        if lead + made < CRITICAL_SECONDS:
            # Briefly, so that a stream which has stalled holds nobody up.
            self._expected_until = now + 2 * step_seconds
        awaited = lead < CRITICAL_SECONDS and made > 0
        if stream.state.frames and len(stream.pieces) < self.window and not awaited:
            self._enqueue(stream, done)
        else:
            _settle(done, None)


def _settle(future: asyncio.Future[None], error: Exception | None) -> None:
    def settle() -> None:
        if future.done():
            return
        if error:
            future.set_exception(error)
        else:
            future.set_result(None)

    with suppress(RuntimeError):  # The loop has closed, and nobody is waiting.
        future.get_loop().call_soon_threadsafe(settle)
