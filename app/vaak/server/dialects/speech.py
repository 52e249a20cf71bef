"""POST /v1/audio/speech: streamed, as events, or as one file."""

from __future__ import annotations

import base64
import json
import tempfile
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from vaak.audio.encode import Encoder, encode_stream, encode_to_file
from vaak.core import WordTime
from vaak.errors import VaakError
from vaak.server.errors import as_public_error, describe
from vaak.server.http.response import UNBUFFERED, CancellableResponse, ResponseWriter
from vaak.server.request_log import request_log_of
from vaak.server.requests import SPEECH_BODY, SpeechRequest, read_speech_request
from vaak.server.service import InjectedService, Service
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter()

_BLOCK = 1 << 18
_IN_HEADER = 20


@router.post("/v1/audio/speech", openapi_extra=SPEECH_BODY, response_class=Response)
async def speech(request: Request, service: InjectedService) -> Response:
    return audio_response(request, service, await read_speech_request(request))


def audio_response(request: Request, service: Service, body: SpeechRequest) -> Response:
    request_log = request_log_of(request)
    audio_format, rate = body.audio_format()
    if body.stream_format == "sse":
        deliver = _send_events
    else:
        deliver = _send_audio if body.stream else _send_file

    async def work(writer: ResponseWriter) -> None:
        writer.headers |= {
            "content-type": audio_format.media_type,
            "x-sample-rate": str(rate),
            "x-channels": "1",
            **UNBUFFERED,
        }
        has_listener = deliver is not _send_file
        async with service.speaking(
            body.input, body, request_log, has_listener=has_listener
        ) as stream:
            await deliver(stream, body, writer)
        await writer.write(b"", more=False)

    return CancellableResponse(work)


def _encoded(stream: AsyncSpeechStream, body: SpeechRequest) -> AsyncGenerator[bytes, None]:
    return encode_stream(stream, body.encoder(), body.buffer_ms / 1000)


async def _send_audio(
    stream: AsyncSpeechStream, body: SpeechRequest, writer: ResponseWriter
) -> None:
    async with aclosing(_encoded(stream, body)) as pieces:
        async for piece in pieces:
            if not writer.started:
                writer.headers |= _report_headers(stream)
            await writer.write(piece)


async def _send_events(
    stream: AsyncSpeechStream, body: SpeechRequest, writer: ResponseWriter
) -> None:
    async def send(kind: str, **fields: Any) -> None:
        await writer.write(f"data: {json.dumps({'type': kind, **fields})}\n\n".encode())

    writer.headers["content-type"] = "text/event-stream"
    words_sent = 0

    async def send_new_words() -> None:
        nonlocal words_sent
        if words := stream.words[words_sent:]:
            words_sent += len(words)
            await send("speech.audio.words", words=list(map(word_fields, words)))

    try:
        async with aclosing(_encoded(stream, body)) as pieces:
            async for piece in pieces:
                await send_new_words()
                await send("speech.audio.delta", audio=base64.b64encode(piece).decode())
    except VaakError as error:
        if writer.started:
            await send("error", error=describe(as_public_error(error)))
        raise  # Some clients pass over events that they do not know, so the connection breaks too.
    await send_new_words()
    await send("speech.audio.done", **summary(stream, body.word_timestamps))


async def _send_file(
    stream: AsyncSpeechStream, body: SpeechRequest, writer: ResponseWriter
) -> None:
    with tempfile.SpooledTemporaryFile(4 * _BLOCK) as file:
        await encode_to_file(stream, Encoder(*body.audio_format(), file))
        writer.headers["content-length"] = str(file.seek(0, 2))
        writer.headers |= _report_headers(stream)
        file.seek(0)
        while block := file.read(_BLOCK):
            await writer.write(block)


def _report_headers(stream: AsyncSpeechStream) -> dict[str, str]:
    headers = {}
    if stream.warnings:
        headers["x-vaak-warnings"] = json.dumps(list(map(asdict, stream.warnings[:_IN_HEADER])))
        headers["x-vaak-warning-count"] = str(len(stream.warnings))
    if stream.left_out:
        headers["x-vaak-left-out"] = json.dumps(list(map(asdict, stream.left_out[:_IN_HEADER])))
        headers["x-vaak-left-out-count"] = str(len(stream.left_out))
    return headers


def summary(stream: AsyncSpeechStream, with_words: bool) -> dict[str, Any]:
    """What the last event of any protocol says of a stream."""
    given, made = stream.stats.prompt_tokens, stream.stats.tokens
    return {
        "usage": {"input_tokens": given, "output_tokens": made, "total_tokens": given + made},
        "segments": [asdict(segment) for segment in stream.segments],
        "warnings": [asdict(warning) for warning in stream.warnings],
        "left_out": list(map(asdict, stream.left_out)),
        **({"words": list(map(word_fields, stream.words))} if with_words else {}),
    }


def word_fields(word: WordTime) -> dict[str, Any]:
    fields = dict(vars(word))  # asdict would hold the loop over a long text's words.
    if not word.estimated:
        del fields["estimated"]
    if word.caption is None:
        del fields["caption"]
    return fields
