"""Our voices and models, in the shape of ElevenLabs' lists."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.routing import Match
from starlette.types import Scope

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.server.dialects.vendors.elevenlabs.fields import KEY_HEADER
from vaak.server.dialects.vendors.request import our_voice
from vaak.server.routes.voices import describe_voice, spoken_voices
from vaak.server.service import InjectedService
from vaak.server.sockets import Json
from vaak.text.languages import languages

SHARED_PATHS = ("/v1/voices", "/v1/models")


class _Route(APIRoute):
    """Where the path is ours too, only ElevenLabs' own key header leads here."""

    def matches(self, scope: Scope) -> tuple[Match, dict[str, Any]]:
        if self.path in SHARED_PATHS and KEY_HEADER not in Headers(scope=scope):
            return Match.NONE, {}
        match, child_scope = super().matches(scope)
        return match, dict(child_scope)


router = APIRouter(route_class=_Route, include_in_schema=False)


def _as_theirs(voice: Json) -> Json:
    return {
        "voice_id": voice["id"],
        "name": voice["name"],
        "category": "cloned" if "created_at" in voice else "premade",
        "description": voice["description"],
        "labels": {key: voice[key] for key in ("language", "gender") if voice[key]},
    }


@router.get("/v1/voices")
@router.get("/v2/voices")
async def voices(request: Request, service: InjectedService, search: str = "") -> Json:
    listed = map(_as_theirs, await spoken_voices(request, service))
    found = [e for e in listed if search.casefold() in f"{e['name']} {e['description']}".casefold()]
    return {"voices": found, "has_more": False, "total_count": len(found)}


@router.get("/v1/voices/{voice_id}")
async def voice(voice_id: str, request: Request, service: InjectedService) -> Json:
    """An id of theirs is found as the voice that stands in for it."""
    router = service.router_for(request)
    found = await router.find_voice(await our_voice(router, voice_id, None))
    return _as_theirs(describe_voice(found)) | {"voice_id": voice_id}


@router.get("/v1/models")
async def models(service: InjectedService) -> list[Json]:
    known = languages()
    return [
        {
            "model_id": model.name,
            "name": model.name,
            "can_do_text_to_speech": True,
            "maximum_text_length_per_request": MAX_INPUT_CHARACTERS,
            "languages": [
                {"language_id": code, "name": known[code].name if code in known else code}
                for code in dict.fromkeys(voice.language for voice in model.catalog.presets)
            ],
        }
        for model in service.models
    ]
