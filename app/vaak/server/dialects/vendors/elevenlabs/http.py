"""POST /v1/text-to-speech/{voice_id}: whole or streamed, with or without times."""

from __future__ import annotations

import asyncio
import json
from contextlib import aclosing

from fastapi import APIRouter, Request, Response

from vaak.server.dialects.speech import audio_response
from vaak.server.dialects.vendors.elevenlabs.alignment import TextAlignment
from vaak.server.dialects.vendors.elevenlabs.fields import Message
from vaak.server.dialects.vendors.replies import report_of, timed_audio
from vaak.server.dialects.vendors.request import VendorRequest
from vaak.server.dialects.vendors.whole_reply import WholeReply
from vaak.server.http.response import UNBUFFERED, CancellableResponse, ResponseWriter
from vaak.server.request_log import request_log_of
from vaak.server.requests import read_json
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Json

router = APIRouter(prefix="/v1/text-to-speech", include_in_schema=False)


async def _read(request: Request, service: Service, **more: object) -> VendorRequest:
    body = Message.parse(await read_json(request))
    return await body.as_ours(request, service, input=body.text, **more)


@router.post("/{voice_id}")
async def convert(request: Request, service: InjectedService) -> Response:
    return audio_response(request, service, await _read(request, service, stream=False))


@router.post("/{voice_id}/stream")
async def stream(request: Request, service: InjectedService) -> Response:
    return audio_response(request, service, await _read(request, service))


@router.post("/{voice_id}/with-timestamps")
async def convert_with_timestamps(request: Request, service: InjectedService) -> Response:
    asked, request_log = (
        await _read(request, service, word_timestamps=True),
        request_log_of(request),
    )

    async def work(writer: ResponseWriter) -> None:
        with service.replying(request_log), WholeReply() as reply:
            reply.add(b'{"audio_base64": ')
            async with service.speaking(
                asked.input, asked, request_log, has_listener=False
            ) as speech:
                await reply.add_audio(speech, asked)
            alignment = TextAlignment(asked.input)
            times = await asyncio.to_thread(alignment.fields, speech.words, is_last=True)
            await reply.send(writer, times | report_of(speech))

    return CancellableResponse(work)


@router.post("/{voice_id}/stream/with-timestamps")
async def stream_with_timestamps(request: Request, service: InjectedService) -> Response:
    asked, request_log = (
        await _read(request, service, word_timestamps=True),
        request_log_of(request),
    )
    alignment = TextAlignment(asked.input)

    async def work(writer: ResponseWriter) -> None:
        async def send(audio: str, fields: Json) -> None:
            await writer.write(json.dumps({"audio_base64": audio, **fields}).encode() + b"\n")

        writer.headers |= {"content-type": "application/json", **UNBUFFERED}
        async with (
            service.speaking(asked.input, asked, request_log) as speech,
            aclosing(timed_audio(speech, asked)) as pieces,
        ):
            async for audio, words in pieces:
                await send(audio, alignment.fields(words))
        rest = alignment.fields([], is_last=True) | report_of(speech)
        if any(rest.values()):
            await send("", rest)
        await writer.write(b"", more=False)

    return CancellableResponse(work)
