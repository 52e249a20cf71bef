"""POST /v1/audio/transcriptions and /v1/audio/translations."""

from __future__ import annotations

import json
import zlib
from typing import Annotated, Any, Literal

import langcodes
from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, Field

from vaak.asr.transcriber import whisper_language
from vaak.asr.transcript import Transcript, TranscriptSegment
from vaak.audio.subtitles import SUBTITLE_FORMATS, subtitles
from vaak.errors import BadInput
from vaak.server.errors import HttpError
from vaak.server.http.response import CancellableResponse, ResponseWriter
from vaak.server.request_log import request_log_of
from vaak.server.service import InjectedService

router = APIRouter()

MAX_UPLOAD_BYTES = 25 << 20


class Upload(BaseModel):
    file: UploadFile
    model: str | None = Field(None, description="Any name. VAAK_ASR_MODEL chooses.")
    language: str | None = Field(None, max_length=100)
    prompt: str | None = Field(None, max_length=10_000)
    temperature: float = Field(0, ge=0, le=1)
    response_format: Literal["json", "text", "srt", "vtt", "verbose_json"] = "json"
    granularities: list[Literal["word", "segment"]] = Field([], alias="timestamp_granularities[]")
    stream: bool = False


@router.post("/v1/audio/transcriptions", response_class=Response)
@router.post("/v1/audio/translations", response_class=Response)
async def transcribe(
    request: Request,
    service: InjectedService,
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
) -> Response:
    service.transcriber.require()
    if (upload.file.size or 0) > MAX_UPLOAD_BYTES:
        raise HttpError(413, "file: the limit is 25 MiB.", "request_too_large")
    if upload.stream:
        raise BadInput("stream: transcripts are not streamed. Leave it out.", param="stream")
    translate, form = request.url.path.endswith("/translations"), upload.response_format
    language = whisper_language(upload.language)

    async def work(reply: ResponseWriter) -> None:
        async with service.transcriptions.slot(request_log_of(request).claimant):
            heard = await service.transcriber.transcribe(
                upload.file.file,
                "file",
                language=language,
                translate=translate,
                prompt=upload.prompt,
                temperature=upload.temperature,
                words=form == "verbose_json" and "word" in upload.granularities,
            )
        if form.endswith("json"):
            fields = {"text": heard.text} if form == "json" else _verbose(heard, upload, translate)
            body, kind = json.dumps(fields, ensure_ascii=False), "application/json"
        else:
            timed = form in SUBTITLE_FORMATS
            body = subtitles(heard.segments, form) if timed else heard.text + "\n"
            kind = f"text/{'vtt' if form == 'vtt' else 'plain'}; charset=utf-8"
        await reply.whole(body.encode(), {"content-type": kind})

    return CancellableResponse(work)


def _verbose(heard: Transcript, upload: Upload, translate: bool) -> dict[str, Any]:
    language = "en" if translate else heard.language or "und"
    return {
        "task": "translate" if translate else "transcribe",
        "language": langcodes.get(language).display_name().lower(),
        "duration": round(heard.duration, 2),
        "text": heard.text,
        "segments": [
            {"id": number, "temperature": upload.temperature, **_segment(passage)}
            for number, passage in enumerate(heard.segments)
        ],
        **({"words": heard.timed_words} if "word" in upload.granularities else {}),
    }


def _segment(passage: TranscriptSegment) -> dict[str, Any]:
    text = passage.text.encode()
    return {
        "seek": round(passage.offset * 100),
        "start": passage.start,
        "end": passage.end,
        "text": passage.text,
        "tokens": passage.tokens,
        "avg_logprob": passage.avg_logprob,
        "compression_ratio": len(text) / len(zlib.compress(text)),
        "no_speech_prob": passage.no_speech_prob,
    }
