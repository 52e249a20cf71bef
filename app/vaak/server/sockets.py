"""What every WebSocket dialect shares: limits, ordered events, and errors that keep the socket."""

from __future__ import annotations

import asyncio
import json
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from vaak.errors import BadInput, VaakError
from vaak.server.errors import HttpError, as_public_error, status_of
from vaak.server.keys import digest_of
from vaak.server.request_log import request_log_of
from vaak.server.requests import off_loop_if_large, parse_json
from vaak.server.revocation import revoked, until_revoked
from vaak.server.service import Service
from vaak.server.turns import MAX_OPEN, Piece, Turn, Turns, text_lost
from vaak.tasks import stop_and_wait

MAX_MESSAGE_BYTES = 16 << 20
LONGEST_CONTEXT_ID = 200
_KEY_SECONDS = 5
# How often a silent socket is looked at, within its idle time.
_IDLE_CHECKS = 20
_NORMAL, _GOING_AWAY, _POLICY_VIOLATION, _SERVER_ERROR = 1000, 1001, 1008, 1011

Json = dict[str, Any]


def context_of(event: Json) -> str | None:
    context = event.get("context_id")
    if context is None:
        return None
    if type(context) not in (str, int, float) or len(str(context)) > LONGEST_CONTEXT_ID:
        message = f"context_id: it must be a string of at most {LONGEST_CONTEXT_ID} characters."
        raise BadInput(message, param="context_id")
    return str(context)


async def _parsed(text: str) -> Json:
    return await off_loop_if_large(len(text), partial(parse_json, text, "The message"))


def close_code(error: VaakError) -> int:
    return _POLICY_VIOLATION if status_of(error) < 500 else _SERVER_ERROR


class Session(ABC):
    """Handles events in order. Turns are spoken beside them, so that they can be cancelled."""

    def __init__(self, socket: WebSocket, service: Service, most_running: int = MAX_OPEN) -> None:
        self.socket, self.service = socket, service
        self._log = request_log_of(socket)
        self.turns = Turns(service, socket.scope["route"].path, self._log, most_running)
        self.request_id = self._log.public_id
        self.closing = False

    def agrees_to(self, subprotocol: str) -> bool:
        return subprotocol == "realtime"

    def key_in(self, event: Json) -> str:
        """For a dialect that takes the key in a socket's first message."""
        return ""

    async def opened(self) -> None:  # noqa: B027 - a protocol need not greet.
        pass

    @abstractmethod
    async def handle(self, event: Json) -> None: ...

    @abstractmethod
    async def report(self, error: VaakError, event: Json) -> None: ...

    def piece_of(self, event: Json) -> Piece | None:
        """None if the event is no part of an utterance. It has not been checked yet."""
        return None

    def unfinished_contexts(self) -> list[str | None]:
        """Those that have been given some of an utterance, and not its end."""
        return self.turns.contexts_being_written

    async def drop(self, piece: Piece, event: Json) -> None:
        """In the place of `handle`, for the rest of an utterance that has failed."""
        if self.turns.drop(piece):
            await self.report(text_lost(), event)

    async def run(self) -> None:
        offered = self.socket.scope.get("subprotocols", ())
        await self.socket.accept(next(filter(self.agrees_to, offered), None))
        try:
            first = None if self.socket.scope["vaak.trusted"] else await self._message_with_key()
            async with until_revoked(self.service.keys, self._log.key):
                await self._converse(first)
        except VaakError as error:
            self._log.failed(error)
            await self._tell(await self.turns.aclose(), error, {})
            code = close_code(error)
        else:
            code = _NORMAL if self.closing else _GOING_AWAY
        finally:
            await self.turns.aclose()
        await self.close(code)

    async def close(self, code: int) -> None:
        with suppress(RuntimeError, WebSocketDisconnect):  # It is closed already.
            await self.socket.close(code)

    async def send(self, message: Json | bytes) -> None:
        """To a client that has left, nothing: `run` is about to hear of it and stop the turns."""
        with suppress(RuntimeError, WebSocketDisconnect):
            if isinstance(message, bytes):
                await self.socket.send_bytes(message)
            else:
                await self.socket.send_text(json.dumps(message))

    async def _message_with_key(self) -> str:
        seconds = min(_KEY_SECONDS, self.service.settings.vaak_idle_seconds)
        with suppress(TimeoutError, BadInput):
            async with asyncio.timeout(seconds):
                text: str = (await self.socket.receive()).get("text") or ""
            key = self.key_in(await _parsed(text)).strip().encode(errors="replace")
            self._log.key = await self.service.keys.wait_for(digest_of(key))
        if self._log.key is None:
            message = (
                "The API key is missing or wrong. Send it in a header, "
                f"or in the first message within {seconds:g} seconds."
            )
            raise HttpError(401, message, "invalid_api_key")
        self.socket.scope["vaak.trusted"] = True
        return text

    async def _converse(self, first: str | None) -> None:
        await self.opened()
        if first is not None:
            await self._take(first)
        while not self.closing and (frame := await self._receive()) is not None:
            await self._take(frame.get("text"))
            await asyncio.sleep(0)  # A flood of messages must not hold the loop.
        if self.closing:
            await self._finish_speaking()

    async def _take(self, text: str | None) -> None:
        if self._log.key and not await self.service.keys.wait_for(self._log.key.digest):
            raise revoked()
        event: Json = {}
        try:
            if text is None:
                raise BadInput("Send JSON in text messages.", code="invalid_json")
            event = await _parsed(text)
            piece = self.piece_of(event)
        except BadInput as error:
            # It cannot be told which utterance this was for, so any of them may have lost text.
            await self._refuse(error, event, list(map(Piece, self.unfinished_contexts())))
            return
        try:
            if piece and self.turns.has_lost(piece.context):
                await self.drop(piece, event)
            else:
                await self.handle(event)
        except Exception as error:  # noqa: BLE001 - reported to the client, and logged.
            await self._refuse(as_public_error(error), event, [piece] if piece else [])

    async def _refuse(self, error: VaakError, event: Json, pieces: list[Piece]) -> None:
        stopped = [turn for each in pieces if (turn := await self.turns.refuse(each))]
        await self._tell(stopped, error, event)

    async def _tell(self, stopped: list[Turn], error: VaakError, event: Json) -> None:
        for turn in stopped:
            await turn.send_error(error)
        if not stopped:
            await self.report(error, event)

    async def _finish_speaking(self) -> None:
        """Unless the client hangs up first."""

        async def hang_up() -> None:
            while (await self.socket.receive())["type"] != "websocket.disconnect":
                pass

        self.turns.end_all()
        waits = asyncio.create_task(hang_up()), asyncio.create_task(self.turns.wait())
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop_and_wait(*waits)

    async def _receive(self) -> Json | None:
        """None once the client has left, or has been idle for too long."""
        seconds = self.service.settings.vaak_idle_seconds
        idle_at = time.monotonic() + seconds
        while time.monotonic() < idle_at:
            was_speaking = self.turns.is_speaking
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds / _IDLE_CHECKS):
                    message = await self.socket.receive()
                return None if message["type"] == "websocket.disconnect" else dict(message)
            if was_speaking or self.turns.is_speaking:
                idle_at = time.monotonic() + seconds
        cause = f"Idle for {seconds:g} seconds."
        if self.unfinished_contexts():
            cause += " An utterance was never ended, so its unspoken text was dropped."
        await self._tell(await self.turns.aclose(), BadInput(cause, code="idle_timeout"), {})
        return None
