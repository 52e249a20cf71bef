"""One attempt at a segment, or at a part of one: trimmed, and watched for faults."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from vaak.audio.join import Trimmer
from vaak.core import SAMPLE_RATE, Fault, Samples, Utterance
from vaak.synthesis.cache import CachedSegment
from vaak.synthesis.report import Stats
from vaak.tasks import stop_and_wait
from vaak.text.segment import Segment

LONGEST_SILENCE = int(2.5 * SAMPLE_RATE)
_LONGEST_CUSHION = 0.35


@dataclass(frozen=True, kw_only=True)
class Studio:
    """How a segment's takes are made."""

    speak: Callable[[Utterance], AsyncGenerator[Samples, None]]
    # Without one, a take is complete before any of it is given.
    has_listener: bool
    # Its loudness is measured, so it is made whole even for a listener.
    is_measured: bool
    # Is given a take that has no flaw.
    keep: Callable[[CachedSegment], None] | None


class Take:
    """Starts at once, and stops at its first samples until `samples` is read.

    That is all the look-ahead there is: a token model goes on generating meanwhile, and tokens
    cost almost nothing to hold.
    """

    def __init__(
        self, studio: Studio, segment: Segment, utterance: Utterance, stats: Stats
    ) -> None:
        self.segment = segment
        self.progress = utterance.progress
        self.trimmer = Trimmer()
        self.whole: Samples | None = None
        self._studio = studio
        self._utterance = utterance
        self._is_made_whole = studio.is_measured or not studio.has_listener
        self._audio = self._trimmed_audio(stats)
        self.first_samples = asyncio.create_task(self._read_ahead())

    @property
    def word_times(self) -> list[tuple[float, float]]:
        return self.progress.word_times

    @property
    def fault(self) -> Fault | None:
        return self.progress.fault

    @property
    def words_said(self) -> int:
        """How many are known to have sounded to their end. Only an engine's own times can tell."""
        sound_ends = self.trimmer.sound_ends
        return len(list(takewhile(lambda time: time[1] <= sound_ends, self.word_times)))

    async def is_worth_playing(self) -> bool:
        """Waits for its first samples."""
        return bool(await self.first_samples) and not self._is_given_up()

    async def samples(self) -> AsyncGenerator[Samples, None]:
        """Afterwards `trimmer.flush()` has the end of the take."""
        prefetched = await self.first_samples
        if self._studio.is_measured:
            self.whole = np.concatenate([*prefetched, deepcopy(self.trimmer).flush()])
        while prefetched:
            yield prefetched.pop(0)  # Popped, so that audio is not held once it has been sent.
        while not self._is_given_up() and (samples := await anext(self._audio, None)) is not None:
            yield samples

    async def aclose(self) -> None:
        await stop_and_wait(self.first_samples)
        await self._audio.aclose()

    def _is_given_up(self) -> bool:
        """How soon a fault is known is a matter of chance, which a seeded stream must not show."""
        return bool(self.fault) and (self._is_made_whole or self._utterance.seed is None)

    async def _read_ahead(self) -> list[Samples]:
        prefetched = []
        async for samples in self._audio:
            prefetched.append(samples)
            if self._is_given_up() or self._is_enough_to_start(prefetched):
                break
        return prefetched

    def _is_enough_to_start(self, prefetched: list[Samples]) -> bool:
        """Less would start a listener only to starve it."""
        cushion = min(self.progress.cushion, _LONGEST_CUSHION) if self._utterance.urgent else 0
        return not self._is_made_whole and sum(map(len, prefetched)) >= cushion * SAMPLE_RATE

    async def _trimmed_audio(self, stats: Stats) -> AsyncGenerator[Samples, None]:
        trimmer, progress, keep = self.trimmer, self.progress, self._studio.keep
        pieces: list[Samples] = []
        try:
            async with aclosing(self._studio.speak(self._utterance)) as spoken:
                async for samples in spoken:
                    if keep:
                        pieces.append(samples)
                    trimmed = trimmer.push(samples)
                    if len(trimmed):
                        yield trimmed
                    if trimmer.quiet > LONGEST_SILENCE:
                        progress.fault, progress.longest_text = "silence", None
                        return
            if not trimmer.given:
                progress.fault = progress.fault or "empty"
            if keep and not (progress.fault or progress.remarks):
                facts = progress.prompt_tokens, progress.tokens, progress.approximate
                keep(CachedSegment(tuple(pieces), tuple(progress.word_times), *facts))
        finally:
            stats.prompt_tokens += progress.prompt_tokens
            stats.tokens += progress.tokens
            stats.stages["decode"] += progress.decode_seconds
