"""One segment, spoken under guard: trimmed, watched for faults, and retried while it can be."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from vaak.audio.join import Trimmer
from vaak.core import SAMPLE_RATE, Fault, Progress, Remark, Samples, Utterance
from vaak.errors import BadInput, GenerationFailed
from vaak.scheduling import Playhead, segment_due
from vaak.synthesis.cache import CachedSegment
from vaak.synthesis.report import SpeechReport, SpeechWarning
from vaak.tasks import stop_and_wait
from vaak.text.segment import Segment

log = logging.getLogger(__name__)

Speak = Callable[[Utterance], AsyncGenerator[Samples, None]]

ATTEMPTS = 3
LONGEST_SILENCE = int(2.5 * SAMPLE_RATE)
_LONGEST_CUSHION = 0.35
_CAUSES: dict[Fault, str] = {
    "loop": "the model repeated itself",
    "silence": "the model fell silent",
    "empty": "the model gave no speech",
    "budget": "the model spent its token budget without stopping",
}


def derive_seed(seed: int | None, segment: int, attempt: int) -> int | None:
    """Every attempt has its own. Without a seed there is none: one slows vLLM's whole batch."""
    if seed is None:
        return None
    return int(np.random.SeedSequence([seed % 2**64, segment, attempt]).generate_state(1)[0])


@dataclass
class _Deadline:
    playhead: Playhead
    is_playing: bool = False

    def due(self) -> float:
        return segment_due(self.playhead.due(), self.is_playing)


class SegmentJob:
    """Starts at once, and stops at its first samples until `samples` is read.

    That is all the look-ahead there is: a token model goes on generating meanwhile, and tokens
    cost almost nothing to hold. If `buffered` or `is_measured`, the whole segment is made first.
    """

    def __init__(
        self,
        speak: Speak,
        segment: Segment,
        utterance: Utterance,
        index: int,
        playhead: Playhead,
        report: SpeechReport,
        *,
        strict: bool,
        buffered: bool,
        is_measured: bool = False,
        keep: Callable[[CachedSegment], None] | None = None,
    ) -> None:
        """`keep` is given the segment if its first attempt has no fault."""
        self.segment = segment
        self.index = index
        self._speak = speak
        self._keep = keep
        self._report = report
        self._strict = strict
        self._is_made_whole = buffered or is_measured
        self._is_measured = is_measured
        self._deadline = _Deadline(playhead)
        self._utterance = replace(utterance, due=self._deadline.due)
        self._attempt = 0
        self.whole: Samples | None = None
        self._start_attempt()

    @property
    def word_times(self) -> list[tuple[float, float]]:
        return self._progress.word_times

    async def samples(self) -> AsyncGenerator[Samples, None]:
        """Afterwards `trimmer.flush()` has the end of the segment."""
        self._deadline.is_playing = True
        prefetched = await self._prefetch
        while (fault := self._fault()) and self._can_retry():
            self._warn(fault, "retried", _CAUSES[fault])
            await self.aclose()
            self._attempt += 1
            self._start_attempt()
            prefetched = await self._prefetch
        self._raise_if_failed()
        if self._is_measured:
            self.whole = np.concatenate([*prefetched, deepcopy(self.trimmer).flush()])

        while prefetched:
            yield prefetched.pop(0)  # Popped, so that audio is not held once it has been sent.
        async for samples in self._audio:
            yield samples
        self._raise_if_failed()

        if fault := self._fault():
            self._warn(fault, "kept", _CAUSES[fault])
        if damaged := self._progress.damaged_frames:
            self._warn("damaged", "kept", f"{damaged} malformed frames were mended")
        for remark in dict.fromkeys(self._progress.remarks):
            self._warn(*remark)

    async def aclose(self) -> None:
        await stop_and_wait(self._prefetch)
        await self._audio.aclose()

    def _start_attempt(self) -> None:
        self.trimmer = Trimmer()
        self._progress = Progress()
        self._audio = self._trimmed_audio()
        self._prefetch = asyncio.create_task(self._read_ahead())

    async def _read_ahead(self) -> list[Samples]:
        prefetched = []
        async for samples in self._audio:
            prefetched.append(samples)
            will_retry = self._progress.fault and self._can_retry()
            if will_retry or (not self._is_made_whole and self._is_enough_to_start(prefetched)):
                break
        return prefetched

    def _is_enough_to_start(self, prefetched: list[Samples]) -> bool:
        """Less would start a listener only to starve it."""
        cushion = min(self._progress.cushion, _LONGEST_CUSHION) if self._utterance.urgent else 0
        return sum(map(len, prefetched)) >= cushion * SAMPLE_RATE

    async def _trimmed_audio(self) -> AsyncGenerator[Samples, None]:
        trimmer, progress, stats = self.trimmer, self._progress, self._report.stats
        utterance = replace(
            self._utterance,
            seed=derive_seed(self._utterance.seed, self.index, self._attempt),
            urgent=self._utterance.urgent or self._attempt > 0,
            progress=progress,
        )
        pieces: list[Samples] = []
        try:
            async with aclosing(self._speak(utterance)) as spoken:
                async for samples in spoken:
                    if self._keep:
                        pieces.append(samples)
                    trimmed = trimmer.push(samples)
                    if len(trimmed):
                        yield trimmed
                    if trimmer.quiet > LONGEST_SILENCE:
                        progress.fault = "silence"
                        return
            is_flawed = self._fault() or progress.damaged_frames or progress.remarks
            if self._keep and not (self._attempt or is_flawed):
                facts = progress.prompt_tokens, progress.tokens, progress.approximate
                self._keep(CachedSegment(tuple(pieces), tuple(progress.word_times), *facts))
        finally:
            stats.prompt_tokens += progress.prompt_tokens
            stats.tokens += progress.tokens
            stats.stages["decode"] += progress.decode_seconds

    def _can_retry(self) -> bool:
        return self._attempt + 1 < ATTEMPTS

    def _fault(self) -> Fault | None:
        if self._progress.fault:
            return self._progress.fault
        return None if self.trimmer.heard else "empty"

    def _raise_if_failed(self) -> None:
        for remark in self._progress.remarks if self._strict else ():
            if remark.action == "omitted":
                message = f"input: in segment {self.index + 1}, {remark.cause}."
                raise BadInput(message, param="input", code=remark.code)
        fault = self._fault()
        if fault and (self._strict or not self.trimmer.heard):
            self._warn(fault, "failed", _CAUSES[fault])
            raise GenerationFailed(
                f"Segment {self.index + 1} failed: {_CAUSES[fault]}.", code=f"generation_{fault}"
            )

    def _warn(self, code: str, action: str, cause: str) -> None:
        warning = SpeechWarning.of(Remark(code, action, cause), self.index)
        log.warning("%s", warning.message)
        self._report.warnings.append(warning)
