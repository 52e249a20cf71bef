"""Who may call: keys where there are any, and otherwise only pages of our own origin."""

from __future__ import annotations

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from vaak.server.dialect import Dialect, dialect_of, path_of
from vaak.server.errors import HttpError
from vaak.server.keys import KeyRing, digest_of
from vaak.settings import Settings

_ALWAYS_OPEN = ("/health", "/", "/openapi.json")
_LISTS = ("/v1/models", "/v1/audio/models", "/v1/voices", "/v1/audio/voices")


def wrong_key(header: str = Dialect.key_header) -> HttpError:
    message = f"The API key is missing or wrong. Send it as `{header}`."
    return HttpError(401, message, "invalid_api_key")


class AuthMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings, keys: KeyRing) -> None:
        self._app, self._settings = app, settings
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            trusted = scope["vaak.trusted"] = self._trusts(scope)
            if not trusted and not self._is_open(scope):
                raise self._refusal(scope)
        await self._app(scope, receive, send)

    def _trusts(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        if not self._keys.is_required:
            return "origin" not in headers or self._allows(headers["origin"], headers.get("host"))
        key = dialect_of(scope).key_of(HTTPConnection(scope))
        found = self._keys.find(digest_of(key.strip().encode("latin-1", "replace")))
        scope["vaak.request_log"].key = found
        return found is not None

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
