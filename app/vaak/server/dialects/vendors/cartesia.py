"""Cartesia's /tts/bytes, /tts/sse and socket."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from fastapi import APIRouter, Request, Response, WebSocket
from pydantic import Field
from starlette.requests import HTTPConnection

from vaak.core import WordTime
from vaak.errors import VaakError
from vaak.models.router import Router
from vaak.server.dialect import Dialect, key_in, path_of
from vaak.server.dialects.speech import audio_response
from vaak.server.dialects.vendors import cartesia_dictionaries
from vaak.server.dialects.vendors.replies import VendorTurn, report_of, timed_audio
from vaak.server.dialects.vendors.request import Fields, VendorRequest, as_decibels, translated
from vaak.server.errors import as_public_error, quota_wait, refusal, status_of
from vaak.server.http.response import EVENT_STREAM, CancellableResponse, ResponseWriter
from vaak.server.request_log import request_log_of
from vaak.server.requests import read_json
from vaak.server.service import InjectedService
from vaak.server.sockets import Json, Session, context_of
from vaak.server.turns import Piece
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter(include_in_schema=False)

_RAW_FORMATS = {"pcm_s16le": "pcm", "pcm_f32le": "f32", "pcm_mulaw": "mulaw", "pcm_alaw": "alaw"}
_SPEEDS = {"slowest": 0.7, "slow": 0.85, "normal": 1.0, "fast": 1.2, "fastest": 1.4}


class _Voice(Fields):
    id: str | None = None


class _OutputFormat(Fields):
    container: Literal["raw", "wav", "mp3"] = "raw"
    encoding: Literal["pcm_s16le", "pcm_f32le", "pcm_mulaw", "pcm_alaw"] = "pcm_s16le"
    sample_rate: int | None = None
    bit_rate: int | None = None


class _Generation(Fields):
    speed: float | None = None
    volume: float = Field(1.0, gt=0)
    emotion: str | None = None


class _Body(Fields):
    transcript: str = ""
    voice: _Voice | str = _Voice()
    language: str | None = None
    locale: str | None = None
    pronunciation_dict_id: str = ""
    output_format: _OutputFormat = _OutputFormat()
    generation_config: _Generation = _Generation()
    speed: str = "normal"
    add_timestamps: bool = False
    context_id: str = Field("", max_length=200)
    goes_on: bool = Field(False, alias="continue")
    flush: bool = False
    cancel: bool = False

    async def as_ours(self, known: Router, text: str) -> VendorRequest:
        form, generation = self.output_format, self.generation_config
        is_raw = form.container == "raw"
        return await translated(
            known,
            input=text,
            voice=self.voice if isinstance(self.voice, str) else self.voice.id,
            language=self.locale or self.language,
            speed=_SPEEDS.get(self.speed) if generation.speed is None else generation.speed,
            dictionaries=self.pronunciation_dict_id or None,
            volume=as_decibels(generation.volume),
            instructions=generation.emotion,
            word_timestamps=self.add_timestamps,
            response_format=_RAW_FORMATS[form.encoding] if is_raw else form.container,
            codec=form.encoding if form.container == "wav" else None,
            sample_rate=form.sample_rate,
            bit_rate=form.bit_rate,
        )


@dataclass
class _Context:
    """Its word times run on across flushes, from the `seconds` that came before."""

    id: str
    has_times: bool
    seconds: float = 0.0
    flushes: int = 0

    def event(self, kind: str, **fields: object) -> Json:
        is_done = kind == "done"
        about = {"context_id": self.id, "done": is_done, "status_code": 200 if is_done else 206}
        return {"type": kind, **about, **fields}

    def events(self, audio: str, words: Sequence[WordTime]) -> Iterator[Json]:
        if audio:
            yield self.event("chunk", data=audio, step_time=0, flush_id=self.flushes)
        if words and self.has_times:
            times = {
                "words": [word.text for word in words],
                "start": [round(self.seconds + word.start, 3) for word in words],
                "end": [round(self.seconds + word.end, 3) for word in words],
            }
            yield self.event("timestamps", word_timestamps=times, flush_id=self.flushes)

    def error(self, error: VaakError, request_id: str) -> Json:
        """It is not `done`, which LiveKit would take for a normal end."""
        return self.event("error", **_describe(error), request_id=request_id)


def _describe(error: VaakError) -> Json:
    status = HTTPStatus(status_of(error))
    return {
        "title": status.phrase,
        "message": str(error),
        "error": str(error),  # Its name in older versions.
        "error_code": error.code,
        "status_code": status.value,
        **quota_wait(error),
    }


@router.post("/tts/bytes")
async def as_bytes(request: Request, service: InjectedService) -> Response:
    body = _Body.parse(await read_json(request))
    return audio_response(
        request, service, await body.as_ours(service.router_for(request), body.transcript)
    )


@router.post("/tts/sse")
async def as_events(request: Request, service: InjectedService) -> Response:
    body, request_log = _Body.parse(await read_json(request)), request_log_of(request)
    asked = await body.as_ours(service.router_for(request), body.transcript)
    context = _Context(body.context_id or request_log.public_id, body.add_timestamps)

    async def work(writer: ResponseWriter) -> None:
        async def send(event: Json) -> None:
            await writer.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        writer.headers |= EVENT_STREAM
        try:
            async with (
                service.speaking(asked.input, asked, request_log) as stream,
                aclosing(timed_audio(stream, asked)) as pieces,
            ):
                async for audio, words in pieces:
                    for event in context.events(audio, words):
                        await send(event)
        except VaakError as error:
            if writer.started:
                await send(context.error(as_public_error(error), request_log.public_id))
            raise
        await send(context.event("done", **report_of(stream)))
        await writer.write(b"", more=False)

    return CancellableResponse(work)


class _Stretch(VendorTurn):
    """A context's text up to a flush, or up to its end."""

    def __init__(self, session: Session, request: VendorRequest, context: _Context) -> None:
        super().__init__(request, context.id)
        self._session, self._context = session, context

    def next_stretch(self) -> _Stretch:
        return _Stretch(self._session, self.request, self._context)

    async def send_audio(self, audio: str, words: Sequence[WordTime]) -> None:
        for event in self._context.events(audio, words):
            await self._session.send(event)

    async def send_done(self, stream: AsyncSpeechStream) -> None:
        context = self._context
        context.seconds += stream.stats.audio_seconds if self.text.strip() else 0
        if self.following:
            context.flushes += 1
            event = context.event("flush_done", flush_done=True, flush_id=context.flushes)
        else:
            event = context.event("done")
        await self._session.send(event | report_of(stream))

    async def send_error(self, error: VaakError) -> None:
        await self._session.send(self._context.error(error, self._session.request_id))


class _Socket(Session):
    async def handle(self, event: Json) -> None:
        body = _Body.parse(event)
        if body.cancel:
            # It has no answer. The SDK would take a `done` for that of its next context.
            await self.turns.cancel(body.context_id)
            return
        self.turns.check_room_for(body.transcript)
        goes_on = body.goes_on or body.flush
        turn = self.turns.being_written(body.context_id)
        if not isinstance(turn, _Stretch):
            # Each message repeats the settings, and a context keeps those of its first.
            request = await body.as_ours(
                self.service.router_for(self.socket), "" if goes_on else body.transcript
            )
            turn = _Stretch(self, request, _Context(body.context_id, body.add_timestamps))
            self.turns.open(turn)
        if turn.whole_text is None:
            turn.add(body.transcript)
        if body.flush:
            following = self.turns.open(turn.next_stretch())
            turn.go_on_in(following)
            turn = following
        if not body.goes_on:
            turn.end()

    def piece_of(self, event: Json) -> Piece | None:
        if event.get("cancel") is True:
            return None
        is_last = event.get("continue") in (None, False)
        return Piece(context_of(event) or "", event.get("transcript"), is_last)

    async def report(self, error: VaakError, event: Json) -> None:
        """Pipecat needs a context in every message."""
        context_id = str(event.get("context_id") or "")[:200]
        await self.send(_Context(context_id, False).error(error, self.request_id))


@router.websocket("/tts/websocket")
async def socket(socket: WebSocket, service: InjectedService) -> None:
    await _Socket(socket, service).run()


def _key_of(connection: HTTPConnection) -> str:
    query = connection.query_params
    return key_in("x-api-key")(connection) or query.get("api_key") or query.get("access_token", "")


CARTESIA = Dialect(
    (router, cartesia_dictionaries.router),
    lambda connection: path_of(connection).startswith(("/tts/", cartesia_dictionaries.PATH)),
    _key_of,
    lambda error: refusal(error, _describe(error)),
    "X-API-Key: KEY",
)
