"""Plain ASGI middleware: Starlette's base class would hide disconnects from the routes."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from opentelemetry.trace import Tracer
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vaak.server.dialect import Dialect, dialect_of
from vaak.server.errors import HttpError, as_public_error, shutting_down
from vaak.server.http.budget import MIB, BodyBudget
from vaak.server.request_log import RequestLog
from vaak.server.service import Service

# Room for a 10 MiB reference in base64 beside the text, or for an upload with its form.
BODY_LIMIT, UPLOAD_LIMIT = 16 * MIB, 26 * MIB
_UPLOADS = ("/transcriptions", "/translations")
_STARTS = ("http.response.start", "websocket.http.response.start", "websocket.accept")
_SECONDS_TO_READ_AN_ERROR = 1


@dataclass
class RequestLogMiddleware:
    """Gives every request its dialect, its id, its log line, its span and its count."""

    app: ASGIApp
    service: Service
    dialects: Sequence[Dialect]
    tracer: Tracer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        request_log = scope["vaak.request_log"] = RequestLog.of(connection)
        request_log.begin(self.tracer)
        scope["vaak.dialect"] = next(each for each in self.dialects if each.claims(connection))

        async def sending(message: Message) -> None:
            if message["type"] in _STARTS:
                message.setdefault("headers", [])
                MutableHeaders(scope=message)["x-request-id"] = request_log.public_id
                request_log.facts["status"] = message.get("status", 101)
            await send(message)

        try:
            await self.app(scope, receive, sending)
        except asyncio.CancelledError:
            request_log.outcome = "cancelled"
            raise
        finally:
            self.service.finish(_route_of(scope), request_log)


def _route_of(scope: Scope) -> str:
    """The route's pattern, never the path as sent, which is the user's text."""
    # A request that was refused for its key or its size has not been routed.
    matching = (each for each in scope["app"].routes if each.matches(scope)[0] is Match.FULL)
    return getattr(scope.get("route") or next(matching, None), "path", "other")


@dataclass
class ErrorMiddleware:
    """Before the first byte a failure is a reply. After it, it is a broken connection."""

    app: ASGIApp
    service: Service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request_log: RequestLog = scope["vaak.request_log"]
        error_response = dialect_of(scope).error_response
        sends_events = False

        async def sending(message: Message) -> None:
            nonlocal sends_events
            if message["type"] == "http.response.start":
                sends_events = (b"content-type", b"text/event-stream") in message.get("headers", ())
            await send(message)

        try:
            await self.app(scope, receive, sending)
        except ClientDisconnect:
            request_log.outcome = "cancelled"
        except asyncio.CancelledError:
            if self.service.is_draining and "status" not in request_log.facts:
                await error_response(shutting_down())(scope, receive, send)
            raise
        except Exception as cause:  # noqa: BLE001 - this is where every failure is answered.
            error = as_public_error(cause)
            request_log.failed(error)
            if "status" in request_log.facts:
                if sends_events:
                    await _let_the_error_be_read(receive)
                raise BrokenStream from None
            await error_response(error)(scope, receive, send)


async def _let_the_error_be_read(receive: Receive) -> None:
    """When a connection breaks, a browser throws away the events that its page has yet to read."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_TO_READ_AN_ERROR):
            while (await receive())["type"] != "http.disconnect":
                pass


class BrokenStream(Exception):
    """Already logged. Raised so that whatever serves the app cannot end the body cleanly."""


@dataclass
class BodyLimitMiddleware:
    """Refuses a body as soon as it is known to be too large, or when it stops arriving."""

    app: ASGIApp
    patience: float
    budget: BodyBudget

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit = UPLOAD_LIMIT if scope["path"].endswith(_UPLOADS) else BODY_LIMIT
        too_large = HttpError(413, f"The body is over {limit // MIB} MiB.", "request_too_large")
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            raise too_large
        received, more, owner = 0, True, object()

        async def receiving() -> Message:
            nonlocal received, more
            try:
                async with asyncio.timeout(self.patience if more else None):
                    message = await receive()
            except TimeoutError:
                raise HttpError(408, "The body stopped arriving.", "request_timeout") from None
            received += len(message.get("body", b""))
            more = message.get("more_body", False)
            if received > limit:
                raise too_large
            if message.get("body"):
                self.budget.hold(owner, received)
            return message

        async def sending(message: Message) -> None:
            self.budget.release(owner)
            await send(message)

        try:
            await self.app(scope, receiving, sending)
        finally:
            self.budget.release(owner)
