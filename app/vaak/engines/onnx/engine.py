"""Runs a model, a piece at a time, off the event loop, most urgent listener first."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import onnxruntime

from vaak.audio.limiter import Limiter
from vaak.cards import Card
from vaak.core import SAMPLE_RATE, EngineInfo, Samples, Sampling, Utterance, Voice
from vaak.engines.cost import CostMeter
from vaak.engines.onnx.backend import LONGEST_SEGMENT
from vaak.engines.onnx.session import OnnxModel
from vaak.engines.semaphore import DeadlineSemaphore
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable, VaakError
from vaak.settings import Settings, usable_cores
from vaak.text.languages import languages

WARM_UP = "Good morning, and thank you for calling."
# A piece is made whole before any of it is heard, so streams need slack to stay on time.
USABLE_SHARE = 0.6


class OnnxEngine:
    def __init__(self, card: Card, model: OnnxModel, stall_seconds: float, runtime: str) -> None:
        self._name, self._runtime = card.name, runtime
        self._cost = CostMeter()
        self._steps_running = 0
        self._counted_to = 0.0
        self._model, self._stall_seconds = model, stall_seconds
        lanes = max(2, usable_cores() // 2)
        self._lanes = DeadlineSemaphore(lanes)
        self._threads = ThreadPoolExecutor(lanes, "vaak-onnx")
        # Of their own, so that a silent hub holds up no other work that needs a thread.
        self._loaders = ThreadPoolExecutor(32, "vaak-load")
        self._loading: dict[str, asyncio.Future[object]] = {}
        self._running: dict[object, float] = {}

    @property
    def info(self) -> EngineInfo:
        capacity = max(1, int(self._cost.times_real_time * USABLE_SHARE))
        return EngineInfo(self._name, self._runtime, "cpu", "float32", capacity)

    @classmethod
    async def start(
        cls, card: Card, model: OnnxModel, settings: Settings, voice: Voice, runtime: str
    ) -> OnnxEngine:
        engine = cls(card, model, settings.vaak_stall_seconds, runtime)
        language = languages().get(voice.language)
        text = language.listening[0] if language and voice.language != "en" else WARM_UP
        utterance = Utterance(text, await engine.prepare(voice))
        for _ in range(2):
            engine._cost = CostMeter()  # The first run pays for its buffers, and is not counted.
            with suppress(BadInput):  # A checkpoint may lack the letters of our sentence.
                async for _ in engine.speak(utterance):
                    pass
        return engine

    async def prepare(self, voice: Voice) -> Voice:
        """Callers share one download, which goes on if they leave."""
        assert voice.speaker
        speaker = voice.speaker
        if speaker not in self._loading:
            loading = asyncio.get_running_loop().run_in_executor(
                self._loaders, self._model.load, speaker
            )
            loading.add_done_callback(lambda _: self._loading.pop(speaker).exception())
            self._loading[speaker] = loading
        try:
            await asyncio.shield(self._loading[speaker])
        except VaakError:
            raise
        except Exception as error:  # onnx and onnxruntime share no base class for a bad file.
            raise ModelUnavailable(f"The voice {voice.speaker} cannot load: {error}") from error
        return voice

    def segment_limit(self, voice: Voice, sampling: Sampling) -> int:
        return LONGEST_SEGMENT

    async def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        options = onnxruntime.RunOptions()
        options.log_severity_level = 4  # Being stopped is not an error.

        def run(session: Any, inputs: dict[str, Any]) -> list[Samples]:
            try:
                outputs: list[Samples] = session.run(None, inputs, options)
            except Exception as error:
                raise GenerationFailed(f"{self.info.model} failed: {error}") from error
            return outputs

        pieces = self._model.pieces(utterance, run)
        limiter = Limiter()
        try:
            while (samples := await self._next_piece(pieces, utterance)) is not None:
                yield limiter.push(samples)
            yield limiter.flush()
        finally:
            options.terminate = True

    async def _next_piece(self, pieces: Iterator[Samples], utterance: Utterance) -> Samples | None:
        async with self._lanes.acquire(utterance.due):
            if not self._steps_running:
                self._counted_to = time.perf_counter()
            self._steps_running += 1
            try:
                samples = await asyncio.wrap_future(self._threads.submit(self._step, pieces))
            finally:
                self._steps_running -= 1
        # Lanes share the cores, so time in which several are busy is counted once.
        now, length = time.perf_counter(), 0 if samples is None else len(samples)
        self._cost.add(now - self._counted_to, length / SAMPLE_RATE)
        self._counted_to = now
        return samples

    def _step(self, pieces: Iterator[Samples]) -> Samples | None:
        self._running[pieces] = time.monotonic()
        try:
            return next(pieces, None)
        finally:
            del self._running[pieces]

    def batch_sizes(self) -> Mapping[int, int]:
        return {}

    def failure(self) -> str | None:
        oldest = min(list(self._running.values()), default=time.monotonic())
        # One long sentence on a slow, busy machine is not a stall.
        stalled = time.monotonic() - oldest > 5 * self._stall_seconds
        return "a sentence has not finished in five times VAAK_STALL_SECONDS" if stalled else None

    async def aclose(self) -> None:
        self._loaders.shutdown(wait=False)
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)
