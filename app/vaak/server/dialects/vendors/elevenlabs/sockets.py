"""ElevenLabs' sockets: one for a single utterance, and one for many contexts."""

from __future__ import annotations

from collections.abc import Sequence

from fastapi import APIRouter, WebSocket
from pydantic import Field

from vaak.core import WordTime
from vaak.errors import VaakError
from vaak.server.dialects.vendors.elevenlabs.alignment import SocketAlignment
from vaak.server.dialects.vendors.elevenlabs.fields import KEY_HEADER, Message, status_name
from vaak.server.dialects.vendors.pieces import PieceJoiner
from vaak.server.dialects.vendors.replies import VendorTurn, report_of
from vaak.server.dialects.vendors.request import VendorRequest
from vaak.server.errors import quota_wait, status_of
from vaak.server.service import InjectedService
from vaak.server.sockets import Json, Session, close_code, context_of
from vaak.server.turns import Piece
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter(prefix="/v1/text-to-speech")


class _Event(Message):
    context_id: str = Field("", max_length=200)
    flush: bool = False
    close_context: bool = False
    close_socket: bool = False


class _Context(VendorTurn):
    def __init__(self, session: _Socket, request: VendorRequest, context: str) -> None:
        super().__init__(request, context, PieceJoiner(session.pads_marks))
        self._session = session
        is_synced = session.socket.query_params.get("sync_alignment", "").lower() == "true"
        self._alignment = SocketAlignment(from_the_start=is_synced)
        self._named = {"contextId": context or None}

    async def send_audio(self, audio: str, words: Sequence[WordTime]) -> None:
        times = self._alignment.fields(words)
        await self._session.send({"audio": audio, "isFinal": None, **times, **self._named})

    async def send_done(self, stream: AsyncSpeechStream) -> None:
        await self._session.send(_final(self.context) | report_of(stream))

    async def send_error(self, error: VaakError) -> None:
        await self._session.fail(error, self.context)


def _final(context: str | None) -> Json:
    return {"audio": None, "isFinal": True, "contextId": context or None}


class _Socket(Session):
    pads_marks = False

    def key_in(self, event: Json) -> str:
        sent = (event.get(name) for name in (KEY_HEADER, "xi_api_key", "authorization"))
        key = next((each for each in sent if each and isinstance(each, str)), "")
        return key[len("bearer ") :] if key.lower().startswith("bearer ") else key

    async def run(self) -> None:
        """A wrong query is refused at the handshake. Without a key, nothing is looked up yet."""
        if self.socket.scope["vaak.trusted"]:
            await Message().as_ours(self.socket, self.service)
        await super().run()

    async def write(self, event: _Event, context: str) -> None:
        """A context's first message has its settings, and a lone space for its text."""
        turn, text = self.turns.being_written(context), event.text or ""
        self.turns.check_room_for(text)
        if turn is None and text:
            request = await event.as_ours(self.socket, self.service)
            turn = self.turns.open(_Context(self, request, context))
        if turn:
            turn.add(text)
            if event.flush:
                turn.flush()

    async def report(self, error: VaakError, event: Json) -> None:
        await self.fail(error, str(event.get("context_id") or "")[:200])

    async def fail(self, error: VaakError, context: str | None) -> None:
        about = {"error": status_name(error), "message": str(error), "code": status_of(error)}
        await self.send({**about, **quota_wait(error), "contextId": context or None})


class _OneUtterance(_Socket):
    pads_marks = True

    async def handle(self, event: Json) -> None:
        message = _Event.parse(event)
        await self.write(message, "")
        self.closing = message.text == "" and not message.flush

    def piece_of(self, event: Json) -> Piece:
        return Piece("")

    async def report(self, error: VaakError, event: Json) -> None:
        await self.fail(error, None)

    async def fail(self, error: VaakError, context: str | None) -> None:
        """The SDK reads until the close, and takes code 1000 for success."""
        await super().fail(error, context)
        await self.close(close_code(error))


class _ManyContexts(_Socket):
    async def handle(self, event: Json) -> None:
        message = _Event.parse(event)
        await self.write(message, message.context_id)
        if message.close_context:
            await self._close_context(message.context_id)
        self.closing = message.close_socket

    def piece_of(self, event: Json) -> Piece:
        is_closed = event.get("close_context") is True
        return Piece(context_of(event) or "", event.get("text"), is_closed)

    async def drop(self, piece: Piece, event: Json) -> None:
        await super().drop(piece, event)
        self.closing = event.get("close_socket") is True

    async def _close_context(self, context: str) -> None:
        """There is no message that cancels. A client that is interrupted closes a second time."""
        if turn := self.turns.being_written(context):
            turn.end()
        elif await self.turns.cancel(context):
            await self.send(_final(context))


@router.websocket("/{voice_id}/stream-input")
async def one_utterance(socket: WebSocket, service: InjectedService) -> None:
    await _OneUtterance(socket, service).run()


@router.websocket("/{voice_id}/multi-stream-input")
async def many_contexts(socket: WebSocket, service: InjectedService) -> None:
    await _ManyContexts(socket, service).run()
