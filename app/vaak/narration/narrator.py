"""Speaks phrases in parallel onto the disk. Memory holds only a few."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import TypeVar

from vaak.asr.compare import Verdict, is_wrong, verify
from vaak.core import Samples
from vaak.errors import BadInput, StorageFailed
from vaak.narration.layout import Place, lay_out
from vaak.narration.phrases import Phrase
from vaak.narration.takes import ChosenTakes, TakeFolder, TakeInfo
from vaak.options import Options
from vaak.synthesis.segment_job import derive_seed
from vaak.synthesis.speech import faults_in
from vaak.synthesis.synthesizer import Synthesizer

T = TypeVar("T")

_MOST_AT_ONCE = 200
# Far from the numbers of retakes, so that a phrase which is redone never repeats one.
_FIRST_REDO = 1000


class Narrator:
    def __init__(
        self,
        synthesizer: Synthesizer,
        options: Options,
        phrases: Sequence[Phrase],
        chosen: ChosenTakes,
        *,
        check: bool,
        retakes: int,
    ) -> None:
        self.phrases = phrases
        self.spoken = 0
        self._synthesizer = synthesizer
        self._options = options.model_copy(update={"word_timestamps": True, "cache": False})
        self._check = check
        self._retakes = retakes
        self._chosen = chosen
        self._takes = TakeFolder(synthesizer.settings.vaak_cache_dir / "narration")
        # A sentence that comes twice has one take in the cache, but is redone in one place only.
        counts: Counter[str] = Counter()
        self._names = []
        for phrase in phrases:
            counts[phrase.key] += 1
            # A take that was chosen by ear is good, in whichever layout it was spoken.
            names = [f"{key}-{counts[phrase.key]}" for key in (phrase.key, *phrase.other_keys)]
            self._names.append(next(filter(chosen.info, names), names[0]))

    def take(self, index: int) -> tuple[TakeInfo, Samples]:
        return self._read(TakeFolder.load, index)

    def take_info(self, index: int) -> TakeInfo:
        return self._read(lambda folder, name: folder.info(name), index)

    def _read(self, read: Callable[[TakeFolder, str], T | None], index: int) -> T:
        """A take that was chosen by ear comes before the one in the cache."""
        found = read(self._chosen, self._names[index]) or read(self._takes, self.phrases[index].key)
        if found is None:
            raise StorageFailed("A finished phrase left the cache. Run the command again.")
        return found

    def places(self, chapter_gap: float) -> list[Place]:
        lengths = [self.take_info(index).length for index in range(len(self.phrases))]
        return lay_out(self.phrases, lengths, chapter_gap)

    def forget_old_takes(self) -> None:
        self._takes.forget_old()

    async def record(self, on_phrase: Callable[[], object]) -> None:
        begun: set[str] = set()

        async def record_one(index: int) -> None:
            phrase, name = self.phrases[index], self._names[index]
            if chosen := await asyncio.to_thread(self._chosen.load, name):
                await self._keep_chosen(index, *chosen, is_new=False)
            elif phrase.key not in begun:
                begun.add(phrase.key)
                await self._record(phrase)
            on_phrase()

        await self._in_parallel(record_one, range(len(self.phrases)))

    async def redo(self, indexes: Collection[int]) -> None:
        for index in indexes:
            model = self._synthesizer.registry.model_of(self.phrases[index].delivery.voice)
            if model.backend.is_deterministic:
                raise BadInput(
                    f"redo: every take by {model.name} is the same, so phrase {index + 1} cannot "
                    "differ. Change its words, its punctuation or its pronunciation."
                )

        async def redo_one(index: int) -> None:
            redone = self.take_info(index).redone + 1
            seed = derive_seed(self._options.seed, index, _FIRST_REDO + redone)
            info, samples = await self._render(self.phrases[index], {"seed": seed})
            info.redone = redone
            await self._keep_chosen(index, info, samples, is_new=True)

        await self._in_parallel(redo_one, indexes)

    def is_wrong(self, info: TakeInfo) -> bool:
        return is_wrong(self._judged(info), info.warnings)

    async def _in_parallel(
        self, action: Callable[[int], Awaitable[None]], indexes: Iterable[int]
    ) -> None:
        waiting = iter(indexes)

        async def work() -> None:
            for index in waiting:
                await action(index)

        # One more than the engine carries, as each lane also spends time on the disk.
        loaded = (model.engine for model in self._synthesizer.registry if model.is_loaded)
        lanes = min(_MOST_AT_ONCE, 1 + max(engine.info.capacity for engine in loaded))
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(lanes):
                    group.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _keep_chosen(
        self, index: int, info: TakeInfo, samples: Samples, is_new: bool
    ) -> None:
        """It is heard back like any other, but never replaced."""
        is_unheard = self._check and info.heard_by != self._synthesizer.settings.vaak_asr_model
        if is_unheard:
            await self._hear(self.phrases[index], info, samples)
        if is_unheard or is_new:
            await asyncio.to_thread(self._chosen.save, self._names[index], info, samples)

    async def _record(self, phrase: Phrase) -> None:
        """The best take so far is always on the disk."""
        best = await asyncio.to_thread(self._takes.load, phrase.key)
        if best is None:
            best = await self._speak(phrase, 0)
            await asyncio.to_thread(self._takes.save, phrase.key, *best)
        if self._check and best[0].heard_by != self._synthesizer.settings.vaak_asr_model:
            await self._hear(phrase, *best)
            await asyncio.to_thread(self._takes.save, phrase.key, *best)
        while self.is_wrong(best[0]) and (takes := best[0].takes) <= self._retakes:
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
            return not self.is_wrong(retake)
        return new is not None and _rank(new) < _rank(old)

    def _judged(self, info: TakeInfo) -> Verdict | None:
        verdict = info.verdict if self._check else None
        return verdict if verdict and verdict.status != "not verified" else None

    async def _speak(self, phrase: Phrase, attempt: int) -> tuple[TakeInfo, Samples]:
        if not attempt:
            return await self._render(phrase, {})
        # Kokoro draws no noise, so only a slightly different pace gives it another take.
        pace = self._options.speed * (0.97 if attempt % 2 else 1.03)
        return await self._render(
            phrase, {"seed": derive_seed(self._options.seed, 0, attempt), "speed": pace}
        )

    async def _render(self, phrase: Phrase, changes: dict[str, object]) -> tuple[TakeInfo, Samples]:
        options = self._options.model_copy(update=changes)
        speech = await self._synthesizer.render(phrase.to_speak, phrase.spoken, options)
        self.spoken += 1
        times = [(word.start, word.end) for word in speech.words]
        return TakeInfo(
            length=len(speech.samples), warnings=faults_in(speech), word_times=times
        ), speech.samples

    async def _hear(self, phrase: Phrase, info: TakeInfo, samples: Samples) -> None:
        info.verdict = await verify(
            self._synthesizer.transcriber, samples, phrase.spoken, phrase.delivery.language
        )
        info.heard_by = self._synthesizer.settings.vaak_asr_model


def _rank(verdict: Verdict) -> tuple[bool, float]:
    return verdict.status == "failed", verdict.error_rate or 0
