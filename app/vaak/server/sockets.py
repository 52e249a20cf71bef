"""What both WebSocket protocols share: limits, ordered events, and errors that keep the socket."""

from __future__ import annotations

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from vaak.errors import BadInput, VaakError
from vaak.server.errors import as_public_error
from vaak.server.requests import off_loop_if_large, parse_json
from vaak.server.service import RequestLog, Service
from vaak.tasks import stop_and_wait

MAX_MESSAGE_BYTES = 16 << 20
MAX_OPEN = 64
_GOING_AWAY = 1001

Json = dict[str, Any]


class Session(ABC):
    """Handles events in order. Speech runs in jobs beside them, so that it can be cancelled."""

    def __init__(self, socket: WebSocket, service: Service) -> None:
        self.socket, self.service = socket, service
        self.jobs: set[asyncio.Task[None]] = set()
        self.closing = False

    async def opened(self) -> None:  # noqa: B027 - a protocol need not greet.
        pass

    @abstractmethod
    async def handle(self, event: Json) -> None: ...

    @abstractmethod
    async def report(self, error: VaakError, event: Json) -> None: ...

    def is_speaking(self) -> bool:
        return bool(self.jobs)

    async def run(self) -> None:
        offered = self.socket.scope.get("subprotocols", ())
        await self.socket.accept("realtime" if "realtime" in offered else None)
        try:
            await self.opened()
            while not self.closing and (message := await self._receive()) is not None:
                event: Json = {}
                try:
                    if (text := message.get("text")) is None:
                        raise BadInput("Send JSON in text messages.", code="invalid_json")
                    event = await off_loop_if_large(
                        len(text), partial(parse_json, text, "The message")
                    )
                    await self.handle(event)
                    await asyncio.sleep(0)  # A flood of messages must not hold the loop.
                except Exception as error:  # noqa: BLE001 - reported to the client, and logged.
                    await self.report(as_public_error(error), event)
            if self.closing:
                await self._finish_speaking()
        finally:
            await self.cancel(*self.jobs)
        with suppress(RuntimeError, WebSocketDisconnect):  # The client has closed it already.
            await self.socket.close(1000 if self.closing else _GOING_AWAY)

    async def send(self, message: Json | bytes) -> None:
        """To a client that has left, nothing: `run` is about to hear of it and stop the jobs."""
        with suppress(RuntimeError, WebSocketDisconnect):
            if isinstance(message, bytes):
                await self.socket.send_bytes(message)
            else:
                await self.socket.send_text(json.dumps(message))

    def check_room(self, also_open: int = 0) -> None:
        if max(len(self.jobs), also_open) >= MAX_OPEN:
            message = f"This socket has {MAX_OPEN} responses open, which is the limit."
            raise BadInput(message, code="too_many_responses")

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        job = asyncio.create_task(work)
        self.jobs.add(job)
        job.add_done_callback(self.jobs.discard)
        return job

    async def cancel(self, *jobs: asyncio.Task[None]) -> None:
        """Once this returns, those jobs send nothing more."""
        await stop_and_wait(*jobs)

    @contextmanager
    def logged(self) -> Iterator[RequestLog]:
        """Each piece of speech is logged and counted as a request of its own."""
        request_log = RequestLog(key=self.socket.scope["vaak.request_log"].key)
        try:
            yield request_log
        except asyncio.CancelledError:
            request_log.outcome = "cancelled"
            raise
        except Exception as cause:  # noqa: BLE001 - raised again, fit for the client.
            error = as_public_error(cause)
            request_log.failed(error)
            raise error from None
        finally:
            self.service.finish(f"{self.socket.scope['route'].path}#speech", request_log)

    async def _finish_speaking(self) -> None:
        """Unless the client hangs up first."""

        async def hang_up() -> None:
            while (await self.socket.receive())["type"] != "websocket.disconnect":
                pass

        left = asyncio.create_task(hang_up())
        try:
            while self.jobs and not left.done():
                await asyncio.wait([left, *self.jobs], return_when=asyncio.FIRST_COMPLETED)
        finally:
            left.cancel()

    async def _receive(self) -> Json | None:
        """None once the client has left, or has been idle for too long."""
        seconds = self.service.settings.vaak_idle_seconds
        while True:
            was_speaking = self.is_speaking()
            try:
                async with asyncio.timeout(seconds):
                    message = await self.socket.receive()
            except TimeoutError:
                if was_speaking or self.is_speaking():
                    continue
                idle = BadInput(f"Idle for {seconds:g} seconds.", code="idle_timeout")
                await self.report(idle, {})
                return None
            return None if message["type"] == "websocket.disconnect" else dict(message)
