"""Runs a model, a piece at a time, off the event loop, most urgent listener first."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from vaak.audio.limiter import Limiter
from vaak.core import SAMPLE_RATE, EngineInfo, Samples, Utterance, Voice
from vaak.engines.blocking.lanes import Lanes
from vaak.engines.blocking.model import BlockingModel, StopSignal
from vaak.engines.cost import CostMeter
from vaak.engines.engine import Engine
from vaak.errors import BadInput, ModelUnavailable, VaakError
from vaak.options import EngineOptions
from vaak.scheduling import lane_due
from vaak.settings import usable_cores
from vaak.tasks import stop_and_wait
from vaak.text.languages import languages
from vaak.text.words import words_in

WARM_UP = "Good morning, and thank you for calling."
# About the length of the piece that follows the first.
_SECOND_PIECE_SECONDS = 1.0


class _Made:
    """The pieces that have been made and not yet read."""

    def __init__(self) -> None:
        self._pieces: asyncio.Queue[Samples | None] = asyncio.Queue()
        self.unread_seconds = 0.0

    def add(self, samples: Samples) -> None:
        self.unread_seconds += len(samples) / SAMPLE_RATE
        self._pieces.put_nowait(samples)

    def end(self) -> None:
        self._pieces.put_nowait(None)

    async def take(self) -> Samples | None:
        samples = await self._pieces.get()
        if samples is not None:
            self.unread_seconds -= len(samples) / SAMPLE_RATE
        return samples


class BlockingEngine(Engine):
    def __init__(self, name: str, model: BlockingModel, stall_seconds: float, runtime: str) -> None:
        super().__init__(EngineInfo(name, runtime, "cpu", "float32", capacity=1))
        self._cost = CostMeter()
        self._making = 0
        self._model, self._stall_seconds = model, stall_seconds
        # A request takes one lane, so there is always another.
        self._lanes = Lanes(max(2, usable_cores() // 2))
        # Of their own, so that a silent hub holds up no other work that needs a thread.
        self._loaders = ThreadPoolExecutor(32, "vaak-load")
        self._loading: dict[str, asyncio.Future[object]] = {}

    @property
    def info(self) -> EngineInfo:
        capacity = max(1, int(self._cost.times_real_time * self._model.usable_share))
        return replace(self._info, capacity=capacity)

    async def warm_up(self, voice: Voice, options: EngineOptions) -> None:
        """Speaks, so that the first request finds the model warm and its capacity measured."""
        language = languages().get(voice.language)
        text = language.listening[0] if language and voice.language != "en" else WARM_UP
        words = words_in(text, voice.language)
        utterance = Utterance(words, await self.prepare(voice), options=options)
        for _ in range(2):
            self._cost = CostMeter()  # The first run pays for its buffers, and is not counted.
            with suppress(BadInput):  # A checkpoint may lack the letters of our sentence.
                async for _ in self.speak(utterance):
                    pass

    async def prepare(self, voice: Voice) -> Voice:
        """Callers share one download, which goes on if they leave."""
        if (speaker := voice.speaker) is None:
            return voice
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
        except Exception as error:  # Each library has errors of its own for a bad file.
            raise ModelUnavailable(f"The voice {voice.speaker} cannot load: {error}") from error
        return voice

    async def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        """The whole utterance is made, whether or not it is being read. It is at most a segment."""
        stop = StopSignal()
        made = _Made()
        making = asyncio.create_task(
            self._make(self._model.pieces(utterance, stop), utterance, made)
        )
        making.add_done_callback(lambda _: made.end())
        limiter = Limiter()
        try:
            while (samples := await made.take()) is not None:
                yield limiter.push(samples)
            making.result()
            yield limiter.flush()
        finally:
            stop.set()
            await stop_and_wait(making)

    async def _make(self, pieces: Iterator[Samples], utterance: Utterance, made: _Made) -> None:
        work = audio = 0.0

        def due() -> float:
            return lane_due(utterance.due(), utterance.urgent and not audio, made.unread_seconds)

        async with self._turn_of(utterance):
            while True:
                samples, seconds = await self._lanes.step(pieces, due)
                work += seconds
                if samples is None:
                    break
                audio += len(samples) / SAMPLE_RATE
                utterance.progress.cushion = self._cushion()
                made.add(samples)
        # Only now: the start of an utterance pays for much of the rest, and would look costly.
        self._cost.add(work, audio)

    def _cushion(self) -> float:
        """The time of a listener's second step or, if the lanes are crowded, of one for each."""
        steps = self._making if self._making > self._lanes.count else 1
        return steps * self._cost.work_for(_SECOND_PIECE_SECONDS)

    @asynccontextmanager
    async def _turn_of(self, utterance: Utterance) -> AsyncIterator[None]:
        """A request's utterances are made one after another, so that it takes only one lane."""
        async with utterance.request_lock:
            self._making += 1
            try:
                yield
            finally:
                self._making -= 1

    def streams_sentences(self, voice: Voice) -> bool:
        return self._model.streams_sentences(voice)

    def failure(self) -> str | None:
        # One long sentence on a slow, busy machine is not a stall.
        stalled = self._lanes.longest_running > 5 * self._stall_seconds
        return "a sentence has not finished in five times VAAK_STALL_SECONDS" if stalled else None

    async def aclose(self) -> None:
        self._loaders.shutdown(wait=False)
        await asyncio.to_thread(self._lanes.close)
        self._model.close()
        for loading in self._loading.values():  # A download cannot be stopped, and then opens more.
            loading.add_done_callback(lambda _: self._model.close())
