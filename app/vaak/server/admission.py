"""Lets in as many as can be served on time, keeps a few waiting briefly, and refuses the rest."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from vaak.scheduling import Claim, Claimant, claim_to_displace, next_claim
from vaak.server.errors import HttpError

_SHORTEST_QUEUE = 16
# A caller who hangs up and asks again may arrive before its own slot has been freed.
_FREEING_SECONDS = 0.2
# How long a caller with too many slots has to give one up by itself, before one is taken.
_GIVING_WAY_SECONDS = 1.0


class Admission:
    """`capacity` gives the number of slots, which may change. By default the queue is as long.

    Work that `is_in_steps` asks before each step, so its slot can be taken for another caller.
    """

    def __init__(
        self,
        capacity: Callable[[], int],
        queue: int | None,
        wait_seconds: float,
        subject: str = "The server",
        is_in_steps: bool = False,
    ) -> None:
        self._subject = subject
        self._capacity = capacity
        self._queue = queue
        self._wait_seconds = wait_seconds
        self._is_in_steps = is_in_steps
        self._held: list[Claim] = []
        self._waiting: dict[Claim, asyncio.Future[None]] = {}

    @property
    def slots(self) -> int:
        return self._capacity()

    @property
    def live(self) -> int:
        return len(self._held)

    @property
    def queued(self) -> int:
        return sum(not claim.is_overflow for claim in self._waiting)

    @asynccontextmanager
    async def slot(self, claimant: Claimant) -> AsyncIterator[None]:
        await self.acquire(claim := Claim(claimant))
        try:
            yield
        finally:
            self.release(claim)

    async def acquire(self, claim: Claim) -> None:
        self._admit()
        if self.live < self.slots:
            self._held.append(claim)
            return
        if not claim.is_resuming:
            self._find_place(claim)
        answered = self._waiting[claim] = asyncio.get_running_loop().create_future()
        try:
            await self._wait(claim, answered)
        except asyncio.CancelledError:
            self.release(claim)
            raise
        finally:
            self._waiting.pop(claim, None)
        if not answered.done() or answered.cancelled():
            raise self._busy()

    def renew(self, claim: Claim) -> bool:
        """Between two steps. False if its slot has been taken, or now goes to someone else."""
        if claim not in self._held:
            return False
        if not self._waiting:
            return True
        self._held.remove(claim)
        first = next_claim([*self._waiting, claim], self._held)
        self._grant(first)
        return first is claim

    def release(self, claim: Claim) -> None:
        self._waiting.pop(claim, None)
        if claim in self._held:
            self._held.remove(claim)
            self._admit()

    def _find_place(self, claim: Claim) -> None:
        """In a full queue, it takes the last place of a caller who has more than its share."""
        everyone = [*self._held, *self._waiting]
        claim.count_ahead(everyone)
        longest = max(_SHORTEST_QUEUE, self.slots) if self._queue is None else self._queue
        if self.queued < longest:
            return
        refusable = [each for each in self._waiting if not (each.is_resuming or each.is_overflow)]
        counted = [each for each in everyone if not each.is_overflow]
        if displaced := claim_to_displace(claim, refusable, counted):
            self._waiting.pop(displaced).cancel()
        else:
            claim.is_overflow = True

    async def _wait(self, claim: Claim, answered: asyncio.Future[None]) -> None:
        seconds = _FREEING_SECONDS if claim.is_overflow else self._wait_seconds
        ends = math.inf if claim.is_resuming else time.monotonic() + seconds
        while not answered.done() and (left := ends - time.monotonic()) > 0:
            await asyncio.wait([answered], timeout=min(left, _GIVING_WAY_SECONDS))
            if self._is_in_steps and not answered.done():
                self._take_slot_for(claim)

    def _take_slot_for(self, claim: Claim) -> None:
        """A client that reads slowly may not come to its next step for a long time."""
        if displaced := claim_to_displace(claim, self._held, self._held):
            self._held.remove(displaced)
            self._grant(claim)

    def _admit(self) -> None:
        while self._waiting and self.live < self.slots:
            self._grant(next_claim(self._waiting, self._held))

    def _grant(self, claim: Claim) -> None:
        claim.is_overflow = False
        self._held.append(claim)
        if answered := self._waiting.pop(claim, None):
            answered.set_result(None)

    def _busy(self) -> HttpError:
        message = f"{self._subject} is at its limit of {self.slots} at once. Try again shortly."
        wait = max(1, math.ceil(min(self._wait_seconds, 10) / 2))
        return HttpError(429, message, "rate_limit_exceeded", retry_after=wait)
