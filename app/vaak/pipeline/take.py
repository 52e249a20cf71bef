"""One segment, spoken under guard: trimmed, watched for faults, and retried while it can be."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import replace

import numpy as np

from vaak.audio.join import Trimmer
from vaak.core import SAMPLE_RATE, Engine, Fault, Progress, Samples, Utterance
from vaak.errors import GenerationFailed
from vaak.pipeline.playhead import Playhead
from vaak.pipeline.speech import Account, SpeechWarning

log = logging.getLogger(__name__)

ATTEMPTS = 3
LONGEST_SILENCE = int(2.5 * SAMPLE_RATE)
# A segment that is not yet playing yields to those that are, by this much.
_LOOK_AHEAD_GRACE = 0.5
_CAUSES: dict[Fault, str] = {
    "loop": "the model repeated itself",
    "silence": "the model fell silent",
    "empty": "the model gave no speech",
    "budget": "the model spent its token budget without stopping",
}


def derive_seed(seed: int | None, segment: int, attempt: int) -> int | None:
    """Every take has its own. Without a seed there is none: one slows vLLM's whole batch."""
    if seed is None:
        return None
    return int(np.random.SeedSequence([seed % 2**64, segment, attempt]).generate_state(1)[0])


class Take:
    """Starts at once, and stops at its first samples until `samples` is read.

    That is all the look-ahead there is: a token model goes on generating meanwhile, and tokens
    cost almost nothing to hold. With `whole`, nobody is listening yet, so the take is finished
    first, and a fault anywhere in it can still be retried.
    """

    def __init__(
        self,
        engine: Engine,
        utterance: Utterance,
        index: int,
        playhead: Playhead,
        account: Account,
        *,
        strict: bool,
        whole: bool,
    ) -> None:
        self._engine, self.index, self._account = engine, index, account
        self._strict, self._whole = strict, whole
        self._playing = False
        self._utterance = replace(utterance, due=self._due(playhead))
        self._attempt = 0
        self._begin()

    async def samples(self) -> AsyncGenerator[Samples, None]:
        """Afterwards `trimmer.flush()` has the end of the segment."""
        self._playing = True
        held = await self._opening
        while (fault := self._fault()) and self._attempt + 1 < ATTEMPTS:
            self._warn(fault, "retried", _CAUSES[fault])
            await self.aclose()
            self._attempt += 1
            self._begin()
            held = await self._opening
        self._refuse_if_failed()
        while held:
            yield held.pop(0)  # So that a finished take, until it is collected, holds no audio.
        async for samples in self._rest:
            yield samples
        self._refuse_if_failed()
        if fault := self._fault():
            self._warn(fault, "kept", _CAUSES[fault])
        if damaged := self._progress.damaged_frames:
            self._warn("damaged", "kept", f"{damaged} malformed frames were mended")

    async def aclose(self) -> None:
        self._opening.cancel()
        await asyncio.gather(self._opening, return_exceptions=True)
        await self._rest.aclose()

    def _due(self, playhead: Playhead) -> Callable[[], float]:
        return lambda: playhead.due() + (0 if self._playing else _LOOK_AHEAD_GRACE)

    def _begin(self) -> None:
        self.trimmer, self._progress = Trimmer(), Progress()
        self._rest = self._trimmed()
        self._opening = asyncio.create_task(self._open())

    async def _open(self) -> list[Samples]:
        held = []
        async for samples in self._rest:
            held.append(samples)
            if not self._whole or (self._progress.fault and self._attempt + 1 < ATTEMPTS):
                break
        return held

    async def _trimmed(self) -> AsyncGenerator[Samples, None]:
        trimmer, progress, stats = self.trimmer, self._progress, self._account.stats
        utterance = replace(
            self._utterance,
            seed=derive_seed(self._utterance.seed, self.index, self._attempt),
            opening=self._utterance.opening or self._attempt > 0,
            progress=progress,
        )
        try:
            async with aclosing(self._engine.speak(utterance)) as spoken:
                async for samples in spoken:
                    if len(ready := trimmer.push(samples)):
                        yield ready
                    if trimmer.quiet > LONGEST_SILENCE:
                        progress.fault = "silence"
                        return
        finally:
            stats.prompt_tokens += progress.prompt_tokens
            stats.tokens += progress.tokens
            stats.stages["decode"] += progress.decode_seconds

    def _fault(self) -> Fault | None:
        return self._progress.fault or (None if self.trimmer.heard else "empty")

    def _refuse_if_failed(self) -> None:
        if (fault := self._fault()) and (self._strict or not self.trimmer.heard):
            self._warn(fault, "failed", _CAUSES[fault])
            raise GenerationFailed(
                f"Segment {self.index + 1} failed: {_CAUSES[fault]}.", code=f"generation_{fault}"
            )

    def _warn(self, code: str, action: str, cause: str) -> None:
        message = f"Segment {self.index + 1}: {cause} ({action})."
        log.warning("%s", message)
        self._account.warnings.append(SpeechWarning(code, self.index, action, message))
