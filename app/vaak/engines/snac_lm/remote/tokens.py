"""A token server as a source of ids, which is watched, and is used again when it comes back."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing, nullcontext

from vaak.engines.semaphore import DeadlineSemaphore
from vaak.engines.snac_lm.remote.apis import Served, TokenRequest
from vaak.engines.snac_lm.remote.client import Outage, TokenClient
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.tokens import STOPS
from vaak.errors import ModelUnavailable
from vaak.scheduling import token_server_due
from vaak.tasks import stop_and_wait

log = logging.getLogger(__name__)

WATCH_SECONDS = 2
_EARLY_RETRIES = (1, 3, 7, 15)
_ROUNDS_BETWEEN_PROOFS = 30
_UNREADABLE = "gave an answer that cannot be read"

Prove = Callable[["RemoteTokens"], Awaitable[None]]


class RemoteTokens:
    """`served` is what the server said of itself when it was last proved to speak."""

    def __init__(self, client: TokenClient, served: Served) -> None:
        self._client = client
        self._use(served)
        self._watching: asyncio.Task[None] | None = None
        self.outage: str | None = None

    def _use(self, served: Served) -> None:
        self.served = served
        self.context_length, self.concurrency = served.context_length, served.concurrency
        # In the server's own queue, a long wait could not be told from a stall.
        self._turns = DeadlineSemaphore(served.concurrency) if served.concurrency else None

    async def generate(
        self,
        prompt: Sequence[int],
        sampling: Sampling,
        seed: int | None,
        urgent: bool,
        stops: Sequence[int] = STOPS,
        adapter: str | None = None,
    ) -> AsyncGenerator[Sequence[int], None]:
        request = TokenRequest(prompt, sampling, seed, urgent, stops)
        due = token_server_due(urgent)
        async with self._turns.acquire(lambda: due) if self._turns else nullcontext():
            if self.outage:
                raise Outage(self.outage)
            try:
                async with aclosing(self._client.tokens(request, self.served)) as deltas:
                    async for delta in deltas:
                        yield delta
            except Outage as outage:
                self._note(outage.state)
                raise

    def watch(self, prove: Prove, seconds: float = WATCH_SECONDS) -> None:
        """`prove` has a source speak. It raises `ModelUnavailable` if that is another model."""
        self._watching = asyncio.create_task(self._watch(prove, seconds))

    async def _watch(self, prove: Prove, seconds: float) -> None:
        """A server that failed its proof is tried ever more rarely, as one bad answer may pass."""
        refused: Served | None = None
        rounds = 0
        while True:
            await asyncio.sleep(seconds)
            served = None
            try:
                served = await self._client.describe()
                rounds = rounds + 1 if served == refused else 0
                is_due = rounds in _EARLY_RETRIES or rounds % _ROUNDS_BETWEEN_PROOFS == 0
                if is_due and (self.outage or served != self.served):
                    self._note(self.outage or "has been restarted, and is being checked")
                    await prove(RemoteTokens(self._client, served))
                    self._recover(served)
            except Outage as outage:
                refused = None
                self._note(outage.state)
            except ModelUnavailable as error:
                refused = served
                self._note(str(error))
            except Exception:  # With no watcher, an outage would never end.
                if self.outage != _UNREADABLE:
                    log.exception("The token server could not be checked")
                refused = served
                self._note(_UNREADABLE)

    def _note(self, state: str) -> None:
        if state != self.outage:
            self.outage = state
            log.error("The token server %s. Requests fail until it is back", state)

    def _recover(self, served: Served) -> None:
        self._use(served)
        self.outage = None
        log.info("The token server is back, with %s", served.short_name)

    def failure(self) -> str | None:
        return None

    async def aclose(self) -> None:
        if self._watching:
            await stop_and_wait(self._watching)
