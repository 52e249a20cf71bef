"""What the server notes about each request, and the line that it logs."""

from __future__ import annotations

import logging
import time
import uuid
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from vaak.errors import VaakError
from vaak.scheduling import Claimant
from vaak.server.errors import HttpError, status_of
from vaak.server.keys import Key
from vaak.synthesis.request import Request
from vaak.synthesis.stream import AsyncSpeechStream

log = logging.getLogger("vaak.request")

_POLLED = ("/health", "/metrics", "/playground/model.json")


@dataclass
class RequestLog:
    """One request's log line. It holds a key's name, and no key, user text and no audio."""

    id: str = field(default_factory=lambda: f"req_{uuid.uuid4().hex}")
    started: float = field(default_factory=time.monotonic)
    outcome: str = "ok"
    key: Key | None = None
    socket_id: str | None = None
    facts: dict[str, object] = field(default_factory=dict)

    @property
    def claimant(self) -> Claimant:
        return Claimant(self.key.digest if self.key else "", self.socket_id or self.id)

    def failed(self, error: VaakError) -> None:
        status = status_of(error)
        busy = isinstance(error, HttpError) and error.retry_after
        self.outcome = "rejected" if busy else "invalid" if status < 500 else "failed"
        self.facts["error"] = error.code
        if self.outcome == "failed":
            self.facts["cause"] = str(error)

    def spoke(self, request: Request, stream: AsyncSpeechStream, queued_seconds: float) -> None:
        first = stream.stats.time_to_first_audio
        self.facts |= {
            "queued_ms": round(1000 * queued_seconds),
            "first_audio_ms": None if first is None else round(1000 * first),
            "audio_s": round(stream.stats.audio_seconds, 2),
            "warnings": len(stream.warnings),
        }

    def write(self, route: str) -> None:
        facts = {
            "id": self.id,
            "route": route,
            "outcome": self.outcome,
            **self.facts,
        }
        if self.key:
            facts["key"] = self.key.name
        facts["total_ms"] = round(1000 * (time.monotonic() - self.started))
        line = " ".join(f"{name}={value}" for name, value in facts.items())
        log.log(logging.DEBUG if route in _POLLED else logging.INFO, line, extra={"facts": facts})


def request_log_of(connection: HTTPConnection) -> RequestLog:
    request_log: RequestLog = connection.scope["vaak.request_log"]
    return request_log
