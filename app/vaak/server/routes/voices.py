"""The two lists of voices, and storing and deleting one."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, UploadFile

from vaak.core import Voice
from vaak.errors import BadInput
from vaak.server.request_log import request_log_of
from vaak.server.service import InjectedService, Service
from vaak.text.languages import languages
from vaak.voices.enrollment import Enrollment

router = APIRouter()

Note = Annotated[str | None, Form()]


def describe_voice(voice: Voice) -> dict[str, Any]:
    """With the keys of both Svara's server and OpenAI, since clients read either."""
    language = languages().get(voice.language)
    spoken = language.name if language else voice.language
    stored = {"type": "audio_sample", "created_at": voice.created_at, "shared": not voice.owner}
    stored = {} if voice.speaker else stored
    kind = voice.gender or ("stored" if stored else "preset")
    lender = languages().get(voice.borrowed_from or "")
    accent = f", borrowed from {lender.name} and with its accent" if lender else ""
    return {
        "id": voice.id,
        "voice_id": voice.id,
        "object": "audio.voice",
        "name": voice.name,
        "model_id": voice.model,
        "language": voice.language,
        "gender": voice.gender,
        "description": f"{spoken}, {kind} voice{accent}",
        "licence": voice.licence,
        "restriction": voice.restriction,
        "borrowed_from": voice.borrowed_from,
        **stored,
    }


async def _listed(request: Request, service: Service) -> list[dict[str, Any]]:
    """Stored voices are real people's, so a caller without a key sees only the presets."""
    known, trusted = service.router_for(request), request.scope["vaak.trusted"]
    # A voice is downloaded when somebody first uses it, unless the server is offline.
    shows_downloads = service.shows_use_to(request) or service.settings.hf_hub_offline

    def is_downloaded(voice: Voice) -> bool | None:
        if not voice.speaker:
            return True
        return known.model_of(voice).backend.files.are_here(voice) if shows_downloads else None

    def read_from_disk() -> list[dict[str, Any]]:
        return [
            describe_voice(voice) | {"downloaded": is_downloaded(voice)}
            for voice in (known.voices() if trusted else known.presets)
        ]

    return await asyncio.to_thread(read_from_disk)


@router.get("/v1/voices")
async def voices(
    request: Request, service: InjectedService, model_id: str | None = None
) -> dict[str, Any]:
    named = {
        model.name for model in service.models if not model_id or model.card.answers_to(model_id)
    }
    return {
        "voices": [each for each in await _listed(request, service) if each["model_id"] in named]
    }


async def spoken_voices(request: Request, service: Service) -> list[dict[str, Any]]:
    """Clients fill a menu from this, so an id is listed once, for the model that speaks it."""
    by_id: dict[str, dict[str, Any]] = {}
    for voice in await _listed(request, service):
        first = by_id.setdefault(voice["id"], voice)
        if service.settings.hf_hub_offline and voice["downloaded"] and not first["downloaded"]:
            by_id[voice["id"]] = voice
    return list(by_id.values())


@router.get("/v1/audio/voices")
async def audio_voices(request: Request, service: InjectedService) -> dict[str, Any]:
    listed = await spoken_voices(request, service)
    return {"object": "list", "voices": listed, "data": listed}


@router.post("/v1/audio/voices")
async def add_voice(
    request: Request,
    service: InjectedService,
    name: Annotated[str, Form()],
    audio_sample: UploadFile,
    consent: Note = None,
    transcript: Note = None,
    language: Note = None,
) -> dict[str, Any]:
    async with service.transcriptions.slot(request_log_of(request).claimant):
        enrollment = Enrollment(name, await audio_sample.read(), transcript, language, consent)
        voice = await service.add_voice(enrollment, request)
    return describe_voice(voice)


@router.delete("/v1/audio/voices/{voice_id}")
async def delete_voice(voice_id: str, request: Request, service: InjectedService) -> dict[str, Any]:
    known = service.router_for(request)
    if known.is_preset(voice_id):
        raise BadInput(f"{voice_id!r} is a preset, and cannot be deleted.", param="voice_id")
    voice = await asyncio.to_thread(known.store.remove, voice_id, known.caller)
    return {"id": voice.id, "deleted": True, "object": "audio.voice.deleted"}
