"""Utterances, spoken by a speech server."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator

from vaak.audio.limiter import Limiter
from vaak.core import EngineInfo, Samples, Utterance, Voice
from vaak.engines.engine import Engine
from vaak.engines.semaphore import DeadlineSemaphore
from vaak.engines.speech_server.card import ServerCard
from vaak.engines.speech_server.client import Deliver, SpeechClient
from vaak.engines.speech_server.failures import Refused, ServerFailed
from vaak.engines.speech_server.request import body_of
from vaak.engines.speech_server.watch import Watch
from vaak.errors import BadInput
from vaak.tasks import stop_and_wait


class SpeechServerEngine(Engine):
    def __init__(self, card: ServerCard, client: SpeechClient, watch: Watch) -> None:
        super().__init__(
            EngineInfo(card.name, "server", "speech server", "unknown", card.concurrency)
        )
        self._card, self._client, self._watch = card, client, watch
        # In the server's own queue, a long wait could not be told from a stall.
        self._turns = DeadlineSemaphore(card.concurrency)

    async def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        """The reply is read as fast as it comes, so a slow listener never holds up the server."""
        utterance.progress.prompt_tokens = len(utterance.text)
        arrived: asyncio.Queue[Samples | None] = asyncio.Queue()
        fetching = asyncio.create_task(self._fetch(utterance, arrived.put_nowait))
        fetching.add_done_callback(lambda _: arrived.put_nowait(None))
        limiter = Limiter()
        try:
            while (samples := await arrived.get()) is not None:
                yield limiter.push(samples)
            await fetching
            yield limiter.flush()
        finally:
            await stop_and_wait(fetching)
            del fetching  # Its error's traceback holds this frame, which would make a cycle.

    async def _fetch(self, utterance: Utterance, deliver: Deliver) -> None:
        try:
            async with self._turns.acquire(utterance.due):
                await self._client.speak(body_of(utterance, self._card), deliver)
        except ServerFailed as failure:
            self._watch.note(failure)
            given = utterance.options.model_dump(exclude_none=True)
            if isinstance(failure, Refused) and failure.param in given:
                message = f"{failure.param}: {self._card.name} does not take this value."
                raise BadInput(message, param=failure.param) from None
            if not failure.is_outage:
                failure.name_voice(utterance.voice.id)
            raise

    def streams_sentences(self, voice: Voice) -> bool:
        return self._client.streams

    def outage(self) -> str | None:
        return self._watch.outage

    async def aclose(self) -> None:
        await self._watch.aclose()
