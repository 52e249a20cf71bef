"""What all routes share, so that every protocol has the same admission, metrics and log."""

from __future__ import annotations

import logging
import sys
import time
import uuid
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from vaak.errors import VaakError
from vaak.models.router import Router
from vaak.options import Options
from vaak.server.admission import Admission
from vaak.server.errors import HttpError, shutting_down, status_of
from vaak.server.http.auth import wrong_key
from vaak.server.http.budget import BodyBudget
from vaak.server.keys import Key, KeyRing
from vaak.server.metrics import Metrics
from vaak.server.slots import Lease, StreamSlots
from vaak.synthesis.source import Flush
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.synthesis.synthesizer import Synthesizer
from vaak.voices.owners import ANYONE, Caller

log = logging.getLogger("vaak.request")

_POLLED = ("/health", "/metrics", "/playground/model.json")


@dataclass
class RequestLog:
    """One request's log line. It holds a key's name, and no key, user text and no audio."""

    id: str = field(default_factory=lambda: f"req_{uuid.uuid4().hex}")
    started: float = field(default_factory=time.monotonic)
    outcome: str = "ok"
    key: Key | None = None
    facts: dict[str, object] = field(default_factory=dict)

    def failed(self, error: VaakError) -> None:
        status = status_of(error)
        busy = isinstance(error, HttpError) and error.retry_after
        self.outcome = "rejected" if busy else "invalid" if status < 500 else "failed"
        self.facts["error"] = error.code
        if self.outcome == "failed":
            self.facts["cause"] = str(error)


class Service:
    def __init__(self, synthesizer: Synthesizer) -> None:
        self.synthesizer = synthesizer
        self.settings = settings = synthesizer.settings
        self.started_at = int(time.time())
        self.is_draining = False
        self.keys = KeyRing(settings)
        self.bodies = BodyBudget()
        self.streams = StreamSlots(synthesizer.registry, settings)
        # Whisper has one worker, and its jobs are long. Previews share the event loop.
        self.transcriptions = Admission(lambda: 2, 8, 300)
        self.previews = Admission(lambda: 1, 16, settings.vaak_queue_seconds)
        self.metrics = Metrics(self.streams, synthesizer.registry.batch_sizes, synthesizer.cache)
        self._speaking: set[AsyncSpeechStream] = set()
        self._key_limits: dict[str, Admission] = {}
        synthesizer.warm_languages()

    @property
    def is_idle(self) -> bool:
        return not (self._speaking or self.transcriptions.live or self.transcriptions.queued)

    @asynccontextmanager
    async def speaking(
        self,
        text: str | AsyncIterable[str | Flush],
        options: Options,
        request_log: RequestLog,
        buffered: bool = False,
    ) -> AsyncIterator[AsyncSpeechStream]:
        """The stream waits for its model's slot when it is first read."""
        lease, key = Lease(self.streams, has_listener=not buffered), request_log.key
        stream = self.synthesizer.stream(
            text, options, buffered=buffered, slots=lease, router=self._router_of(key)
        )
        if self.is_draining:
            raise shutting_down()
        self._speaking.add(stream)
        try:
            async with self._within_limit_of(key), stream:
                yield stream
        finally:
            self._speaking.remove(stream)
            lease.release()
            self.metrics.observe(stream, key)
            first = stream.stats.time_to_first_audio
            request_log.facts |= {
                "queued_ms": round(1000 * lease.queued_seconds),
                "first_audio_ms": None if first is None else round(1000 * first),
                "audio_s": round(stream.stats.audio_seconds, 2),
                "warnings": len(stream.warnings),
            }

    def router_for(self, connection: HTTPConnection) -> Router:
        """It knows the caller's own stored voices and the shared ones, and no others."""
        return self._router_of(request_log_of(connection).key)

    def _router_of(self, key: Key | None) -> Router:
        caller = Caller(key.digest, key.name, self.keys.has_one_key) if key else ANYONE
        return self.synthesizer.router.seen_by(caller)

    def fail_streams(self, error: VaakError) -> None:
        """Each caller is told in its own protocol's way."""
        for stream in self._speaking:
            stream.fail(error)

    def _within_limit_of(self, key: Key | None) -> AbstractAsyncContextManager[None]:
        if key is None:
            return nullcontext()
        # A socket may have been opened before its key was revoked, or given another limit.
        current = self.keys.find(key.digest)
        if current is None:
            raise wrong_key()
        if key.digest not in self._key_limits:
            limit = partial(self._limit_of, key.digest)
            self._key_limits[key.digest] = Admission(limit, 0, 0, "This key")
        return self._key_limits[key.digest].slot()

    def _limit_of(self, digest: str) -> int:
        key = self.keys.find(digest)
        return key.streams if key and key.streams else sys.maxsize

    def finish(self, route: str, request_log: RequestLog) -> None:
        self.metrics.requests.labels(route, request_log.outcome).inc()
        facts = {
            "id": request_log.id,
            "route": route,
            "outcome": request_log.outcome,
            **request_log.facts,
        }
        if request_log.key:
            facts["key"] = request_log.key.name
        facts["total_ms"] = round(1000 * (time.monotonic() - request_log.started))
        line = " ".join(f"{name}={value}" for name, value in facts.items())
        log.log(logging.DEBUG if route in _POLLED else logging.INFO, line, extra={"facts": facts})


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


def request_log_of(connection: HTTPConnection) -> RequestLog:
    request_log: RequestLog = connection.scope["vaak.request_log"]
    return request_log


InjectedService = Annotated[Service, Depends(_service)]
