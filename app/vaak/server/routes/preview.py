"""POST /v1/audio/speech/text: how a text would be spoken, and by whom."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request

from vaak.core import Voice
from vaak.engines.backend import ShownPhonemes
from vaak.server.request_log import request_log_of
from vaak.server.requests import SPEECH_BODY, read_speech_request
from vaak.server.service import InjectedService
from vaak.synthesis.front_end import phonemes_of
from vaak.synthesis.planner import Planner
from vaak.synthesis.source import WholeText, check_text
from vaak.synthesis.written_words import written_words
from vaak.text.segment import Segment

router = APIRouter()


@router.post("/v1/audio/speech/text", openapi_extra=SPEECH_BODY)
async def spoken_text(request: Request, service: InjectedService) -> dict[str, Any]:
    """The text as it would be spoken, for the same body. No audio is made."""
    body = await read_speech_request(request)
    check_text(body.input)
    request_log = request_log_of(request)
    preview = await service.request(WholeText(body.input), body, request_log)
    more = {}
    async with service.previews.slot(request_log.claimant):
        planned = [e for e in await Planner(preview, foresees=True).all_segments() if e.text]
        assert preview.delivery
        voice = preview.delivery.voice
        segments = [_previewed(each, voice) for each in planned]
        if body.phonemes:
            shown = await phonemes_of(planned, preview)
            for fields, segment, its in zip(segments, planned, shown, strict=True):
                fields["phonemes"] = its.whole if its else None
                fields["words"] = await _words(segment, its.by_word if its else {})
            more["sounds"] = _sounds(planned, shown)
    return {
        "voice": voice.id,
        "language": preview.delivery.language,
        "segments": segments,
        "model": voice.model,
        "warnings": list(map(asdict, preview.report.warnings)),
        "left_out": list(map(asdict, preview.report.left_out)),
        **more,
    }


def _previewed(segment: Segment, first_voice: Voice) -> dict[str, Any]:
    shown: dict[str, Any] = {"text": segment.text, "style": segment.delivery.style}
    if segment.delivery.voice.id != first_voice.id:
        shown["voice"] = segment.delivery.voice.id
    if segment.follows_break:
        shown["pause"] = segment.pause
    return shown


async def _words(segment: Segment, sounds: Mapping[int, str]) -> list[dict[str, Any]]:
    words = await asyncio.to_thread(written_words, segment, sounds)
    return [word._asdict() for word in words]


def _sounds(
    segments: Sequence[Segment], shown: Sequence[ShownPhonemes | None]
) -> dict[str, Mapping[str, str]]:
    voices = (segment.delivery.voice.id for segment in segments)
    return {voice: its.sounds for voice, its in zip(voices, shown, strict=True) if its}
