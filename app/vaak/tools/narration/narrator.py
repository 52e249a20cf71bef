"""Speaks phrases in parallel onto the disk, then joins them in order. Memory holds only a few."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from vaak.asr.compare import Verdict, is_wrong, verify
from vaak.audio.encode import Encoder
from vaak.audio.loudness import level
from vaak.core import SAMPLE_RATE, Samples, silence
from vaak.errors import StorageFailed
from vaak.options import Options
from vaak.synthesis.segment_job import derive_seed
from vaak.synthesis.speech import faults_in
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tools.narration.phrases import Phrase
from vaak.tools.narration.takes import TakeCache, TakeInfo

_MOST_AT_ONCE = 32
_LAST_PAUSE = 0.3


@dataclass(frozen=True, slots=True)
class PlacedPhrase:
    phrase: Phrase
    start: float
    end: float
    take: TakeInfo
    wrong: bool


class Narrator:
    def __init__(
        self, synthesizer: Synthesizer, options: Options, *, check: bool, retakes: int
    ) -> None:
        self._synthesizer = synthesizer
        self._options = options
        self._check = check
        self._retakes = retakes
        self._takes = TakeCache(synthesizer.settings.vaak_cache_dir / "narration")
        self.spoken = 0

    async def record(self, phrases: Sequence[Phrase], on_phrase: Callable[[], object]) -> None:
        waiting, begun = iter(phrases), set()

        async def work() -> None:
            for phrase in waiting:
                if phrase.key not in begun:
                    begun.add(phrase.key)
                    await self._record(phrase)
                on_phrase()

        lanes = min(_MOST_AT_ONCE, max(2, self._synthesizer.registry.default.engine.info.capacity))
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(lanes):
                    group.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def assemble(
        self, phrases: Sequence[Phrase], encoder: Encoder, lufs: float
    ) -> Iterator[PlacedPhrase]:
        position = 0
        for phrase in phrases:
            if (take := self._takes.load(phrase.key)) is None:
                raise StorageFailed("A finished phrase left the cache. Run the command again.")
            is_heard = position or phrase.segments[0].follows_break
            pause = silence(round(phrase.pause * SAMPLE_RATE) if is_heard else 0)
            samples = level(take[1], lufs)
            encoder.push(pause)
            encoder.push(samples)
            start, position = position + len(pause), position + len(pause) + len(samples)
            times = start / SAMPLE_RATE, position / SAMPLE_RATE
            yield PlacedPhrase(phrase, *times, take[0], self._is_wrong(take[0]))
        encoder.push(silence(round((phrases[-1].closing_break or _LAST_PAUSE) * SAMPLE_RATE)))
        self._takes.forget_old()

    def _is_wrong(self, info: TakeInfo) -> bool:
        return is_wrong(self._judged(info), info.warnings)

    async def _record(self, phrase: Phrase) -> None:
        """The best take so far is always on the disk."""
        best = await asyncio.to_thread(self._takes.load, phrase.key)
        if best is None:
            best = await self._speak(phrase, 0)
            await asyncio.to_thread(self._takes.save, phrase.key, *best)
        if self._check and best[0].heard_by != self._synthesizer.settings.vaak_asr_model:
            await self._hear(phrase, *best)
            await asyncio.to_thread(self._takes.save, phrase.key, *best)
        while self._is_wrong(best[0]) and (takes := best[0].takes) <= self._retakes:
            retake = await self._speak(phrase, takes)
            if self._check:
                await self._hear(phrase, *retake)
            if self._is_better(retake[0], best[0]):
                best = retake
            best[0].takes = takes + 1
            await asyncio.to_thread(self._takes.save, phrase.key, *best)

    def _is_better(self, retake: TakeInfo, wrong: TakeInfo) -> bool:
        """A take that Whisper cannot judge never replaces one that it has."""
        new, old = self._judged(retake), self._judged(wrong)
        if old is None:
            return not self._is_wrong(retake)
        return new is not None and _rank(new) < _rank(old)

    def _judged(self, info: TakeInfo) -> Verdict | None:
        verdict = info.verdict if self._check else None
        return verdict if verdict and verdict.status != "not verified" else None

    async def _speak(self, phrase: Phrase, attempt: int) -> tuple[TakeInfo, Samples]:
        options = self._options
        if attempt:
            # Kokoro draws no noise, so only a slightly different pace gives it another take.
            pace = min(4, max(0.25, options.speed * (0.97 if attempt % 2 else 1.03)))
            changes = {"seed": derive_seed(options.seed, 0, attempt), "speed": pace}
            options = options.model_copy(update=changes)
        speech = await self._synthesizer.render(phrase.to_speak, "", options)
        self.spoken += 1
        return TakeInfo(length=len(speech.samples), warnings=faults_in(speech)), speech.samples

    async def _hear(self, phrase: Phrase, info: TakeInfo, samples: Samples) -> None:
        info.verdict = await verify(
            self._synthesizer.transcriber, samples, phrase.spoken, phrase.delivery.language
        )
        info.heard_by = self._synthesizer.settings.vaak_asr_model


def _rank(verdict: Verdict) -> tuple[bool, float]:
    return verdict.status == "failed", verdict.error_rate or 0
