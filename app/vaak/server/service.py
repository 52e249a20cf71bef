"""What all routes share, so that every protocol has the same admission, metrics and log."""

from __future__ import annotations

import logging
import time
import uuid
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from vaak.errors import VaakError
from vaak.options import Options
from vaak.server.admission import Admission
from vaak.server.errors import HttpError, status_of
from vaak.server.metrics import Metrics
from vaak.server.slots import Lease, StreamSlots
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.synthesis.synthesizer import Synthesizer

log = logging.getLogger("vaak.request")

_POLLED = ("/health", "/metrics")


@dataclass
class RequestLog:
    """One request's log line. It holds no key, no user text and no audio."""

    id: str = field(default_factory=lambda: f"req_{uuid.uuid4().hex}")
    started: float = field(default_factory=time.monotonic)
    outcome: str = "ok"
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
        self.streams = StreamSlots(synthesizer.registry, settings)
        # Whisper has one worker, and its jobs are long. Previews share the event loop.
        self.transcriptions = Admission(lambda: 2, 8, 300)
        self.previews = Admission(lambda: 1, 16, settings.vaak_queue_seconds)
        self.metrics = Metrics(self.streams, synthesizer.registry.batch_sizes)
        self._speaking = 0
        synthesizer.warm_languages()

    @property
    def is_idle(self) -> bool:
        return not (self._speaking or self.transcriptions.live or self.transcriptions.queued)

    @asynccontextmanager
    async def speaking(
        self,
        text: str | AsyncIterable[str],
        options: Options,
        request_log: RequestLog,
        buffered: bool = False,
    ) -> AsyncIterator[AsyncSpeechStream]:
        """The stream waits for its model's slot when it is first read."""
        lease = Lease(self.streams)
        stream = self.synthesizer.stream(text, options, buffered=buffered, slots=lease)
        if self.is_draining:
            raise HttpError(503, "The server is shutting down.", "shutting_down", retry_after=1)
        self._speaking += 1
        try:
            async with stream:
                yield stream
        finally:
            self._speaking -= 1
            lease.release()
            self.metrics.observe(stream)
            first = stream.stats.time_to_first_audio
            request_log.facts |= {
                "queued_ms": round(1000 * lease.queued_seconds),
                "first_audio_ms": None if first is None else round(1000 * first),
                "audio_s": round(stream.stats.audio_seconds, 2),
                "warnings": len(stream.warnings),
            }

    def finish(self, route: str, request_log: RequestLog) -> None:
        self.metrics.requests.labels(route, request_log.outcome).inc()
        facts = {
            "id": request_log.id,
            "route": route,
            "outcome": request_log.outcome,
            **request_log.facts,
        }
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
