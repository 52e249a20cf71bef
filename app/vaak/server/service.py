"""What all routes share, so that every protocol has the same admission, metrics and log."""

from __future__ import annotations

import sys
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Annotated, Protocol

from fastapi import Depends
from starlette.requests import HTTPConnection

from vaak.core import Voice
from vaak.dictionaries.store import DictionaryStore
from vaak.errors import VaakError
from vaak.models.router import Router
from vaak.options import Options
from vaak.server.admission import Admission
from vaak.server.errors import shutting_down
from vaak.server.http.budget import BodyBudget
from vaak.server.key_dictionaries import KeyDictionaries
from vaak.server.keys import Key, KeyRing
from vaak.server.metrics import Metrics
from vaak.server.quotas import Charge, Quota, Usage
from vaak.server.request_log import RequestLog, request_log_of
from vaak.server.slots import SlotLease, StreamSlots
from vaak.synthesis.request import Request
from vaak.synthesis.source import Flush, TextSource, open_text
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.synthesis.synthesizer import Synthesizer
from vaak.voices.enrollment import Enrollment
from vaak.voices.owners import ANYONE, Caller


class SocketTurn(Protocol):
    """One that `is_resuming` goes on with an utterance that has begun."""

    is_resuming: bool
    unread_characters: int


class Service:
    def __init__(self, synthesizer: Synthesizer) -> None:
        self._synthesizer = synthesizer
        self.models, self.transcriber = synthesizer.registry, synthesizer.transcriber
        self.settings = settings = synthesizer.settings
        self.started_at = int(time.time())
        self.is_draining = False
        self.keys = KeyRing(settings)
        self.dictionaries = DictionaryStore(settings.vaak_voice_dir)
        self._key_dictionaries = KeyDictionaries(self.dictionaries, self.keys.all)
        self.bodies = BodyBudget()
        self.streams = StreamSlots(self.models, settings)
        # Whisper has one worker, and its jobs are long. Previews share the event loop.
        self.transcriptions = Admission(lambda: 2, 8, 300)
        self.previews = Admission(lambda: 1, 16, settings.vaak_queue_seconds)
        self.dictionary_calls = Admission(lambda: 2, 64, 60)
        self.metrics = Metrics(self.streams, self.models.batch_sizes, synthesizer.cache)
        self._speaking: dict[AsyncSpeechStream, Request] = {}
        self._replying: set[str] = set()
        self._key_limits: dict[str, Admission] = {}
        self._usages: dict[str, Usage] = {}
        synthesizer.warm_languages()
        synthesizer.router.store.close_to_others()

    @property
    def is_idle(self) -> bool:
        is_transcribing = self.transcriptions.live or self.transcriptions.queued
        return not (self._speaking or self._replying or is_transcribing)

    @contextmanager
    def replying(self, request_log: RequestLog, is_resuming: bool = False) -> Iterator[None]:
        """For a reply that is more than one `speaking`. A drain that begins later waits for it."""
        if is_resuming or not self.is_draining:
            self._replying.add(request_log.id)
        try:
            yield
        finally:
            self._replying.discard(request_log.id)

    async def request(
        self,
        source: TextSource,
        options: Options,
        request_log: RequestLog,
        has_listener: bool = True,
    ) -> Request:
        """For speech and previews alike, so that both see the caller's own voices and words."""
        caller = self._caller(request_log.key)
        request = self._synthesizer.request(
            source, options, has_listener=has_listener, caller=caller
        )
        request.id = request_log.id
        key = request_log.key
        await self._key_dictionaries.lay_under(request, key and self._as_now(key))
        return request

    @asynccontextmanager
    async def speaking(
        self,
        text: str | AsyncIterable[str | Flush],
        options: Options,
        request_log: RequestLog,
        *,
        has_listener: bool = True,
        is_resuming: bool = False,
        turn: SocketTurn | None = None,
        charge: Charge | None = None,
    ) -> AsyncIterator[AsyncSpeechStream]:
        """The stream waits for its model's slot when it is first read.

        A reply that speaks several texts gives each the `charge` that `charging` made for all.
        """
        key, claimant = request_log.key, request_log.claimant
        is_resuming = turn.is_resuming if turn else is_resuming
        charge = charge or Charge(self.usage_of(key), is_resuming)
        if key and not isinstance(text, str):
            text = charge.metered(text, lambda: turn.unread_characters if turn else 0)
        request = await self.request(open_text(text), options, request_log, has_listener)
        lease = SlotLease(self.streams, has_listener, claimant, self._limit(key), is_resuming)
        request.lease = lease
        stream = self._synthesizer.start(request)
        if self.is_draining and request_log.id not in self._replying:
            raise shutting_down()
        self._speaking[stream] = request
        try:
            if isinstance(text, str):  # Live text does neither until it has something to say.
                charge.cover(len(text))
                await lease.take_place()
            async with stream:
                yield stream
        except VaakError:
            _refund(charge, request, stream)
            raise
        finally:
            del self._speaking[stream]
            lease.release()
            self.metrics.observe(request, stream, key)
            request_log.spoke(request, stream, lease.queued_seconds)

    @contextmanager
    def charging(self, characters: int, request_log: RequestLog) -> Iterator[Charge]:
        """For a reply that is more than one `speaking`, and is sent only once it is whole."""
        charge = Charge(self.usage_of(request_log.key))
        charge.cover(characters)
        try:
            yield charge
        except VaakError:
            charge.refund()
            raise

    def router_for(self, connection: HTTPConnection) -> Router:
        """It knows the caller's own stored voices and the shared ones, and no others."""
        return self._synthesizer.router.seen_by(self._caller(request_log_of(connection).key))

    async def add_voice(self, enrollment: Enrollment, connection: HTTPConnection) -> Voice:
        caller = self._caller(request_log_of(connection).key)
        return await self._synthesizer.add_voice(enrollment, caller)

    def shows_use_to(self, connection: HTTPConnection) -> bool:
        """Whether the caller may see what tells of other keys' use."""
        key = request_log_of(connection).key
        return key.sees_all if key else not self.keys.is_required

    def _caller(self, key: Key | None) -> Caller:
        return Caller(key.digest, key.name, self.keys.has_one_key) if key else ANYONE

    def fail_streams(self, error: VaakError, only: RequestLog | None = None) -> None:
        """Each caller is told in its own protocol's way."""
        for stream, request in self._speaking.items():
            if only is None or only.id == request.id:
                stream.fail(error)

    def _limit(self, key: Key | None) -> Admission | None:
        if key is None:
            return None
        if key.digest not in self._key_limits:
            self._key_limits[key.digest] = Admission(
                partial(self._streams_of, key), 0, 0, "This key"
            )
        return self._key_limits[key.digest]

    def _streams_of(self, key: Key) -> int:
        return self._as_now(key).streams or sys.maxsize

    def usage_of(self, key: Key | None) -> Usage:
        if key is None:
            return Usage(tuple)
        if key.digest not in self._usages:
            self._usages[key.digest] = Usage(partial(self._quotas_of, key))
        return self._usages[key.digest]

    def _quotas_of(self, key: Key) -> tuple[Quota, ...]:
        return self._as_now(key).quotas

    def _as_now(self, key: Key) -> Key:
        """A socket may have been opened before its key's line was changed."""
        return self.keys.find(key.digest) or key

    def finish(self, route: str, request_log: RequestLog) -> None:
        self.metrics.requests.labels(route, request_log.outcome).inc()
        request_log.write(route)


def _refund(charge: Charge, request: Request, stream: AsyncSpeechStream) -> None:
    """A request that gave no audio costs nothing, and live text costs only what was spoken."""
    seconds = stream.stats.audio_seconds
    if not (seconds and request.has_listener):
        charge.refund()
    elif request.source.whole_text is None:
        heard = stream.words_heard(seconds)
        charge.refund(spoken=heard[-1].span[1] if heard else 0)


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


InjectedService = Annotated[Service, Depends(_service)]
