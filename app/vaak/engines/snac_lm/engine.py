"""Prompt, tokens, frames, samples."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, nullcontext
from dataclasses import replace
from itertools import takewhile

from vaak.core import EngineInfo, Remark, Samples, Utterance, Voice
from vaak.engines.engine import Engine
from vaak.engines.snac.decoder import FRAME_SAMPLES
from vaak.engines.snac.encoder import ReferenceEncoder
from vaak.engines.snac.frame import Frame
from vaak.engines.snac.pool import DecodePool, PooledStream
from vaak.engines.snac_lm import budget, ids
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.frames import FrameParser, LoopDetector
from vaak.engines.snac_lm.prompt import Prompter
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import STOPS, TokenSource
from vaak.engines.snac_lm.voices import ClonedVoice, adapter_of
from vaak.tasks import stop_and_wait


class SnacLmEngine(Engine):
    def __init__(
        self,
        info: EngineInfo,
        prompter: Prompter,
        source: TokenSource,
        pool: DecodePool,
        encoder: ReferenceEncoder,
        card: SnacLmCard,
    ) -> None:
        super().__init__(info)
        self.prompter = prompter
        self.source = source
        self.pool = pool
        self._encoder = encoder
        self.card = card

    @property
    def info(self) -> EngineInfo:
        """The model's capacity was measured at start-up. The other limits may change."""
        limits = self._info.capacity, self.pool.capacity, self.source.concurrency
        return replace(self._info, capacity=min(filter(None, limits)))

    async def prepare(self, voice: Voice) -> Voice:
        if voice.reference is None or isinstance(voice, ClonedVoice):
            return voice
        frames = await self._encoder.encode(voice.reference)
        return ClonedVoice(**vars(voice), frames=frames)

    def segment_limit(self, voice: Voice, options: Sampling) -> int:
        taken = len(self.prompter.prompt("", voice))
        if voice.reference and not isinstance(voice, ClonedVoice):
            taken += ids.FRAME_TOKENS * math.ceil(len(voice.reference.samples) / FRAME_SAMPLES)
        return budget.segment_limit(options.over(self.card.sampling), taken, self._context_length)

    @property
    def _context_length(self) -> int:
        return self.card.context_within(self.source.context_length)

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
        style = self.card.style_prompt(utterance.style)
        prompt = self.prompter.prompt(utterance.text, utterance.voice, style)
        progress.prompt_tokens = len(prompt)
        asked: Sampling = utterance.options
        needed = budget.token_budget(utterance.text)
        # The card's max_tokens has sized the segment. Only the caller's own may cut a slow voice.
        allowed = min(
            needed,
            asked.max_tokens or needed,
            self._context_length - len(prompt),
        )

        def accept(frames: list[Frame]) -> None:
            for frame in frames:
                if detector.loops(frame):
                    progress.fault = "loop"
                    return
                stream.write(frame)

        deltas = self.source.generate(
            prompt,
            asked.over(self.card.sampling).limited_to(allowed),
            utterance.seed,
            utterance.urgent,
            adapter=adapter_of(utterance.voice),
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
        if parser.damaged:
            cause = f"{parser.damaged} malformed frames were mended"
            progress.remarks.append(Remark("damaged", "kept", cause))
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

    def outage(self) -> str | None:
        return f"the token server {self.source.outage}" if self.source.outage else None

    async def aclose(self) -> None:
        await self.source.aclose()
        await asyncio.to_thread(self.pool.close)
        self._encoder.close()
