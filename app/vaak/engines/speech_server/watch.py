"""Whether a speech server can speak: noticing when it cannot, and when it is back."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress

from vaak.core import Span, Utterance, Voice, Word
from vaak.engines.speech_server.card import ServerCard
from vaak.engines.speech_server.client import SpeechClient
from vaak.engines.speech_server.failures import Busy, ServerFailed
from vaak.engines.speech_server.request import Body, ServerOptions, body_of
from vaak.tasks import stop_and_wait

log = logging.getLogger(__name__)

_EARLY_ROUNDS = (1, 2, 4, 8)
_ROUNDS_BETWEEN_PROOFS = 15


def proof_of(card: ServerCard, voice: Voice) -> Body:
    """A short request. It is in Latin letters, in which every language borrows words."""
    word = Word("Hello.", Span(0, 6), voice.language, space="")
    return body_of(Utterance((word,), voice, options=ServerOptions()), card)


async def prove(client: SpeechClient, proof: Body) -> None:
    """Raises `ServerFailed` unless it speaks, or is too busy speaking for others."""
    with suppress(Busy):
        await client.speak_once(proof, lambda _: None)


class Watch:
    """Only speech proves a server. That has a cost, so it is asked for only if there is doubt.

    One request's failure is such a doubt and no more, or one text could shut everyone else out.
    """

    def __init__(
        self, name: str, client: SpeechClient, proof: Body, pulse: int | None, seconds: float
    ) -> None:
        self.outage: str | None = None
        self._server = f"the speech server of {name}"
        self._client, self._proof = client, proof
        self._is_in_doubt = False
        self._watching = asyncio.create_task(self._watch(pulse, seconds))

    def note(self, failure: ServerFailed) -> None:
        """For a request that failed."""
        self._is_in_doubt |= failure.casts_doubt
        if failure.is_outage:
            self._begin_outage(failure)

    async def _watch(self, pulse: int | None, seconds: float) -> None:
        rounds_down = 0
        while True:
            await asyncio.sleep(seconds)
            last_pulse, pulse = pulse, await self._client.pulse()
            has_changed = pulse != last_pulse
            rounds_down = rounds_down + 1 if self.outage and not has_changed else 0
            is_due = rounds_down in _EARLY_ROUNDS or rounds_down % _ROUNDS_BETWEEN_PROOFS == 0
            if has_changed or (is_due if self.outage else self._is_in_doubt):
                await self._check()

    async def _check(self) -> None:
        self._is_in_doubt = False
        try:
            if self.outage:  # The cause may be a key that has since been replaced.
                await self._client.renew_key()
            await prove(self._client, self._proof)
        except ServerFailed as failure:
            self._begin_outage(failure)
        else:
            if self.outage:
                log.info("The outage is over: %s is back", self._server)
            self.outage = None

    def _begin_outage(self, failure: ServerFailed) -> None:
        outage = f"{self._server} {failure.state}"
        if outage != self.outage:
            log.error("Requests fail for now, because %s", failure.told_of(self._server))
        self.outage = outage

    async def aclose(self) -> None:
        await stop_and_wait(self._watching)
