"""WS /v1/realtime: the text-to-audio part of OpenAI's Realtime API."""

from __future__ import annotations

import asyncio
import base64
import uuid
from contextlib import aclosing
from typing import Any

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, Field, ValidationError

from vaak.audio.encode import encode_stream
from vaak.errors import BadInput, VaakError
from vaak.server.errors import describe
from vaak.server.requests import AudioRequest, with_our_names
from vaak.server.routes.speech import summary
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Event, Session
from vaak.synthesis.source import check_text

router = APIRouter()

# Clients open a response for each sentence at once. The later ones wait here, with no time limit.
MOST_RUNNING = 4
_FORMATS = {"audio/pcm": "pcm", "audio/pcmu": "mulaw", "audio/pcma": "alaw"}
_TEXT_TO_AUDIO_ONLY = (
    "Vaak only reads text aloud: it takes no audio and holds no conversation. Send "
    "response.create with the text in response.input[].content[], in parts of type input_text."
)


class _Audio(BaseModel):
    output: dict[str, Any] | None = None


class _Part(BaseModel):
    type: str
    text: str = ""


class _Item(BaseModel):
    role: str = "user"
    content: list[_Part] = []


class _Body(BaseModel):
    """Of a session or a response. `instructions` are a preamble to a chat model: never spoken."""

    audio: _Audio | None = None
    input: list[_Item] | None = None
    metadata: dict[str, Any] | None = Field(None, max_length=64)
    output_modalities: list[str] | None = None

    @classmethod
    def of(cls, event: Event, key: str) -> _Body:
        try:
            body = cls.model_validate(event.get(key) or {})
        except ValidationError as error:
            raise BadInput.from_validation(error.errors(), key) from None
        if "audio" not in (body.output_modalities or ["audio"]):
            raise BadInput(_TEXT_TO_AUDIO_ONLY, param="output_modalities", code="unsupported")
        return body

    def output_over(self, earlier: Event) -> Event:
        changes = with_our_names((self.audio and self.audio.output) or {})
        known = {"format", *AudioRequest.model_fields}
        return earlier | {k: v for k, v in changes.items() if v is not None and k in known}

    def text(self) -> str:
        spoken = (item for item in self.input or () if item.role not in ("system", "developer"))
        parts = [part for item in spoken for part in item.content]
        if not parts or any(part.type != "input_text" for part in parts):
            raise BadInput(_TEXT_TO_AUDIO_ONLY, param="response.input", code="unsupported")
        return "\n\n".join(part.text for part in parts)


def _request(output: Event) -> AudioRequest:
    audio_format = output["format"]
    kind = audio_format.get("type", "audio/pcm") if isinstance(audio_format, dict) else None
    name = _FORMATS.get(str(kind))
    if name is None:
        raise BadInput(f"format.type: use {', '.join(_FORMATS)}.", param="audio.output.format")
    rate = audio_format.get("rate") if name == "pcm" else None
    request = AudioRequest.parse(output | {"response_format": name, "sample_rate": rate})
    request.audio_format()
    return request


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:24]}"


class Realtime(Session):
    def __init__(self, socket: WebSocket, service: Service) -> None:
        super().__init__(socket, service)
        self._id = _new_id("sess")
        self._output: Event = {
            "format": {"type": "audio/pcm", "rate": 24000},
            "voice": None,
            "speed": 1.0,
            "model": socket.query_params.get("model"),
        }
        self._active: dict[str, tuple[Event, asyncio.Task[None]]] = {}
        self._running = asyncio.Semaphore(min(MOST_RUNNING, service.streams.slots))

    async def opened(self) -> None:
        await self._emit("session.created", session=self._session())

    async def handle(self, event: Event) -> None:
        match event.get("type"):
            case "session.update":
                output = _Body.of(event, "session").output_over(self._output)
                await self.service.synthesizer.plan("", _request(output))  # Refuses a wrong voice.
                self._output = output
                await self._emit("session.updated", session=self._session())
            case "response.create":
                await self._create(_Body.of(event, "response"))
            case "response.cancel":
                await self._cancel(event.get("response_id"))
            case other:
                message = f"{str(other)[:80]!r} is not supported. {_TEXT_TO_AUDIO_ONLY}"
                raise BadInput(message, param="type", code="unsupported")

    async def report(self, error: VaakError, event: Event) -> None:
        await self._emit("error", error={**describe(error), "event_id": event.get("event_id")})

    async def _create(self, body: _Body) -> None:
        self.check_room()
        text, output = body.text(), body.output_over(self._output)
        check_text(text)
        request = _request(output)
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

    async def _respond(self, response: Event, text: str, request: AudioRequest) -> None:
        item: Event = {"id": _new_id("item"), "type": "message", "role": "assistant", "content": []}
        place = {"response_id": response["id"], "output_index": 0}
        part = {**place, "item_id": item["id"], "content_index": 0}

        try:
            with self.logged() as request_log:
                async with (
                    self._running,
                    self.service.speaking(text, request, request_log) as stream,
                ):
                    await self._emit("response.output_item.added", **place, item=item)
                    async with aclosing(encode_stream(stream, request.encoder())) as pieces:
                        async for audio in pieces:
                            delta = base64.b64encode(audio).decode()
                            await self._emit("response.output_audio.delta", **part, delta=delta)
        except VaakError as error:
            del self._active[response["id"]]
            await self._done(response, "failed", {"error": describe(error)})
            return
        del self._active[response["id"]]
        item |= {"status": "completed", "content": [{"type": "output_audio", "transcript": text}]}
        await self._emit("response.output_audio.done", **part)
        await self._emit("response.output_audio_transcript.done", **part, transcript=text)
        await self._emit("response.output_item.done", **place, item=item)
        await self._done({**response, "output": [item], **summary(stream)}, "completed", {})

    async def _done(self, response: Event, status: str, details: Event) -> None:
        ending = {
            "status": status,
            "status_details": {"type": status, **details} if details else None,
        }
        await self._emit("response.done", response=response | ending)

    async def _emit(self, kind: str, **fields: Any) -> None:
        await self.send({"type": kind, "event_id": _new_id("event"), **fields})

    def _voice(self, output: Event) -> object:
        return output["voice"] or self.service.synthesizer.router.default_voice

    def _session(self) -> Event:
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
