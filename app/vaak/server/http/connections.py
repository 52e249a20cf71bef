"""uvicorn's connections, with an end for a client that stops reading or never asks."""

from __future__ import annotations

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from vaak.server.errors import HttpError
from vaak.server.http.budget import SMALL, BodyBudget

_TOO_LARGE, _TRY_AGAIN_LATER = 1009, 1013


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
        self._timer = None

    @property
    def is_running(self) -> bool:
        return self._timer is not None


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

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            # Any byte stops uvicorn's own wait between requests, even one that begins none.
            is_between = self.cycle is not None and self.cycle.response_complete
            if is_between and not self._to_ask.is_running and self.transport.get_protocol() is self:
                self._to_ask.start(self.transport)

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


def budgeted_websocket(seconds: float, budget: BodyBudget) -> type[asyncio.Protocol]:
    """A message that is still arriving counts against the same budget as a body."""

    class BudgetedWebSocket(impatient(WebSocketsSansIOProtocol, seconds)):  # type: ignore[misc]
        _unfinished = 0

        def data_received(self, data: bytes) -> None:
            self._unfinished += len(data)
            if self._unfinished > SMALL and not getattr(self, "scope", {}).get("vaak.trusted"):
                self._refuse(_TOO_LARGE, "Send the API key in a smaller message first.")
                return
            try:
                budget.hold(self, self._unfinished)
            except HttpError as error:
                self._refuse(_TRY_AGAIN_LATER, str(error))
            else:
                super().data_received(data)

        def _refuse(self, code: int, reason: str) -> None:
            self.conn.fail(code, reason)
            self.transport.writelines(self.conn.data_to_send())
            self.transport.close()

        def send_receive_event_to_app(self) -> None:
            self._unfinished = 0
            budget.release(self)
            super().send_receive_event_to_app()

        def connection_lost(self, error: Exception | None) -> None:
            budget.release(self)
            super().connection_lost(error)

    return BudgetedWebSocket
