"""WS /v1/realtime: the text-to-audio part of OpenAI's Realtime API."""

from __future__ import annotations

import asyncio
import base64
import uuid
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, WebSocket

from vaak.audio.encode import encode_stream
from vaak.errors import BadInput, VaakError
from vaak.server.dialects.realtime_events import TEXT_TO_AUDIO_ONLY, Body, Item, audio_request
from vaak.server.dialects.speech import summary
from vaak.server.errors import describe
from vaak.server.requests import AudioRequest
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Json, Session
from vaak.synthesis.source import check_text

router = APIRouter()

# Clients open a response for each sentence at once. The later ones wait here, with no time limit.
MOST_RUNNING = 4


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:24]}"


class Realtime(Session):
    def __init__(self, socket: WebSocket, service: Service) -> None:
        super().__init__(socket, service)
        self._id = _new_id("sess")
        self._output: Json = {
            "format": {"type": "audio/pcm", "rate": 24000},
            "voice": None,
            "speed": 1.0,
            "model": socket.query_params.get("model"),
        }
        self._unspoken: list[str] = []
        self._last_item_id: str | None = None
        self._active: dict[str, tuple[Json, asyncio.Task[None]]] = {}
        key = socket.scope["vaak.request_log"].key
        key_limit = key.streams if key else None
        self._running = asyncio.Semaphore(
            min(MOST_RUNNING, service.streams.slots, key_limit or MOST_RUNNING)
        )

    async def opened(self) -> None:
        await self._emit("session.created", session=self._session())

    async def handle(self, event: Json) -> None:
        match event.get("type"):
            case "session.update":
                output = Body.of(event, "session").output_over(self._output)
                # Refuses a wrong voice.
                await self.service.synthesizer.plan("", audio_request(output))
                self._output = output
                await self._emit("session.updated", session=self._session())
            case "conversation.item.create":
                await self._add_item(Item.of(event))
            case "response.create":
                await self._create(Body.of(event, "response"))
            case "response.cancel":
                await self._cancel(event.get("response_id"))
            case other:
                message = f"{str(other)[:80]!r} is not supported. {TEXT_TO_AUDIO_ONLY}"
                raise BadInput(message, param="type", code="unsupported")

    async def report(self, error: VaakError, event: Json) -> None:
        event_id = event.get("event_id")
        echoed = event_id[:512] if isinstance(event_id, str) else None
        await self._emit("error", error={**describe(error), "event_id": echoed})

    async def _add_item(self, item: Item) -> None:
        """Its text waits for the next response that has no input of its own."""
        texts = [text for text in item.texts() if text.strip()]
        if texts:
            check_text("\n\n".join(self._unspoken + texts))
        self._unspoken += texts
        shown = {"type": "message", "object": "realtime.item", "status": "completed"}
        shown |= item.model_dump() | {"id": item.id or _new_id("item")}
        for kind in ("conversation.item.added", "conversation.item.done"):
            await self._emit(kind, previous_item_id=self._last_item_id, item=shown)
        self._last_item_id = shown["id"]

    async def _create(self, body: Body) -> None:
        self.check_room()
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
        await self._emit("response.created", response=response)
        self._active[str(response["id"])] = (
            response,
            self.start(self._respond(response, text, request)),
        )

    async def _cancel(self, named: object) -> None:
        """With no response named, all of them."""
        chosen = [key for key in self._active if named in (None, key)]
        if not chosen:
            raise BadInput("No such response is in progress.", code="response_cancel_not_active")
        responses = [self._active.pop(key) for key in chosen]
        await self.cancel(*(job for _, job in responses))
        for response, _ in responses:
            await self._done(response, "cancelled", {"reason": "client_cancelled"})

    async def _respond(self, response: Json, text: str, request: AudioRequest) -> None:
        item: Json = {"id": _new_id("item"), "type": "message", "role": "assistant", "content": []}
        place = {"response_id": response["id"], "output_index": 0}
        part = {**place, "item_id": item["id"], "content_index": 0}

        timed, transcribed = request.model_copy(update={"word_timestamps": True}), 0

        async def transcribe_to(end: int) -> None:
            nonlocal transcribed
            if delta := text[transcribed:end]:
                transcribed = end
                await self._emit("response.output_audio_transcript.delta", **part, delta=delta)

        try:
            with self.logged() as request_log:
                async with (
                    self._running,
                    self.service.speaking(text, timed, request_log) as stream,
                ):
                    await self._emit("response.output_item.added", **place, item=item)
                    await self._emit(
                        "response.content_part.added",
                        **part,
                        part={"type": "audio", "transcript": ""},
                    )
                    async with aclosing(encode_stream(stream, request.encoder())) as pieces:
                        async for audio in pieces:
                            await transcribe_to(stream.words[-1].span[1] if stream.words else 0)
                            delta = base64.b64encode(audio).decode()
                            await self._emit("response.output_audio.delta", **part, delta=delta)
        except VaakError as error:
            del self._active[response["id"]]
            await self._done(response, "failed", {"error": describe(error)})
            return
        del self._active[response["id"]]
        item |= {"status": "completed", "content": [{"type": "output_audio", "transcript": text}]}
        await transcribe_to(len(text))
        await self._emit("response.output_audio.done", **part)
        await self._emit("response.output_audio_transcript.done", **part, transcript=text)
        await self._emit(
            "response.content_part.done", **part, part={"type": "audio", "transcript": text}
        )
        await self._emit("response.output_item.done", **place, item=item)
        await self._done(
            {**response, "output": [item], **summary(stream, request.word_timestamps)},
            "completed",
            {},
        )

    async def _done(self, response: Json, status: str, details: Json) -> None:
        ending = {
            "status": status,
            "status_details": {"type": status, **details} if details else None,
        }
        await self._emit("response.done", response=response | ending)

    async def _emit(self, kind: str, **fields: Any) -> None:
        await self.send({"type": kind, "event_id": _new_id("event"), **fields})

    def _voice(self, output: Json) -> object:
        return output["voice"] or self.service.synthesizer.router.default_voice

    def _session(self) -> Json:
        shown = {key: self._output[key] for key in ("format", "speed")}
        shown["voice"] = self._voice(self._output)
        return {
            "id": self._id,
            "object": "realtime.session",
            "type": "realtime",
            "model": self.socket.query_params.get(
                "model", self.service.synthesizer.registry.default.name
            ),
            "output_modalities": ["audio"],
            "audio": {"output": shown},
        }


@router.websocket("/v1/realtime")
async def realtime(socket: WebSocket, service: InjectedService) -> None:
    await Realtime(socket, service).run()
