"""Runs a model, a piece at a time, off the event loop, most urgent listener first."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncGenerator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import onnxruntime

from vaak.cards import Card
from vaak.core import SAMPLE_RATE, EngineInfo, Samples, Sampling, Utterance, Voice
from vaak.engines.onnx.backend import LONGEST_SEGMENT
from vaak.engines.onnx.semaphore import DeadlineSemaphore
from vaak.engines.onnx.session import OnnxModel
from vaak.errors import GenerationFailed, ModelUnavailable, VaakError
from vaak.settings import Settings, usable_cores

WARM_UP = "Good morning, and thank you for calling."
# A sentence is made whole before any of it is heard, so streams need slack to stay on time.
USABLE_SHARE = 0.6


class OnnxEngine:
    def __init__(self, card: Card, model: OnnxModel, stall_seconds: float) -> None:
        self.info = EngineInfo(card.name, "onnxruntime", "cpu", "float32", capacity=1)
        self._model, self._stall_seconds = model, stall_seconds
        lanes = max(2, usable_cores() // 2)
        self._lanes = DeadlineSemaphore(lanes)
        self._threads = ThreadPoolExecutor(lanes, "vaak-onnx")
        self._loading: dict[str, asyncio.Lock] = {}
        self._running: dict[object, float] = {}

    @classmethod
    async def start(
        cls, card: Card, model: OnnxModel, settings: Settings, voice: Voice
    ) -> OnnxEngine:
        engine = cls(card, model, settings.vaak_stall_seconds)
        utterance = Utterance(WARM_UP, await engine.prepare(voice))
        speed = 0.0
        for _ in range(2):
            started = time.perf_counter()
            length = sum([len(samples) async for samples in engine.speak(utterance)])
            speed = max(speed, length / SAMPLE_RATE / (time.perf_counter() - started))
        engine.info = replace(engine.info, capacity=max(1, int(speed * USABLE_SHARE)))
        return engine

    async def prepare(self, voice: Voice) -> Voice:
        assert voice.speaker
        try:
            async with self._loading.setdefault(voice.speaker.partition("#")[0], asyncio.Lock()):
                await asyncio.to_thread(self._model.load, voice.speaker)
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
            self._running[options] = time.monotonic()
            try:
                outputs: list[Samples] = session.run(None, inputs, options)
            except Exception as error:
                raise GenerationFailed(f"{self.info.model} failed: {error}") from error
            finally:
                del self._running[options]
            return outputs

        pieces = self._model.pieces(utterance, run)
        try:
            while True:
                async with self._lanes.acquire(utterance.due):
                    step = self._threads.submit(next, pieces, None)
                    samples = await asyncio.wrap_future(step)
                if samples is None:
                    return
                yield samples
        finally:
            options.terminate = True

    def batch_sizes(self) -> Mapping[int, int]:
        return {}

    def failure(self) -> str | None:
        oldest = min(list(self._running.values()), default=time.monotonic())
        # One long sentence on a slow, busy machine is not a stall.
        stalled = time.monotonic() - oldest > 5 * self._stall_seconds
        return "a sentence has not finished in five times VAAK_STALL_SECONDS" if stalled else None

    async def aclose(self) -> None:
        await asyncio.to_thread(self._threads.shutdown, cancel_futures=True)
