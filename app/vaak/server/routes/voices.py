"""The two lists of voices, and storing and deleting one."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, UploadFile

from vaak.core import Voice
from vaak.errors import BadInput
from vaak.server.service import Served, Service
from vaak.text.languages import languages

router = APIRouter()

Note = Annotated[str | None, Form()]


def _describe(voice: Voice, model: str) -> dict[str, Any]:
    """With the keys of both Svara's server and OpenAI, since clients read either."""
    language = languages().get(voice.language)
    spoken = language.name if language else voice.language
    stored = {"type": "audio_sample", "created_at": voice.created_at} if not voice.speaker else {}
    return {
        "id": voice.id,
        "voice_id": voice.id,
        "object": "audio.voice",
        "name": voice.name,
        "model_id": model,
        "language": voice.language,
        "gender": voice.gender,
        "description": f"{spoken}, {voice.gender or ('stored' if stored else 'preset')} voice",
        **stored,
    }


async def _listed(request: Request, service: Service) -> list[dict[str, Any]]:
    """Stored voices are real people's, so a caller without a key sees only the presets."""
    catalog, trusted = service.studio.catalog, request.scope["vaak.trusted"]
    voices = await asyncio.to_thread(catalog.voices) if trusted else catalog.presets
    return [_describe(voice, service.studio.card.name) for voice in voices]


@router.get("/v1/voices")
async def voices(request: Request, service: Served, model_id: str | None = None) -> dict[str, Any]:
    card = service.studio.card
    ours = (model_id or card.name).lower() in map(str.lower, card.names)
    return {"voices": await _listed(request, service) if ours else []}


@router.get("/v1/audio/voices")
async def audio_voices(request: Request, service: Served) -> dict[str, Any]:
    listed = await _listed(request, service)
    return {"object": "list", "voices": listed, "data": listed}


@router.post("/v1/audio/voices")
async def add_voice(
    service: Served,
    name: Annotated[str, Form()],
    audio_sample: UploadFile,
    consent: Note = None,
    transcript: Note = None,
    language: Note = None,
) -> dict[str, Any]:
    async with service.hearings.slot():
        recording = await audio_sample.read()
        voice = await service.studio.add_voice(name, recording, transcript, language, consent)
    return _describe(voice, service.studio.card.name)


@router.delete("/v1/audio/voices/{voice_id}")
async def delete_voice(voice_id: str, service: Served) -> dict[str, Any]:
    if service.studio.catalog.preset(voice_id):
        raise BadInput(f"{voice_id!r} is a preset, and cannot be deleted.", param="voice_id")
    voice = await asyncio.to_thread(service.studio.catalog.store.remove, voice_id)
    return {"id": voice.id, "deleted": True, "object": "audio.voice.deleted"}
