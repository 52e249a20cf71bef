"""A model on another server: waiting for that, and proving that it speaks."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterator

from vaak.core import Voice
from vaak.engines.backend import Backend, Capabilities
from vaak.engines.engine import Engine
from vaak.engines.speech_server.card import DEFAULT_SPEAKER, ServerCard
from vaak.engines.speech_server.client import SpeechClient
from vaak.engines.speech_server.engine import SpeechServerEngine
from vaak.engines.speech_server.failures import NotReady, ServerFailed, Stalled
from vaak.engines.speech_server.request import Body, ServerOptions
from vaak.engines.speech_server.watch import Watch, proof_of, prove
from vaak.errors import BadInput, ModelUnavailable
from vaak.findings import Finding
from vaak.settings import Settings

log = logging.getLogger(__name__)

_REMEDY = "Check the server and the card. docs/other-servers.md describes the card's keys."


class SpeechServerBackend(Backend):
    card: ServerCard
    card_type = ServerCard
    options_type = ServerOptions
    watch_seconds = 2.0

    def __init__(self, card: ServerCard, settings: Settings) -> None:
        super().__init__(card, settings)
        self.capabilities = Capabilities(
            clones=card.clones,
            is_slow_to_start=True,
            chooses_own_voice=all(each.speaker == DEFAULT_SPEAKER for each in card.voices.values()),
        )
        self._server = f"The speech server of {card.name}, at {card.url},"

    async def start(self, warm_voice: Voice) -> Engine:
        client = await self._client()
        try:
            await prove(client, self._proof)
        except ServerFailed as failure:
            summary = f"The speech server of {self.card.name} {failure.state}."
            raise ModelUnavailable(failure.told_of(self._server), summary=summary) from None
        pulse = await client.pulse()
        watch = Watch(self.card.name, client, self._proof, pulse, self.watch_seconds)
        return SpeechServerEngine(self.card, client, watch)

    async def wait_until_startable(self) -> None:
        client, last_state = await self._client(), None
        while True:
            try:
                return await prove(client, self._proof)
            except (NotReady, Stalled) as failure:
                if failure.state != last_state:
                    log.warning("%s Waiting for it", failure.told_of(self._server))
                last_state = failure.state
            except ServerFailed as failure:
                raise ModelUnavailable(failure.told_of(self._server)) from None
            await asyncio.sleep(self.watch_seconds)

    def examine(self) -> Iterator[Finding]:
        """Tries each voice that the card lists, unless the whole server is at fault."""
        voices = self.presets()[:1] if self.capabilities.chooses_own_voice else self.presets()
        for voice in voices:
            subject = f"Speech server, voice {voice.id}" if len(voices) > 1 else "Speech server"
            try:
                asyncio.run(self._try(voice))
            except ServerFailed as failure:
                yield Finding(subject, failure.told_of(self.card.url)[:-1], "problem", _REMEDY)
                if failure.is_outage:
                    return
            except ModelUnavailable as error:
                yield Finding("Speech server", str(error).rstrip("."), "problem", _REMEDY)
                return
            else:
                yield Finding(subject, f"{self.card.url} speaks")

    async def _try(self, voice: Voice) -> None:
        client = await self._client()
        await client.speak(proof_of(self.card, voice), lambda _: None)

    @property
    def _proof(self) -> Body:
        """Always in the first voice, so that a mistake in another is never taken for an outage."""
        return proof_of(self.card, self.presets()[0])

    async def _client(self) -> SpeechClient:
        try:
            return await asyncio.to_thread(
                SpeechClient, self.card, self.settings.vaak_stall_seconds
            )
        except BadInput as error:  # It is the operator's mistake, and not a caller's.
            summary = f"The key for the speech server of {self.card.name} cannot be read."
            raise ModelUnavailable(str(error), summary=summary) from None
