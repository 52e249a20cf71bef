"""What the server notes about each request, and the line and the span that it makes of that."""

from __future__ import annotations

import json
import logging
import re
import time
import uuid
from dataclasses import dataclass, field

from opentelemetry import trace
from opentelemetry.context import Context
from starlette.requests import HTTPConnection

from vaak.errors import VaakError
from vaak.scheduling import Claimant
from vaak.server.errors import HttpError, status_of
from vaak.server.keys import Key
from vaak.server.tracing import parent_in
from vaak.synthesis.request import Request
from vaak.synthesis.stream import AsyncSpeechStream

log = logging.getLogger("vaak.request")

_POLLED = ("/livez", "/readyz", "/health", "/metrics", "/playground/model.json")
# Printable ASCII, but for the space, the quotation mark and the backslash.
_CALLERS_ID = re.compile(r"[!#-\[\]-~]{1,128}")
_NEEDS_QUOTES = re.compile(r'[ ="\\]')
_USUAL_ATTRIBUTES = {
    "route": "http.route",
    "status": "http.response.status_code",
    "error": "error.type",
}

Fact = str | float | None


@dataclass
class RequestLog:
    """One request's log line and span. They hold a key's name, and no key, user text or audio.

    Attributes:
        id: The server's own, which no other request has. Only this one may tell requests apart.
        given_id: The caller's, or for a turn its socket's. Any number of requests may share it.
        parent: The span that its own span belongs under.
    """

    id: str = field(default_factory=lambda: f"req_{uuid.uuid4().hex}")
    given_id: str | None = None
    started: float = field(default_factory=time.monotonic)
    outcome: str = "ok"
    key: Key | None = None
    socket_id: str | None = None
    facts: dict[str, Fact] = field(default_factory=dict)
    parent: Context = field(default_factory=Context)
    _tracer: trace.Tracer = field(init=False, default_factory=trace.NoOpTracer)
    _span: trace.Span = field(init=False, default=trace.INVALID_SPAN)

    @classmethod
    def of(cls, connection: HTTPConnection) -> RequestLog:
        """An unfit id is replaced, and not refused: a proxy may have added it to a good request."""
        headers = connection.headers
        request_log = cls(parent=parent_in(headers.get("traceparent", "")))
        given = headers.get("x-request-id", "").strip()
        if _CALLERS_ID.fullmatch(given):
            request_log.given_id = given
        elif given:
            request_log.facts["given_id"] = "unfit"
        return request_log

    def for_turn(self) -> RequestLog:
        """Of a turn on this socket."""
        parent = trace.set_span_in_context(self._known_span, Context())
        turn = RequestLog(given_id=self.public_id, key=self.key, socket_id=self.id, parent=parent)
        turn._tracer = self._tracer
        return turn

    def begin(self, tracer: trace.Tracer | None = None) -> None:
        """Starts its clock and its span. The span is named once the route is known."""
        self._tracer = tracer or self._tracer
        kind = trace.SpanKind.INTERNAL if self.socket_id else trace.SpanKind.SERVER
        self._span = self._tracer.start_span("request", self.parent, kind)
        self.started = time.monotonic()

    @property
    def public_id(self) -> str:
        """The one that the caller is told."""
        return self.given_id or self.id

    @property
    def _known_span(self) -> trace.Span:
        """Where no spans are made, the caller's still names the trace."""
        is_made = self._span.get_span_context().is_valid
        return self._span if is_made else trace.get_current_span(self.parent)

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
        if request.delivery:
            voice = request.delivery.voice
            self.facts |= {"voice": voice.id, "model": voice.model}
        self.facts |= {
            "queued_ms": round(1000 * queued_seconds),
            "first_audio_ms": None if first is None else round(1000 * first),
            "audio_s": round(stream.stats.audio_seconds, 2),
            "warnings": len(stream.warnings),
        }

    def write(self, route: str) -> None:
        facts = self._all_facts(route)
        line = " ".join(f"{name}={_as_one_value(value)}" for name, value in facts.items())
        log.log(logging.DEBUG if route in _POLLED else logging.INFO, line, extra={"facts": facts})
        if route not in _POLLED:  # A span that never ends is never sent.
            self._end_span(route, facts)

    def _all_facts(self, route: str) -> dict[str, Fact]:
        facts: dict[str, Fact] = {"id": self.public_id, "route": route, "outcome": self.outcome}
        facts |= self.facts
        if self.key:
            facts["key"] = self.key.name
        facts["total_ms"] = round(1000 * (time.monotonic() - self.started))
        if self.given_id:
            facts["own_id"] = self.id
        if self.socket_id:
            facts["socket"] = self.socket_id
        if (context := self._known_span.get_span_context()).is_valid:
            facts["trace_id"] = trace.format_trace_id(context.trace_id)
        return facts

    def _end_span(self, route: str, facts: dict[str, Fact]) -> None:
        """A failure's cause is free text, so it stays on this machine."""
        span = self._span
        span.update_name(route)
        for name, value in facts.items():
            if value is not None and name not in ("cause", "trace_id"):
                span.set_attribute(_USUAL_ATTRIBUTES.get(name, f"vaak.{name}"), value)
        if self.outcome == "failed":
            span.set_status(trace.StatusCode.ERROR)
        span.end()


def _as_one_value(fact: Fact) -> str:
    """A caller chooses ids and the names of voices, which must not pass for fields or lines."""
    text = str(fact)
    if not text.isprintable():
        return json.dumps(text)
    return json.dumps(text, ensure_ascii=False) if _NEEDS_QUOTES.search(text) else text


def request_log_of(connection: HTTPConnection) -> RequestLog:
    request_log: RequestLog = connection.scope["vaak.request_log"]
    return request_log
