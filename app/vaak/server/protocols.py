"""uvicorn's connections, with an end for a client that stops reading or never asks."""

from __future__ import annotations

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class _Deadline:
    """Closing would wait for ever to flush, so the connection is aborted. The app sees it leave."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._timer: asyncio.TimerHandle | None = None

    def start(self, transport: asyncio.Transport) -> None:
        self.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._seconds, transport.abort)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()


def impatient(protocol: type[Any], seconds: float) -> type[asyncio.Protocol]:
    class Impatient(protocol):  # type: ignore[misc]
        def connection_made(self, transport: asyncio.Transport) -> None:
            self._to_read = _Deadline(seconds)
            super().connection_made(transport)

        def pause_writing(self) -> None:
            super().pause_writing()
            self._to_read.start(self.transport)

        def resume_writing(self) -> None:
            super().resume_writing()
            self._to_read.cancel()

        def connection_lost(self, error: Exception | None) -> None:
            self._to_read.cancel()
            super().connection_lost(error)

    return Impatient


def impatient_http(seconds: float) -> type[asyncio.Protocol]:
    """uvicorn times only the wait between requests, and not for the first or for its headers."""

    class ImpatientHttp(impatient(HttpToolsProtocol, seconds)):  # type: ignore[misc]
        def connection_made(self, transport: asyncio.Transport) -> None:
            super().connection_made(transport)
            self._to_ask = _Deadline(seconds)
            self._to_ask.start(transport)

        def on_message_begin(self) -> None:
            super().on_message_begin()
            self._to_ask.start(self.transport)

        def on_headers_complete(self) -> None:
            self._to_ask.cancel()
            super().on_headers_complete()

        def connection_lost(self, error: Exception | None) -> None:
            self._to_ask.cancel()
            super().connection_lost(error)

    return ImpatientHttp
