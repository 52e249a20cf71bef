"""What answers on the port while the first model loads."""

from __future__ import annotations

import asyncio
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from vaak.server.dialect import Dialect, path_of
from vaak.server.errors import HttpError
from vaak.server.request_log import RequestLog

_PROBES = ("/livez", "/readyz", "/health")
_RETRY_SECONDS = 5
_PATIENCE_SECONDS = 1


@dataclass
class StartingApp:
    """It is alive, and refuses all else. It shares nothing with the app that takes its place."""

    dialects: Sequence[Dialect]
    version: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        request_log, path = RequestLog.of(connection), path_of(connection)
        is_probe = path in _PROBES and scope.get("method") in ("GET", "HEAD")
        response = self._probe(path) if is_probe else self._refusal(connection, request_log)
        response.headers["x-request-id"] = request_log.public_id
        if scope["type"] == "http":
            response.headers["connection"] = "close"  # The next request may be for the real app.
            await _discard_body(receive)
        await response(scope, receive, send)
        request_log.facts["status"] = response.status_code
        request_log.write(path if is_probe else "other")

    def _probe(self, path: str) -> Response:
        if path == "/livez":
            return JSONResponse({"status": "alive"})
        report = {"status": "starting", **({"version": self.version} if path == "/health" else {})}
        return JSONResponse(report, 503, {"retry-after": str(_RETRY_SECONDS)})

    def _refusal(self, connection: HTTPConnection, request_log: RequestLog) -> Response:
        message = "The server is starting, and its model has not loaded yet. Try again shortly."
        error = HttpError(503, message, "starting", retry_after=_RETRY_SECONDS)
        request_log.failed(error)
        return next(each for each in self.dialects if each.claims(connection)).error_response(error)


async def _discard_body(receive: Receive) -> None:
    """Closing with a body unread resets the connection, and the client may lose the reply."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while (await receive()).get("more_body"):
                pass


class _StartingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.is_relieved = threading.Event()

    async def main_loop(self) -> None:
        await asyncio.to_thread(self.is_relieved.wait)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """It answers those it has accepted. Later ones wait in the kernel for the real server."""
        for listener in sockets or ():
            asyncio.get_running_loop().remove_reader(listener)
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await asyncio.sleep(0.01)  # One that was just accepted is not listed yet.
                while self.server_state.connections:
                    await asyncio.sleep(0.01)
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()


@contextmanager
def answering_meanwhile(config: uvicorn.Config, listener: socket.socket) -> Iterator[None]:
    """In a thread, because importing torch and vLLM holds the event loop for many seconds."""
    server = _StartingServer(config)

    def run() -> None:
        with (
            listener.dup() as own,
            asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner,
        ):
            runner.run(server.serve([own]))

    config.load()
    thread = threading.Thread(target=run, name="vaak-starting", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.is_relieved.set()
        thread.join()
