"""Sarvam's /text-to-speech, its /stream and its socket."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from fastapi import APIRouter, Request, Response, WebSocket
from pydantic import AliasChoices, Field
from starlette.requests import HTTPConnection

from vaak.core import MAX_INPUT_CHARACTERS, WordTime
from vaak.errors import BadInput, VaakError
from vaak.models.router import Router
from vaak.options import MOST_SEMITONES
from vaak.server.dialect import Dialect, key_in, path_of, subprotocol_key
from vaak.server.dialects.speech import audio_response
from vaak.server.dialects.vendors import sarvam_dictionaries
from vaak.server.dialects.vendors.replies import VendorTurn, report_of
from vaak.server.dialects.vendors.request import Fields, VendorRequest, as_decibels, translated
from vaak.server.dialects.vendors.whole_reply import WholeReply
from vaak.server.errors import quota_wait, refusal, status_of
from vaak.server.http.response import CancellableResponse, ResponseWriter
from vaak.server.request_log import request_log_of
from vaak.server.requests import read_json
from vaak.server.service import InjectedService
from vaak.server.sockets import Json, Session
from vaak.server.turns import Piece, Turn
from vaak.synthesis.source import check_text
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter(include_in_schema=False)

Codec = Literal["wav", "mp3", "linear16", "mulaw", "alaw", "opus", "flac", "aac"]
_KEY_HEADER = "api-subscription-key"
_KEY_PROTOCOL = f"{_KEY_HEADER}."
_HIGHEST_PITCH = 0.75
_ERROR_CODES = {
    401: "invalid_api_key_error",
    403: "invalid_api_key_error",
    404: "not_found_error",
    429: "rate_limit_exceeded_error",
}


class _Config(Fields):
    language: str | None = Field(
        None, validation_alias=AliasChoices("target_language_code", "language_code")
    )
    speaker: str | None = None
    dict_id: str = ""
    pace: float = 1.0
    pitch: float = 0.0
    loudness: float = Field(1.0, gt=0)
    speech_sample_rate: int = 22_050
    output_audio_codec: Codec | None = None
    output_audio_bitrate: str | None = Field(None, pattern=r"^[1-9]\d{1,2}k$")

    async def as_ours(self, known: Router, usual_codec: Codec, text: str = "") -> VendorRequest:
        codec = self.output_audio_codec or usual_codec
        rate = self.speech_sample_rate
        if codec == "opus" and rate in (22_050, 32_000, 44_100):
            rate = 48_000  # Opus has no such rates, and its stream says which it has.
        kilobits = int((self.output_audio_bitrate or "0").removesuffix("k"))
        return await translated(
            known,
            input=text,
            voice=self.speaker,
            language=self.language,
            dictionaries=self.dict_id or None,
            speed=self.pace,
            pitch=MOST_SEMITONES * max(-1, min(self.pitch / _HIGHEST_PITCH, 1)),
            volume=as_decibels(self.loudness),
            response_format="pcm" if codec == "linear16" else codec,
            sample_rate=rate,
            bit_rate=1000 * kilobits or None,
        )


class _Text(Fields):
    text: str


class _Body(_Config):
    """`inputs` is from an older version, and gives an audio for each text."""

    text: str = ""
    inputs: list[str] = Field([], max_length=10)

    def texts(self) -> list[str]:
        if self.inputs and self.text.strip():
            raise BadInput("inputs: send either this or text, and not both.", param="inputs")
        if (length := sum(map(len, self.inputs))) > MAX_INPUT_CHARACTERS:
            raise BadInput(
                f"inputs: they have {length:,} characters in all, "
                f"and the limit is {MAX_INPUT_CHARACTERS:,}.",
                param="inputs",
                code="input_too_long",
            )
        texts = self.inputs or [self.text]
        for text in texts:
            check_text(text)
        return texts


@router.post("/text-to-speech")
async def convert(request: Request, service: InjectedService) -> Response:
    body, request_log = _Body.parse(await read_json(request)), request_log_of(request)
    asked, texts = await body.as_ours(service.router_for(request), "wav"), body.texts()

    async def work(writer: ResponseWriter) -> None:
        reports: dict[str, list[Json]] = {}
        charging = service.charging(sum(map(len, texts)), request_log)
        with service.replying(request_log), charging as charge, WholeReply() as reply:
            for index, text in enumerate(texts):
                reply.add(b", " if index else b'{"audios": [')
                async with service.speaking(
                    text,
                    asked,
                    request_log,
                    has_listener=False,
                    is_resuming=index > 0,
                    charge=charge,
                ) as stream:
                    await reply.add_audio(stream, asked)
                place = {"input_index": index} if body.inputs else {}
                for name, found in report_of(stream).items():
                    reports.setdefault(name, []).extend(each | place for each in found)
            reply.add(b"]")
            await reply.send(writer, {"request_id": request_log.public_id, **reports})

    return CancellableResponse(work)


@router.post("/text-to-speech/stream")
async def convert_stream(request: Request, service: InjectedService) -> Response:
    body = _Body.parse(await read_json(request))
    return audio_response(
        request, service, await body.as_ours(service.router_for(request), "mp3", body.text)
    )


class _Utterance(VendorTurn):
    def __init__(self, session: _Socket, request: VendorRequest) -> None:
        super().__init__(request, None)
        self._session = session
        self._content_type = request.audio_format()[0].media_type

    async def send_audio(self, audio: str, words: Sequence[WordTime]) -> None:
        if audio:
            await self._session.send_data("audio", audio=audio, content_type=self._content_type)

    async def send_done(self, stream: AsyncSpeechStream) -> None:
        if self._session.socket.query_params.get("send_completion_event", "").lower() != "false":
            await self._session.send_data("event", event_type="final", **report_of(stream))

    async def send_error(self, error: VaakError) -> None:
        await self._session.report(error, {})


class _Socket(Session):
    """A flush ends an utterance. To interrupt one, a client hangs up."""

    _config: VendorRequest | None = None

    def agrees_to(self, subprotocol: str) -> bool:
        """The JavaScript SDK offers only this, and hangs up unless it is chosen."""
        return subprotocol.startswith(_KEY_PROTOCOL)

    async def handle(self, event: Json) -> None:
        match event.get("type"):
            case "config":
                self.turns.start_afresh()
                self._config = None  # If this one is wrong, the last must not speak for it.
                self._config = await _Config.parse(event.get("data")).as_ours(
                    self.service.router_for(self.socket), "mp3"
                )
            case "text":
                text = _Text.parse(event.get("data")).text
                self.turns.check_room_for(text)
                self._utterance().add(text)
            case "flush":
                self._utterance().end()
            case "ping":
                pass
            case _:
                raise BadInput("type: use config, text, flush or ping.", param="type")

    def piece_of(self, event: Json) -> Piece | None:
        kind, data = event.get("type"), event.get("data")
        text = data.get("text") if isinstance(data, dict) else data
        if kind == "flush":
            return Piece(None, ends_utterance=True)
        if kind == "text" or (text is not None and kind not in ("config", "ping")):
            return Piece(None, text)
        return None

    def _utterance(self) -> Turn:
        if turn := self.turns.being_written(None):
            return turn
        if self._config is None:
            raise BadInput("Send a valid config message first.")
        return self.turns.open(_Utterance(self, self._config))

    async def report(self, error: VaakError, event: Json) -> None:
        await self.send_data(
            "error", message=str(error), code=status_of(error), **quota_wait(error)
        )

    async def send_data(self, kind: str, **data: object) -> None:
        await self.send({"type": kind, "data": {**data, "request_id": self.request_id}})


@router.websocket("/text-to-speech/ws")
@router.websocket("/text-to-speech/ws/v2")
async def socket(socket: WebSocket, service: InjectedService) -> None:
    await _Socket(socket, service).run()


def _key_of(connection: HTTPConnection) -> str:
    return key_in(_KEY_HEADER)(connection) or subprotocol_key(connection, _KEY_PROTOCOL)


def _error_response(error: VaakError) -> Response:
    status = status_of(error)
    usual = "invalid_request_error" if status < 500 else "internal_server_error"
    body = {"error": {"message": str(error), "code": _ERROR_CODES.get(status, usual)}}
    return refusal(error, body, 403 if status == 401 else status)


SARVAM = Dialect(
    (router, sarvam_dictionaries.router),
    lambda connection: path_of(connection).startswith("/text-to-speech"),
    _key_of,
    _error_response,
    f"{_KEY_HEADER}: KEY",
)
