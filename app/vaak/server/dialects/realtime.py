"""WS /v1/realtime: the text-to-audio part of OpenAI's Realtime API."""

from __future__ import annotations

import base64
import uuid
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, WebSocket

from vaak.audio.encode import encode_stream
from vaak.errors import BadInput, VaakError
from vaak.server.dialects.realtime_events import (
    TEXT_TO_AUDIO_ONLY,
    Body,
    Item,
    audio_request,
    names_a_voice,
)
from vaak.server.dialects.speech import summary
from vaak.server.errors import describe
from vaak.server.request_log import request_log_of
from vaak.server.requests import AudioRequest
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Json, Session
from vaak.server.turns import Piece, Turn, settings_refused, text_lost
from vaak.synthesis.source import check_text
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter()

# Clients open a response for each sentence at once. The later ones wait here, with no time limit.
MOST_RUNNING = 4
# The context of the items that wait for a response. Each response is a context of its own.
_CONVERSATION = None


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:24]}"


class _Response(Turn):
    def __init__(self, session: Realtime, shown: Json, request: AudioRequest, text: str) -> None:
        super().__init__(request, shown["id"], text)
        self._emit = session.emit
        self._shown = shown
        self._item = {"id": _new_id("item"), "type": "message", "role": "assistant", "content": []}
        self._place = {"response_id": shown["id"], "output_index": 0}
        self._part = {**self._place, "item_id": self._item["id"], "content_index": 0}
        self._transcribed = 0

    async def send_speech(self, stream: AsyncSpeechStream) -> None:
        await self._emit("response.output_item.added", **self._place, item=self._item)
        empty = {"type": "audio", "transcript": ""}
        await self._emit("response.content_part.added", **self._part, part=empty)
        async with aclosing(encode_stream(stream, self.request.encoder())) as pieces:
            async for audio in pieces:
                await self._transcribe_to(stream.words[-1].span[1] if stream.words else 0)
                delta = base64.b64encode(audio).decode()
                await self._emit("response.output_audio.delta", **self._part, delta=delta)

    async def send_done(self, stream: AsyncSpeechStream) -> None:
        text, part = self.text, self._part
        content = [{"type": "output_audio", "transcript": text}]
        item = {**self._item, "status": "completed", "content": content}
        await self._transcribe_to(len(text))
        await self._emit("response.output_audio.done", **part)
        await self._emit("response.output_audio_transcript.done", **part, transcript=text)
        whole = {"type": "audio", "transcript": text}
        await self._emit("response.content_part.done", **part, part=whole)
        await self._emit("response.output_item.done", **self._place, item=item)
        self._shown |= {"output": [item], **summary(stream, self.request.word_timestamps)}
        await self.send_end("completed", {})

    async def send_error(self, error: VaakError) -> None:
        await self.send_end("failed", {"error": describe(error)})

    async def send_end(self, status: str, details: Json) -> None:
        explained = {"type": status, **details} if details else None
        ending = {"status": status, "status_details": explained}
        await self._emit("response.done", response=self._shown | ending)

    async def _transcribe_to(self, end: int) -> None:
        if delta := self.text[self._transcribed : end]:
            self._transcribed = end
            await self._emit("response.output_audio_transcript.delta", **self._part, delta=delta)


class Realtime(Session):
    def __init__(self, socket: WebSocket, service: Service) -> None:
        key = request_log_of(socket).key
        key_limit = key.streams if key and key.streams else MOST_RUNNING
        super().__init__(socket, service, min(MOST_RUNNING, service.streams.slots, key_limit))
        self._id = _new_id("sess")
        self._output: Json = {
            "format": {"type": "audio/pcm", "rate": 24000},
            "voice": None,
            "speed": 1.0,
            "model": socket.query_params.get("model"),
        }
        self._is_update_refused = self._is_voice_refused = False
        self._unspoken: list[str] = []
        self._last_item_id: str | None = None

    async def opened(self) -> None:
        await self.emit("session.created", session=self._session())

    async def handle(self, event: Json) -> None:
        match event.get("type"):
            case "session.update":
                await self._update(event)
            case "conversation.item.create":
                await self._add_item(Item.of(event))
            case "response.create":
                self.turns.open(await self._create(Body.of(event, "response")))
            case "response.cancel":
                await self._cancel(event.get("response_id"))
            case other:
                message = f"{str(other)[:80]!r} is not supported. {TEXT_TO_AUDIO_ONLY}"
                raise BadInput(message, param="type", code="unsupported")

    def piece_of(self, event: Json) -> Piece | None:
        kind, response = event.get("type"), event.get("response")
        has_own_input = isinstance(response, dict) and response.get("input") is not None
        if kind == "response.create" and not has_own_input:
            return Piece(_CONVERSATION, ends_utterance=True)
        if kind == "conversation.item.create" or "item" in event:
            return Piece(_CONVERSATION)
        return None

    def unfinished_contexts(self) -> list[str | None]:
        return [_CONVERSATION] if self._unspoken else []

    async def drop(self, piece: Piece, event: Json) -> None:
        """Clients wait for each item to be added, and for each response to be done."""
        self.turns.drop(piece)
        if not piece.ends_utterance:
            await self.handle(event)
            return
        try:
            response = await self._create(Body.of(event, "response"))
        finally:
            self._unspoken = []
        await response.send_error(text_lost())

    async def report(self, error: VaakError, event: Json) -> None:
        event_id = event.get("event_id")
        echoed = event_id[:512] if isinstance(event_id, str) else None
        await self.emit("error", error={**describe(error), "event_id": echoed})

    async def _update(self, event: Json) -> None:
        """An update changes only what it names, so a later one must name the voice again."""
        has_voice = names_a_voice(event)
        self._is_update_refused = True
        self._is_voice_refused |= has_voice
        output = Body.of(event, "session").output_over(self._output)
        await self.service.router_for(self.socket).check(audio_request(output))
        if self._is_voice_refused and not has_voice:
            message = "voice: the update that named one was refused, so this one must name it."
            raise BadInput(message, param="voice", code="settings_refused")
        self._output = output
        self._is_update_refused = self._is_voice_refused = False
        await self.emit("session.updated", session=self._session())

    async def _add_item(self, item: Item) -> None:
        """Its text waits for the next response that has no input of its own."""
        texts = [text for text in item.texts() if text.strip()]
        if texts:
            check_text("\n\n".join(self._unspoken + texts))
        self._unspoken += texts
        shown = {"type": "message", "object": "realtime.item", "status": "completed"}
        shown |= item.model_dump() | {"id": item.id or _new_id("item")}
        for kind in ("conversation.item.added", "conversation.item.done"):
            await self.emit(kind, previous_item_id=self._last_item_id, item=shown)
        self._last_item_id = shown["id"]

    async def _create(self, body: Body) -> _Response:
        if self._is_update_refused:
            raise settings_refused("session.update")
        self.turns.check_room()
        texts = self._unspoken if body.input is None else body.texts()
        if not texts:
            raise BadInput(TEXT_TO_AUDIO_ONLY, param="response.input", code="unsupported")
        text, output = "\n\n".join(texts), body.output_over(self._output)
        check_text(text)
        request = audio_request(output)
        if body.input is None:
            self._unspoken = []
        response = {
            "id": _new_id("resp"),
            "object": "realtime.response",
            "status": "in_progress",
            "output": [],
            "output_modalities": ["audio"],
            "audio": {"output": {"format": output["format"], "voice": self._voice(output)}},
            "metadata": body.metadata,
        }
        await self.emit("response.created", response=response)
        return _Response(self, response, request, text)

    async def _cancel(self, named: object) -> None:
        has_lost_item = self.turns.has_lost(_CONVERSATION)
        cancelled = await self.turns.cancel(None if named is None else str(named))
        if has_lost_item:  # The items that wait for a response are not cancelled.
            self.turns.lose(_CONVERSATION)
        if not cancelled:
            raise BadInput("No such response is in progress.", code="response_cancel_not_active")
        for response in cancelled:
            assert isinstance(response, _Response)
            await response.send_end("cancelled", {"reason": "client_cancelled"})

    async def emit(self, kind: str, **fields: Any) -> None:
        await self.send({"type": kind, "event_id": _new_id("event"), **fields})

    def _voice(self, output: Json) -> object:
        return output["voice"] or self.service.models.default.catalog.default

    def _session(self) -> Json:
        shown = {key: self._output[key] for key in ("format", "speed")}
        shown["voice"] = self._voice(self._output)
        return {
            "id": self._id,
            "object": "realtime.session",
            "type": "realtime",
            "model": self.socket.query_params.get("model", self.service.models.default.name),
            "output_modalities": ["audio"],
            "audio": {"output": shown},
        }


@router.websocket("/v1/realtime")
async def realtime(socket: WebSocket, service: InjectedService) -> None:
    await Realtime(socket, service).run()
