"""Speaks phrases in parallel onto the disk. Memory holds only a few."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import TypeVar, get_args

import numpy as np

from vaak.asr.choice import whisper_for
from vaak.asr.compare import Verdict, verify
from vaak.audio.filters import tempo
from vaak.core import Fault, Samples
from vaak.errors import BadInput, GenerationFailed, StorageFailed
from vaak.narration.choices import Choices
from vaak.narration.phrases import Phrase, sound_names
from vaak.narration.placement import Place, place_phrases
from vaak.narration.takes import TakeCache, TakeInfo
from vaak.options import Options
from vaak.synthesis.segment_job import derive_seed
from vaak.synthesis.sound import name_of
from vaak.synthesis.source import WholeText
from vaak.synthesis.synthesizer import Synthesizer

T = TypeVar("T")
Take = tuple[TakeInfo, Samples]

_MOST_AT_ONCE = 200
_MOST_NAMED = 20
# Far from the numbers of retakes, so that a phrase which is redone never repeats one.
_REDO_STEP = 1000
# Any other failure is the engine's and not the phrase's, and so stops the run.
_BROKEN_TAKE = {f"generation_{fault}" for fault in get_args(Fault)}


class Narrator:
    """Every phrase is played from the cache, where a chosen take has a copy at today's speed."""

    def __init__(
        self,
        synthesizer: Synthesizer,
        options: Options,
        phrases: Sequence[Phrase],
        choices: Choices,
        cache: TakeCache,
        *,
        check: bool,
        retakes: int,
    ) -> None:
        self.phrases = phrases
        self.choices = choices
        self.spoken = 0
        self._synthesizer = synthesizer
        self._models = synthesizer.registry
        self._options = options.model_copy(update={"word_timestamps": True, "cache": False})
        self._check = check
        self._retakes = retakes
        self._cache = cache
        self._keys = sound_names(phrases, self._models, options)
        self._failures: dict[int, GenerationFailed] = {}

    def take(self, index: int) -> Take:
        return _found(self._cache.load(self._keys[index]))

    def take_info(self, index: int) -> TakeInfo:
        return _found(self._cache.info(self._keys[index]))

    def places(self, chapter_gap: float) -> list[Place]:
        lengths = [self.take_info(index).length for index in range(len(self.phrases))]
        return place_phrases(self.phrases, lengths, chapter_gap)

    async def record(self, on_phrase: Callable[[], object]) -> None:
        """A phrase that cannot be spoken does not stop the others. `require_all` names it."""
        begun: set[str] = set()

        async def record_one(index: int) -> None:
            if self.choices.playing(self.phrases[index]):
                await self.play_chosen(index)
            elif self._keys[index] not in begun:
                begun.add(self._keys[index])
                await self._record(index)
            on_phrase()

        await self._in_parallel(record_one, range(len(self.phrases)))

    def require_all(self) -> None:
        if not self._failures:
            return
        failures = sorted(self._failures.items())
        lines = [
            f"Phrase {index + 1} could not be spoken: {self.phrases[index].written}\n  {error}"
            for index, error in failures[:_MOST_NAMED]
        ]
        if len(failures) > _MOST_NAMED:
            lines.append(f"Nor could {len(failures) - _MOST_NAMED} more.")
        lines.append(
            "No output was written, but every other phrase is kept. Run the command again with "
            "more --retakes, or reword what failed."
        )
        raise GenerationFailed("\n".join(lines), code=failures[0][1].code)

    def check_redo(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            model = self._models.model_of(self.phrases[index].delivery.voice)
            if model.capabilities.is_deterministic:
                raise BadInput(
                    f"redo: every take by {model.name} is the same, so phrase {index + 1} cannot "
                    "differ. Change its words, its punctuation or its pronunciation."
                )

    async def redo(self, indexes: Collection[int]) -> None:
        self.check_redo(indexes)
        keeping = asyncio.Lock()

        async def redo_one(index: int) -> None:
            phrase = self.phrases[index]
            redone = self.choices.times_redone(phrase) + 1
            if not (take := await self._unbroken(index, _REDO_STEP * redone)):
                return
            async with keeping:
                await asyncio.to_thread(self._keep_with_earlier, index, take, redone)
            await self.play_chosen(index)

        await self._in_parallel(redo_one, sorted(indexes))

    async def play_chosen(self, index: int) -> None:
        """It is heard back like any other, against its own words, but never replaced."""
        phrase = self.phrases[index]
        number = self.choices.playing(phrase)
        assert number
        self._failures.pop(index, None)
        self._keys[index], take = await asyncio.to_thread(self._cached_copy, phrase, number)
        wording = self.choices.takes[number].wording
        if await self._hear(take, wording.spoken if wording else phrase.spoken, phrase):
            await asyncio.to_thread(self._cache.save, self._keys[index], *take)

    def is_wrong(self, info: TakeInfo) -> bool:
        verdict = self._judged(info)
        return verdict is not None and verdict.status == "failed"

    def _keep_with_earlier(self, index: int, take: Take, redone: int) -> None:
        """The take that it replaces may be only in the cache, which forgets."""
        phrase = self.phrases[index]
        if not self.choices.playing(phrase) and (earlier := self._cache.load(self._keys[index])):
            self.choices.keep(phrase, *earlier, redone=0)
        self.choices.keep(phrase, *take, redone=redone)

    def _cached_copy(self, phrase: Phrase, number: int) -> tuple[str, Take]:
        chosen, samples = self.choices.takes[number], self.choices.store.samples(number)
        speed = phrase.delivery.pace(self._options.speed) / chosen.speed
        audio = hashlib.sha256(samples.tobytes()).hexdigest()
        key = name_of({"chosen": audio, "speed": speed, "spoken": phrase.spoken})
        if cached := self._cache.load(key):
            return key, cached
        stretch = tempo(min(4.0, max(0.25, speed)))
        stretched = np.append(stretch.push(samples), stretch.flush())
        ratio = len(stretched) / len(samples)
        has_same_words = chosen.wording and chosen.wording.spoken == phrase.spoken
        times = [(start * ratio, end * ratio) for start, end in chosen.word_times if has_same_words]
        info = TakeInfo(length=len(stretched), warnings=chosen.warnings, word_times=times)
        self._cache.save(key, info, stretched)
        return key, (info, stretched)

    async def _in_parallel(
        self, action: Callable[[int], Awaitable[None]], indexes: Iterable[int]
    ) -> None:
        waiting = iter(indexes)

        async def work() -> None:
            for index in waiting:
                await action(index)

        # One more than the engine carries, as each lane also spends time on the disk.
        capacity = max(model.capacity for model in self._models)
        lanes = min(_MOST_AT_ONCE, 1 + capacity)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(lanes):
                    group.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _record(self, index: int) -> None:
        """The best take so far is always on the disk."""
        phrase, key = self.phrases[index], self._keys[index]
        best = await asyncio.to_thread(self._cache.load, key)
        if best is None:
            if (best := await self._unbroken(index)) is None:
                return
            await asyncio.to_thread(self._cache.save, key, *best)
        if await self._hear(best, phrase.spoken, phrase):
            await asyncio.to_thread(self._cache.save, key, *best)
        while self.is_wrong(best[0]) and (takes := best[0].takes) <= self._retakes:
            retake = await self._speak(phrase, takes)
            if not isinstance(retake, GenerationFailed):
                await self._hear(retake, phrase.spoken, phrase)
                best = retake if self._is_better(retake[0], best[0]) else best
            best[0].takes = takes + 1
            await asyncio.to_thread(self._cache.save, key, *best)

    async def _unbroken(self, index: int, first_attempt: int = 0) -> Take | None:
        for retake in range(1 + self._retakes):
            take = await self._speak(self.phrases[index], first_attempt + retake)
            if not isinstance(take, GenerationFailed):
                take[0].takes = 1 + retake
                self._failures.pop(index, None)
                return take
            self._failures[index] = take
        return None

    def _is_better(self, retake: TakeInfo, wrong: TakeInfo) -> bool:
        """A take that Whisper cannot judge never replaces one that it has."""
        new, old = self._judged(retake), self._judged(wrong)
        return new is not None and old is not None and _rank(new) < _rank(old)

    def _judged(self, info: TakeInfo) -> Verdict | None:
        verdict = info.verdict if self._check else None
        return verdict if verdict and verdict.status != "not verified" else None

    async def _speak(self, phrase: Phrase, attempt: int) -> Take | GenerationFailed:
        changes: dict[str, object] = {}
        if attempt:
            changes["seed"] = derive_seed(self._options.seed, 0, attempt)
        if 0 < attempt < _REDO_STEP:
            # A model that draws no noise gives another take only at a slightly different pace.
            changes["speed"] = self._options.speed * (0.97 if attempt % 2 else 1.03)
        options = self._options.model_copy(update=changes)
        request = self._synthesizer.request(WholeText(phrase.spoken), options, has_listener=False)
        self.spoken += 1
        try:
            speech = await self._synthesizer.render(request, phrase.to_speak)
        except GenerationFailed as error:
            if error.code not in _BROKEN_TAKE:
                raise
            return error
        info = TakeInfo(
            length=len(speech.samples),
            warnings=[each.message for each in speech.warnings if each.action != "retried"],
            word_times=[(word.start, word.end) for word in speech.words],
        )
        return info, speech.samples

    async def _hear(self, take: Take, expected: str, phrase: Phrase) -> bool:
        """Whether it had to be heard, and so has a new verdict."""
        info, samples = take
        whisper = whisper_for(self._synthesizer.settings, phrase.delivery.language)
        if not self._check or info.heard_by == whisper:
            return False
        transcriber, language = self._synthesizer.transcriber, phrase.delivery.language
        info.verdict = await verify(transcriber, samples, expected, language)
        info.heard_by = whisper
        return True


def _found(value: T | None) -> T:
    if value is None:
        raise StorageFailed("A finished phrase left the cache. Run the command again.")
    return value


def _rank(verdict: Verdict) -> tuple[bool, float]:
    return verdict.status == "failed", verdict.error_rate or 0
