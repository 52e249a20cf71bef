"""One segment, said until all of it has had a good take, or else the request fails."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace

import numpy as np

from vaak.core import Fault, LeftOut, Progress, Remark, Samples, Utterance
from vaak.errors import BadInput, GenerationFailed
from vaak.scheduling import Playhead, segment_due
from vaak.synthesis.parts import after_interruption, in_smaller_parts
from vaak.synthesis.report import SpeechWarning
from vaak.synthesis.request import Request
from vaak.synthesis.take import Studio, Take
from vaak.text.segment import Segment

log = logging.getLogger(__name__)

ATTEMPTS = 3
_CAUSES: dict[Fault, str] = {
    "loop": "the model repeated itself",
    "silence": "the model fell silent",
    "empty": "the model gave no speech",
    "budget": "the model spent its token budget without stopping",
    "unfinished": "the model broke off its speech",
}


def derive_seed(seed: int | None, segment: int, attempt: int) -> int | None:
    """Every attempt has its own. Without a seed there is none: one can slow a whole batch."""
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
    """Its first take starts at once.

    `longest_text` is the most characters that a take has room for at its voice's pace. It is known
    only once a take has run out of room, and a longer segment is then said in parts.
    """

    def __init__(
        self,
        request: Request,
        segment: Segment,
        *,
        studio: Studio,
        utterance: Utterance,
        index: int,
        longest_text: int | None,
    ) -> None:
        self.segment = segment
        self.index = index
        self.longest_text = longest_text
        self._studio = studio
        self._report = request.report
        self._strict = request.options.strict
        self._deadline = _Deadline(request.playhead)
        self._utterance = replace(utterance, due=self._deadline.due)
        self._unsaid = in_smaller_parts(segment, longest_text or len(segment.text))
        self._takes_started = self._failures = 0
        self._take = self._start_take()

    @property
    def is_complete(self) -> bool:
        """Once a take has been played: whether it is the last."""
        return len(self._unsaid) == 1 and not self._take.fault

    @property
    def first_samples(self) -> asyncio.Future[list[Samples]]:
        """Those of the take that is under way. With no listener, that is all of the take."""
        return self._take.first_samples

    async def takes(self) -> AsyncGenerator[Take, None]:
        """Those that are to be heard. Each must be played before the next is asked for."""
        self._deadline.is_playing = True
        while True:
            take = self._take
            is_heard = await take.is_worth_playing()
            self._refuse_omissions(take)
            if is_heard:
                yield take
                self._refuse_omissions(take)
            await take.aclose()
            if take.fault:
                self._plan_retry(take, take.fault, is_heard)
            else:
                self._accept(take)
            if not self._unsaid:
                return
            self._take = self._start_take()

    async def aclose(self) -> None:
        await self._take.aclose()

    def _start_take(self) -> Take:
        part, number, studio = self._unsaid[0], self._takes_started, self._studio
        self._takes_started += 1
        utterance = replace(
            self._utterance,
            words=part.words,
            seed=derive_seed(self._utterance.seed, self.index, number),
            progress=Progress(),
        )
        if number:  # The listener needs it before the next segment, which may hold the lock.
            utterance = replace(utterance, urgent=True, request_lock=asyncio.Lock())
        # A seeded stream gives its broken take too, and must be the same with or without the cache.
        if part.text != self.segment.text or (number and utterance.seed is not None):
            studio = replace(studio, keep=None)
        return Take(studio, part, utterance, self._report.stats)

    def _accept(self, take: Take) -> None:
        del self._unsaid[0]
        self._failures = 0
        for remark in dict.fromkeys(take.progress.remarks):
            self._warn(*remark)
        for start, end in take.progress.unread:
            self._report.leave_out(LeftOut(take.segment.spoken.span(start, end), "unreadable"))

    def _plan_retry(self, take: Take, fault: Fault, was_heard: bool) -> None:
        unsaid = after_interruption(take.segment, take.words_said) if was_heard else take.segment
        self.longest_text = take.progress.longest_text or self.longest_text
        parts = in_smaller_parts(unsaid, take.progress.longest_text or len(unsaid.text))
        self._unsaid[:1] = parts
        # Smaller parts are new texts, and each has all of its tries.
        self._failures = 0 if len(parts) > 1 else self._failures + 1
        if self._failures == ATTEMPTS:
            self._warn(fault, "failed", _CAUSES[fault])
            raise GenerationFailed(
                f"Segment {self.index + 1} failed {ATTEMPTS} times: {_CAUSES[fault]}.",
                code=f"generation_{fault}",
            )
        self._warn(fault, "retried", _CAUSES[fault])

    def _refuse_omissions(self, take: Take) -> None:
        for remark in take.progress.remarks if self._strict else ():
            if remark.action == "omitted":
                message = f"input: in segment {self.index + 1}, {remark.cause}."
                raise BadInput(message, param="input", code=remark.code)

    def _warn(self, code: str, action: str, cause: str) -> None:
        warning = SpeechWarning.of(Remark(code, action, cause), self.index)
        log.warning("%s", warning.message)
        self._report.warnings.append(warning)
