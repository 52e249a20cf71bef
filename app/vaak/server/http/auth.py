"""Who may call: keys where there are any, and otherwise only pages of our own origin."""

from __future__ import annotations

import ipaddress
from functools import partial
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from vaak.server.dialect import Dialect, dialect_of, path_of
from vaak.server.errors import HttpError
from vaak.server.keys import digest_of
from vaak.server.revocation import until_revoked
from vaak.server.service import Service

_ALWAYS_OPEN = ("/livez", "/readyz", "/health", "/", "/openapi.json")
_LISTS = ("/v1/models", "/v1/audio/models", "/v1/voices", "/v1/audio/voices")
# A request waits this long for a key that has just left the file, which may be being saved.
_PATIENCE_SECONDS = 0.5


def wrong_key(header: str = Dialect.key_header) -> HttpError:
    message = f"The API key is missing or wrong. Send it as `{header}`."
    return HttpError(401, message, "invalid_api_key")


class AuthMiddleware:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._settings, self._keys = service.settings, service.keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            trusted = scope["vaak.trusted"] = await self._trusts(scope)
            if not (trusted or self._is_open(scope) or self._may_send_key_later(scope)):
                raise self._refusal(scope)
        if scope["type"] != "http":  # A socket's session watches its key, as it has more to say.
            await self._app(scope, receive, send)
            return
        request_log = scope["vaak.request_log"]
        warn = partial(self._service.fail_streams, only=request_log)
        async with until_revoked(self._keys, request_log.key, warn):
            await self._app(scope, receive, send)

    async def _trusts(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        if not self._keys.is_required:
            return "origin" not in headers or self._allows(headers["origin"], headers.get("host"))
        key = dialect_of(scope).key_of(HTTPConnection(scope))
        digest = digest_of(key.strip().encode("latin-1", "replace"))
        found = scope["vaak.request_log"].key = await self._keys.wait_for(digest, _PATIENCE_SECONDS)
        return found is not None

    def _may_send_key_later(self, scope: Scope) -> bool:
        dialect = dialect_of(scope)
        is_possible = scope["type"] == "websocket" and dialect.takes_key_in_message
        return is_possible and self._keys.is_required and not dialect.key_of(HTTPConnection(scope))

    def _allows(self, origin: str, host: str | None) -> bool:
        if {origin, "*"} & set(self._settings.vaak_cors_origins):
            return True
        # Any site can point its own name at this machine, so a matching name proves nothing.
        try:
            page = urlsplit(origin)
            if page.hostname != "localhost":
                ipaddress.ip_address(page.hostname or "")
        except ValueError:
            return False
        return page.netloc == host

    def _is_open(self, scope: Scope) -> bool:
        path = path_of(HTTPConnection(scope))
        if scope.get("method") not in ("GET", "HEAD"):
            return False
        listed = path in _LISTS or path.startswith("/v1/models/")
        opens_lists = listed and self._settings.vaak_open_lists
        return path in _ALWAYS_OPEN or path.startswith("/playground/") or opens_lists

    def _refusal(self, scope: Scope) -> HttpError:
        if self._keys.is_required:
            return wrong_key(dialect_of(scope).key_header)
        message = "Pages from this origin may not call. Add it to VAAK_CORS_ORIGINS, or set a key."
        return HttpError(403, message, "origin_not_allowed")
