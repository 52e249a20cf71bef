"""POST /v1/audio/speech: streamed, as events, or as one file."""

from __future__ import annotations

import asyncio
import base64
import json
import tempfile
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from vaak.audio.encode import Encoder
from vaak.core import SAMPLE_RATE
from vaak.errors import VaakError
from vaak.pipeline.feed import check_text
from vaak.pipeline.stream import AsyncStream
from vaak.server.errors import describe
from vaak.server.service import Served, encode, record_of
from vaak.server.watched import Reply, Watched
from vaak.server.wire import SPEECH_BODY, SpeechRequest, parse_json

router = APIRouter()

_BLOCK = 1 << 18
_WARNINGS_IN_HEADER = 20


async def _read(request: Request) -> SpeechRequest:
    # Not request.body(), which would keep a reference's base64 for as long as the stream lasts.
    body = b"".join([piece async for piece in request.stream()])
    return SpeechRequest.parse(parse_json(body, "The body"))


@router.post("/v1/audio/speech", openapi_extra=SPEECH_BODY, response_class=Response)
async def speech(request: Request, service: Served) -> Response:
    asked, record = await _read(request), record_of(request)
    form, rate = asked.audio_format()
    deliver = _events if asked.stream_format == "sse" else _audio if asked.stream else _file

    async def work(reply: Reply) -> None:
        reply.headers |= {
            "content-type": form.media_type,
            "x-sample-rate": str(rate),
            "x-channels": "1",
            "cache-control": "no-store",
            "x-accel-buffering": "no",
        }
        async with service.speaking(asked.input, asked, record, deliver is _file) as stream:
            await deliver(stream, asked, reply)
        await reply.write(b"", more=False)

    return Watched(work)


@router.post("/v1/audio/speech/text", openapi_extra=SPEECH_BODY)
async def spoken_text(request: Request, service: Served) -> dict[str, Any]:
    """The text as it would be spoken, for the same body. The model is not asked."""
    asked, studio = await _read(request), service.studio
    check_text(asked.input)
    async with service.previews.slot():
        voice = await studio.voice_for(asked, asked.input)
        script = studio.script(voice, asked, asked.input)
        segments = await asyncio.to_thread(list, script.whole(asked.input))
    return {
        "voice": voice.id,
        "language": voice.language,
        "segments": [{"text": each.text, "style": each.style} for each in segments],
    }


async def _encoded(stream: AsyncStream, asked: SpeechRequest) -> AsyncGenerator[bytes, None]:
    encoder, held, owed = asked.encoder(), b"", asked.buffer_ms * SAMPLE_RATE // 1000
    while (chunk := await anext(stream, None)) is not None:
        held += await encode(encoder, chunk.samples)
        owed -= len(chunk.samples)
        if held and owed <= 0:
            yield held
            held = b""
    if held := held + await encode(encoder, None):
        yield held


async def _audio(stream: AsyncStream, asked: SpeechRequest, reply: Reply) -> None:
    async with aclosing(_encoded(stream, asked)) as pieces:
        async for piece in pieces:
            await reply.write(piece)


async def _events(stream: AsyncStream, asked: SpeechRequest, reply: Reply) -> None:
    async def send(kind: str, **fields: Any) -> None:
        await reply.write(f"data: {json.dumps({'type': kind, **fields})}\n\n".encode())

    reply.headers["content-type"] = "text/event-stream"
    try:
        async with aclosing(_encoded(stream, asked)) as pieces:
            async for piece in pieces:
                await send("speech.audio.delta", audio=base64.b64encode(piece).decode())
    except VaakError as error:
        if reply.started:
            await send("error", error=describe(error))
        raise  # Some clients pass over events that they do not know, so the connection breaks too.
    await send("speech.audio.done", **summary(stream))


async def _file(stream: AsyncStream, asked: SpeechRequest, reply: Reply) -> None:
    with tempfile.SpooledTemporaryFile(4 * _BLOCK) as file:
        encoder = Encoder(*asked.audio_format(), file)
        while (chunk := await anext(stream, None)) is not None:
            await encode(encoder, chunk.samples)
        await encode(encoder, None)
        reply.headers["content-length"] = str(file.seek(0, 2))
        if warnings := stream.warnings:
            listed = [asdict(warning) for warning in warnings[:_WARNINGS_IN_HEADER]]
            reply.headers["x-vaak-warnings"] = json.dumps(listed)
            reply.headers["x-vaak-warning-count"] = str(len(warnings))
        file.seek(0)
        while block := file.read(_BLOCK):
            await reply.write(block)


def summary(stream: AsyncStream) -> dict[str, Any]:
    """What the last event of any protocol says of a stream."""
    given, made = stream.stats.prompt_tokens, stream.stats.tokens
    return {
        "usage": {"input_tokens": given, "output_tokens": made, "total_tokens": given + made},
        "segments": [asdict(segment) for segment in stream.segments],
        "warnings": [asdict(warning) for warning in stream.warnings],
    }
