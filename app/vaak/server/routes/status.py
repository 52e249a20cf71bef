"""Health, metrics and the list of models."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST

from vaak.models.registry import Model
from vaak.server.service import InjectedService, Service, request_log_of

router = APIRouter()


@router.get("/health")
@router.head("/health", include_in_schema=False)
async def health(service: InjectedService) -> JSONResponse:
    registry, streams = service.synthesizer.registry, service.streams
    info, failure = registry.default.engine.info, registry.trouble()
    status = "failed" if failure else "draining" if service.is_draining else "ok"
    report = {
        "status": status,
        **({"error": failure} if failure else {}),
        "model": info.model,
        "chosen_because": registry.reason,
        "engine": info.backend,
        "device": info.device,
        "precision": info.precision,
        **info.details,
        "streams": {"live": streams.live, "queued": streams.queued, "max": streams.slots},
        "models": [_health_of(each, service) for each in registry],
    }
    return JSONResponse(report, 200 if status == "ok" else 503)


def _health_of(model: Model, service: Service) -> dict[str, Any]:
    admission = service.streams.of[model]
    return {
        "model": model.name,
        "status": "failed" if model.trouble() else "ok" if model.is_loaded else "not loaded",
        "streams": {"live": admission.live, "queued": admission.queued, "max": admission.slots},
    }


@router.get("/metrics", response_class=Response)
async def metrics(request: Request, service: InjectedService) -> Response:
    return Response(
        service.metrics.render(request_log_of(request).key), media_type=CONTENT_TYPE_LATEST
    )


def _model(name: str, service: Service) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": service.started_at, "owned_by": "vaak"}


def _models(service: Service) -> list[dict[str, Any]]:
    return [_model(each.name, service) for each in service.synthesizer.registry]


@router.get("/v1/models")
async def models(service: InjectedService) -> dict[str, Any]:
    return {"object": "list", "data": _models(service)}


@router.get("/v1/audio/models")
async def audio_models(service: InjectedService) -> dict[str, Any]:
    return {"models": _models(service)}


@router.get("/v1/models/{name:path}")
async def model(name: str, service: InjectedService) -> dict[str, Any]:
    """Any name speaks, so any name is found: clients check theirs before they use it."""
    return _model(name, service)
