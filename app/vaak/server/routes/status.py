"""Health, metrics and the list of models."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST

from vaak.server.service import Served, Service

router = APIRouter()


@router.get("/health")
@router.head("/health", include_in_schema=False)
async def health(service: Served) -> JSONResponse:
    studio, streams = service.studio, service.streams
    info, failure = studio.engine.info, studio.engine.failure()
    status = "failed" if failure else "draining" if streams.draining else "ok"
    report = {
        "status": status,
        **({"error": failure} if failure else {}),
        "model": info.model,
        "chosen_because": studio.reason,
        "engine": info.backend,
        "device": info.device,
        "precision": info.precision,
        **info.details,
        "streams": {"live": streams.live, "queued": streams.queued, "max": streams.slots},
    }
    return JSONResponse(report, 200 if status == "ok" else 503)


@router.get("/metrics", response_class=Response)
async def metrics(service: Served) -> Response:
    return Response(service.metrics.render(), media_type=CONTENT_TYPE_LATEST)


def _model(name: str, service: Service) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": service.started_at, "owned_by": "vaak"}


@router.get("/v1/models")
async def models(service: Served) -> dict[str, Any]:
    return {"object": "list", "data": [_model(service.studio.card.name, service)]}


@router.get("/v1/audio/models")
async def audio_models(service: Served) -> dict[str, Any]:
    return {"models": [_model(service.studio.card.name, service)]}


@router.get("/v1/models/{name:path}")
async def model(name: str, service: Served) -> dict[str, Any]:
    """Any name speaks, so any name is found: clients check theirs before they use it."""
    return _model(name, service)
