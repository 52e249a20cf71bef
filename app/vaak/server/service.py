"""What all routes share, so that every protocol has the same admission, metrics and log."""

from __future__ import annotations

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from vaak.audio.encode import Encoder
from vaak.core import Samples
from vaak.errors import VaakError
from vaak.options import Options
from vaak.pipeline.stream import AsyncStream
from vaak.server.admission import Admission
from vaak.server.errors import Refused, status_of
from vaak.server.metrics import Metrics
from vaak.studio import Studio

log = logging.getLogger("vaak.request")

_POLLED = ("/health", "/metrics")


@dataclass
class Record:
    """One request's log line. It holds no key, no user text and no audio."""

    id: str = field(default_factory=lambda: f"req_{uuid.uuid4().hex}")
    started: float = field(default_factory=time.monotonic)
    outcome: str = "ok"
    facts: dict[str, object] = field(default_factory=dict)

    def failed(self, error: VaakError) -> None:
        status = status_of(error)
        busy = isinstance(error, Refused) and error.retry_after
        self.outcome = "rejected" if busy else "invalid" if status < 500 else "failed"
        self.facts["error"] = error.code
        if self.outcome == "failed":
            self.facts["cause"] = str(error)


class Service:
    def __init__(self, studio: Studio) -> None:
        self.studio, self.settings = studio, studio.settings
        settings, self.started_at = studio.settings, int(time.time())
        slots = settings.vaak_max_streams or studio.engine.info.capacity
        queue = max(16, slots) if settings.vaak_max_queue is None else settings.vaak_max_queue
        self.streams = Admission(slots, queue, settings.vaak_queue_seconds)
        # Whisper has one worker, and its jobs are long. Previews share the event loop's GIL.
        self.hearings = Admission(2, 8, 300)
        self.previews = Admission(1, 16, settings.vaak_queue_seconds)
        self.metrics = Metrics(self.streams, studio.engine.batch_sizes)
        studio.warm_languages()

    @asynccontextmanager
    async def speaking(
        self, text: str | AsyncIterable[str], options: Options, record: Record, whole: bool = False
    ) -> AsyncIterator[AsyncStream]:
        stream, arrived = self.studio.stream(text, options, whole), time.monotonic()
        if failure := self.studio.engine.failure():
            raise Refused(503, f"The engine is down: {failure}.", "engine_down", retry_after=10)
        async with self.streams.slot():
            queued = time.monotonic() - arrived
            try:
                async with stream:
                    yield stream
            finally:
                self.metrics.observe(stream, queued)
                first = stream.stats.time_to_first_audio
                record.facts |= {
                    "queued_ms": round(1000 * queued),
                    "first_audio_ms": first and round(1000 * (queued + first)),
                    "audio_s": round(stream.stats.audio_seconds, 2),
                    "warnings": len(stream.warnings),
                }

    def finish(self, route: str, record: Record) -> None:
        self.metrics.requests.labels(route, record.outcome).inc()
        facts = {"id": record.id, "route": route, "outcome": record.outcome, **record.facts}
        facts["total_ms"] = round(1000 * (time.monotonic() - record.started))
        line = " ".join(f"{name}={value}" for name, value in facts.items())
        log.log(logging.DEBUG if route in _POLLED else logging.INFO, line, extra={"facts": facts})


async def encode(encoder: Encoder, samples: Samples | None) -> bytes:
    """None ends the audio. Only compression is slow enough to be worth another thread."""

    def run() -> bytes:
        return encoder.flush() if samples is None else encoder.push(samples)

    return await asyncio.to_thread(run) if encoder.format.bit_rate else run()


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


def record_of(connection: HTTPConnection) -> Record:
    record: Record = connection.scope["vaak.record"]
    return record


Served = Annotated[Service, Depends(_service)]
