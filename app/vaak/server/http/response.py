"""A response whose work stops the moment that its client leaves."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from vaak.tasks import stop_and_wait

UNBUFFERED = {"cache-control": "no-store", "x-accel-buffering": "no"}
EVENT_STREAM = {"content-type": "text/event-stream", **UNBUFFERED}


class ResponseWriter:
    """Nothing is sent before the first `write`, so a failure until then gets a real status."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.headers: dict[str, str] = {}
        self.started = self.ended = False

    async def write(self, body: bytes, more: bool = True) -> None:
        if not self.started:
            self.started = True
            headers = [(name.encode(), value.encode()) for name, value in self.headers.items()]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        self.ended = not more
        await self._send({"type": "http.response.body", "body": body, "more_body": more})

    async def whole(self, body: bytes, headers: Mapping[str, str]) -> None:
        self.headers |= {**headers, "content-length": str(len(body))}
        await self.write(body, more=False)


class CancellableResponse(Response):
    """Two plain tasks. Starlette's own streaming response would also cancel the clean-up."""

    def __init__(self, work: Callable[[ResponseWriter], Coroutine[Any, Any, None]]) -> None:
        super().__init__()
        self._work = work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def disconnect() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        reply = ResponseWriter(send)
        work, left = asyncio.create_task(self._work(reply)), asyncio.create_task(disconnect())
        try:
            await asyncio.wait([work, left], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop_and_wait(work, left)
        if not work.cancelled():
            work.result()
        elif not reply.ended:
            raise ClientDisconnect
