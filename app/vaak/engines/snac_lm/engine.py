"""Prompt, tokens, frames, samples."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, nullcontext
from dataclasses import replace
from itertools import takewhile

from vaak.core import EngineInfo, Frame, Samples, Sampling, Utterance, Voice
from vaak.engines.snac.decoder import FRAME_SAMPLES
from vaak.engines.snac.encoder import ReferenceEncoder
from vaak.engines.snac.pool import DecodePool, PooledStream
from vaak.engines.snac_lm import budget, ids
from vaak.engines.snac_lm.frames import FrameParser, LoopDetector
from vaak.engines.snac_lm.prompt import Prompter
from vaak.engines.snac_lm.tokens import STOPS, TokenSource
from vaak.tasks import stop_and_wait


class SnacLmEngine:
    def __init__(
        self,
        info: EngineInfo,
        prompter: Prompter,
        source: TokenSource,
        pool: DecodePool,
        encoder: ReferenceEncoder,
        defaults: Sampling,
    ) -> None:
        self._info = info
        self.prompter = prompter
        self.source = source
        self.pool = pool
        self._encoder = encoder
        self._defaults = defaults

    @property
    def info(self) -> EngineInfo:
        """The model's capacity was measured at start-up. The other limits may change."""
        limits = self._info.capacity, self.pool.capacity, self.source.concurrency
        return replace(self._info, capacity=min(filter(None, limits)))

    async def prepare(self, voice: Voice) -> Voice:
        if voice.reference is None:
            return voice
        return replace(voice, reference=await self._encoder.encode(voice.reference))

    def segment_limit(self, voice: Voice, sampling: Sampling) -> int:
        taken = len(self.prompter.prompt("", voice))
        if voice.reference and not voice.reference.frames:
            taken += ids.FRAME_TOKENS * math.ceil(len(voice.reference.samples) / FRAME_SAMPLES)
        return budget.segment_limit(
            sampling.over(self._defaults), taken, self.source.context_length
        )

    async def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        """Tokens are read as fast as they come. They are decoded only as the caller asks."""
        with self.pool.stream(utterance.seed, utterance.due) as stream:
            reading = asyncio.create_task(self._read(utterance, stream))
            reading.add_done_callback(lambda _: stream.end())
            try:
                while (samples := await stream.read()) is not None:
                    if reading.done():
                        reading.result()  # A failure must not wait behind the frames in hand.
                    utterance.progress.decode_seconds = stream.decode_seconds
                    utterance.progress.cushion = self.pool.longest_wait
                    yield samples
                reading.result()
            finally:
                await stop_and_wait(reading)

    async def _read(self, utterance: Utterance, stream: PooledStream) -> None:
        progress, parser, detector = utterance.progress, FrameParser(), LoopDetector()
        style = utterance.style if utterance.style in self._info.styles else None
        prompt = self.prompter.prompt(utterance.text, utterance.voice, style)
        progress.prompt_tokens = len(prompt)
        sampling = utterance.sampling.over(self._defaults)
        needed = budget.token_budget(utterance.text)
        # The card's max_tokens has sized the segment. Only the caller's own may cut a slow voice.
        allowed = min(
            needed,
            utterance.sampling.max_tokens or needed,
            self.source.context_length - len(prompt),
        )

        def accept(frames: list[Frame]) -> None:
            progress.damaged_frames = parser.damaged
            for frame in frames:
                if detector.loops(frame):
                    progress.fault = "loop"
                    return
                stream.write(frame)

        deltas = self.source.generate(
            prompt,
            replace(sampling, max_tokens=allowed),
            utterance.seed,
            utterance.urgent,
            adapter=utterance.voice.adapter,
        )
        # Where few prompts run at once, a request's next segment must not keep a caller out.
        in_turn = utterance.request_lock if self.source.concurrency else nullcontext()
        async with in_turn, aclosing(deltas):
            stopped = False
            async for delta in deltas:
                progress.tokens += len(delta)
                speech = list(takewhile(lambda token: token not in STOPS, delta))
                stopped = stopped or len(speech) < len(delta)
                accept(parser.push(speech))
                if parser.has_lost_speech:
                    progress.fault = "unfinished"
                if progress.fault:
                    return
        accept(parser.flush())
        if stopped or progress.fault:
            return
        # A server whose context is full may stop a token or two short of what it was allowed.
        has_run_out = progress.tokens > allowed - ids.FRAME_TOKENS
        progress.fault = "budget" if has_run_out else "unfinished" if progress.tokens else "empty"
        if has_run_out and allowed < needed:
            progress.longest_text = budget.longest_part(utterance.text, allowed)

    def batch_sizes(self) -> Mapping[int, int]:
        return self.pool.batch_sizes

    def failure(self) -> str | None:
        return self.source.failure() or self.pool.failure()

    async def aclose(self) -> None:
        await self.source.aclose()
        await asyncio.to_thread(self.pool.close)
        self._encoder.close()
