"""What differs between the APIs that Vaak speaks, outside their routes: keys and errors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Scope

from vaak.errors import VaakError


@dataclass(frozen=True)
class Dialect:
    """`claims` says whether a request is in it. `key_of` gives "" if no key was sent.

    `key_header` shows a caller how to send one. If it `takes_key_in_message`, a socket may open
    without a key, and its `Session` then waits for one.
    """

    routers: tuple[APIRouter, ...]
    claims: Callable[[HTTPConnection], bool]
    key_of: Callable[[HTTPConnection], str]
    error_response: Callable[[VaakError], Response]
    key_header: str = "Authorization: Bearer KEY"
    takes_key_in_message: bool = False


def dialect_of(scope: Scope) -> Dialect:
    dialect: Dialect = scope["vaak.dialect"]
    return dialect


def path_of(connection: HTTPConnection) -> str:
    """Without the prefix of any proxy."""
    path: str = connection.scope["path"]
    return path.removeprefix(connection.scope.get("root_path", "")) or "/"


def bearer_key(connection: HTTPConnection) -> str:
    scheme, _, key = connection.headers.get("authorization", "").partition(" ")
    return key if scheme.lower() == "bearer" else ""


def subprotocol_key(connection: HTTPConnection, prefix: str) -> str:
    """A browser cannot put a header on a WebSocket, so clients offer the key as a subprotocol."""
    offered: list[str] = connection.scope.get("subprotocols", [])
    return next((each.removeprefix(prefix) for each in offered if each.startswith(prefix)), "")


def key_in(header: str) -> Callable[[HTTPConnection], str]:
    """A vendor's own header, or else the usual one."""
    return lambda connection: connection.headers.get(header) or bearer_key(connection)
