"""OpenAI's voice consents: /v1/audio/voice_consents."""

from __future__ import annotations

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, UploadFile
from pydantic import BaseModel

from vaak.server.request_log import request_log_of
from vaak.server.service import InjectedService
from vaak.voices.consents import Consent

router = APIRouter(prefix="/v1/audio/voice_consents")

_OBJECT = "audio.voice_consent"


class ConsentChange(BaseModel):
    name: str


def _describe(consent: Consent) -> dict[str, Any]:
    return {
        "object": _OBJECT,
        **consent.model_dump(include={"id", "name", "language", "created_at"}),
    }


@router.post("")
async def add_consent(
    request: Request,
    service: InjectedService,
    name: Annotated[str, Form()],
    language: Annotated[str, Form()],
    recording: UploadFile,
) -> dict[str, Any]:
    known = service.router_for(request)
    async with service.transcriptions.slot(request_log_of(request).claimant):
        details = name, language, await recording.read(), known.caller
        return _describe(await asyncio.to_thread(known.store.consents.add, *details))


@router.get("")
async def list_consents(
    request: Request,
    service: InjectedService,
    after: str = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> dict[str, Any]:
    known = service.router_for(request)
    consents = await asyncio.to_thread(known.store.consents.newest_first, known.caller)
    rest = [each for each in consents if not after or each.id < after]
    page = rest[:limit]
    return {
        "object": "list",
        "data": list(map(_describe, page)),
        "first_id": page[0].id if page else None,
        "last_id": page[-1].id if page else None,
        "has_more": len(rest) > limit,
    }


@router.get("/{consent_id}")
async def get_consent(
    consent_id: str, request: Request, service: InjectedService
) -> dict[str, Any]:
    known = service.router_for(request)
    return _describe(await asyncio.to_thread(known.store.consents.get, consent_id, known.caller))


@router.post("/{consent_id}")
async def rename_consent(
    consent_id: str, change: ConsentChange, request: Request, service: InjectedService
) -> dict[str, Any]:
    known = service.router_for(request)
    rename = known.store.consents.rename
    return _describe(await asyncio.to_thread(rename, consent_id, change.name, known.caller))


@router.delete("/{consent_id}")
async def delete_consent(
    consent_id: str, request: Request, service: InjectedService
) -> dict[str, Any]:
    known = service.router_for(request)
    await asyncio.to_thread(known.store.consents.remove, consent_id, known.caller)
    return {"id": consent_id, "object": _OBJECT, "deleted": True}
