"""The page at /, and what it needs to know of the model."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse

from vaak.audio.encode import FORMATS
from vaak.errors import NotFound
from vaak.files import asset
from vaak.server.service import InjectedService
from vaak.text.languages import languages

router = APIRouter(include_in_schema=False)

_POLICY = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; media-src blob:; frame-ancestors 'none'"
    ),
    "cache-control": "no-cache",
}


@router.get("/")
async def page() -> FileResponse:
    return FileResponse(asset("playground", "index.html"), headers=_POLICY)


@router.get("/playground/model.json")
async def model(service: InjectedService) -> dict[str, Any]:
    models = service.models
    info = models.default.info
    shown = {"code", "name", "native_name", "sample"}
    return {
        "model": info.model,
        "device": info.device,
        "clones": any(each.capabilities.clones for each in models),
        "styles": models.default.card.styles,
        "models": {
            each.name: {
                "clones": each.capabilities.clones,
                "styles": each.card.styles,
                "takes_pitch": each.capabilities.takes_pitch,
                "blends": each.capabilities.blends,
                "speakers": {voice.id: voice.speaker for voice in each.catalog.presets},
            }
            for each in models
        },
        "formats": list(FORMATS),
        "default_voice": models.default.catalog.default,
        "languages": [language.model_dump(include=shown) for language in languages().values()],
    }


@router.get("/playground/{name}")
async def part(name: str) -> FileResponse:
    for path in asset("playground").iterdir():
        if path.name == name:
            return FileResponse(path, headers=_POLICY)
    raise NotFound("The playground has no such file.")
