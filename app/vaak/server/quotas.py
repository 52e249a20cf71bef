"""How many characters and requests a key may use in a period, and the count of what it has used.

Rate-limiting libraries do not give back what a refused request took, so the count is kept here.
"""

from __future__ import annotations

import math
import re
import time
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vaak.errors import BadInput
from vaak.server.errors import QUOTA_EXCEEDED, HttpError
from vaak.synthesis.source import Flush

CHARACTERS, REQUESTS = UNITS = ("characters", "requests")
PERIODS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
# Uses within this share of a period are counted together, which bounds a count's memory.
_GRAIN = 0.001
_QUOTA = re.compile(
    r"(?P<amount>[1-9][0-9]{0,11}|[1-9][0-9]{0,2}(?:[,_][0-9]{2,3}){0,3}[,_][0-9]{3})"
    rf"\s*/\s*(?P<period>{'|'.join(PERIODS)})",
    re.IGNORECASE,
)
_BETWEEN_QUOTAS = re.compile(r"(?<=[a-zA-Z])\s*,\s*")


class Quota(NamedTuple):
    unit: str
    amount: int
    period: str

    def __str__(self) -> str:
        return f"{self.amount:,} {self.unit} per {self.period}"


def parse_quotas(unit: str, text: str) -> list[Quota] | None:
    """Such as `600/minute,100000/day`. None if it is not written so."""
    quotas = []
    for each in _BETWEEN_QUOTAS.split(text):
        if not (found := _QUOTA.fullmatch(each)):
            return None
        amount = int(re.sub("[,_]", "", found["amount"]))
        quotas.append(Quota(unit, amount, found["period"].lower()))
    return quotas


@dataclass
class _Use:
    expires: float
    amount: int = 0


class _Window:
    """What was used in the last period, which slides with the clock."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._uses: deque[_Use] = deque()
        self._total = 0

    def used(self, now: float) -> int:
        while self._uses and self._uses[0].expires <= now:
            self._total -= self._uses.popleft().amount
        return self._total

    def seconds_until_at_most(self, amount: int, now: float) -> float:
        left, expires = self.used(now), now
        for use in self._uses:
            if left <= amount:
                break
            left, expires = left - use.amount, use.expires
        return expires - now

    def add(self, amount: int, now: float) -> _Use:
        expires = now + self._seconds
        if not self._uses or expires - self._uses[-1].expires > _GRAIN * self._seconds:
            self._uses.append(_Use(expires))
        self._uses[-1].amount += amount
        self._total += amount
        return self._uses[-1]

    def give_back(self, use: _Use, amount: int, now: float) -> None:
        if use.expires > now:
            use.amount -= amount
            self._total -= amount


class Usage:
    """One key's. It outlives a change to the amounts of its `quotas`."""

    def __init__(
        self, quotas: Callable[[], Sequence[Quota]], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.quotas, self.clock = quotas, clock
        self._windows: dict[tuple[str, str], _Window] = {}

    def window(self, quota: Quota) -> _Window:
        kind = quota.unit, quota.period
        if kind not in self._windows:
            self._windows[kind] = _Window(PERIODS[quota.period])
        return self._windows[kind]

    def left(self, quota: Quota) -> int:
        return max(0, quota.amount - self.window(quota).used(self.clock()))


@dataclass
class _Taken:
    """One request's part of a use. Its characters are those from `start`, in its own text."""

    use: _Use
    start: int
    amount: int


class Charge:
    """What one request has taken from its key's quotas. One that `is_resuming` is no new one."""

    def __init__(self, usage: Usage, is_resuming: bool = False) -> None:
        self._usage = usage
        self._paid = {CHARACTERS: 0, REQUESTS: int(is_resuming)}
        self._taken: dict[tuple[str, _Window], list[_Taken]] = {}

    def cover(self, characters: int) -> None:
        """Pays for the request, and for its text up to this length. A refusal takes nothing."""
        due = {CHARACTERS: characters, REQUESTS: 1}
        due = {unit: max(0, amount - self._paid[unit]) for unit, amount in due.items()}
        quotas = [each for each in self._usage.quotas() if due[each.unit]]
        now = self._usage.clock()
        waits = [(self._wait(each, due[each.unit], now), each) for each in quotas]
        seconds, quota = max(waits, default=(0.0, None))
        if seconds and quota:
            wait = math.ceil(seconds)
            message = (
                f"This key's quota of {quota} has too little left. "
                f"Try again in {wait:,} second{'s' * (wait > 1)}."
            )
            raise HttpError(429, message, QUOTA_EXCEEDED, retry_after=wait)
        for unit, window in {(each.unit, self._usage.window(each)) for each in quotas}:
            use = window.add(due[unit], now)
            taken = self._taken.setdefault((unit, window), [])
            if not taken or taken[-1].use is not use:
                taken.append(_Taken(use, self._paid[unit], 0))
            taken[-1].amount += due[unit]
        self._paid = {unit: amount + due[unit] for unit, amount in self._paid.items()}

    async def metered(
        self, pieces: AsyncIterable[str | Flush], unread: Callable[[], int]
    ) -> AsyncIterator[str | Flush]:
        """Live text is paid for as it arrives, so a message that does not fit is never begun.

        Blanks wait for the next word, as clients send them to open and close an utterance.
        """
        length = 0
        async for piece in pieces:
            if isinstance(piece, str):
                length += len(piece)
                if piece.strip():
                    self.cover(length + unread())
            yield piece

    def refund(self, spoken: int | None = None) -> None:
        """All of it, or else only the characters after the `spoken` ones."""
        now = self._usage.clock()
        for (unit, window), taken in self._taken.items():
            if spoken is None or unit == CHARACTERS:
                for each in taken:
                    kept = 0 if spoken is None else min(each.amount, max(0, spoken - each.start))
                    window.give_back(each.use, each.amount - kept, now)
        self._taken = {}

    def _wait(self, quota: Quota, amount: int, now: float) -> float:
        window = self._usage.window(quota)
        seconds = window.seconds_until_at_most(quota.amount - amount, now)
        if not seconds and amount <= quota.amount:
            return 0.0
        taken = self._taken.get((quota.unit, window), [])
        own = amount + sum(each.amount for each in taken if each.use.expires > now)
        if own > quota.amount:
            message = (
                f"input: it has {own:,} characters, which is more than this key's whole quota of "
                f"{quota}. Waiting will not help. Send it in parts."
            )
            raise BadInput(message, param="input", code="larger_than_quota")
        return seconds
