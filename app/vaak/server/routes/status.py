"""Probes, health, metrics and the list of models."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST

from vaak.models.model import Model
from vaak.server.admission import Admission
from vaak.server.errors import public_cause
from vaak.server.readiness import Readiness
from vaak.server.request_log import request_log_of
from vaak.server.service import InjectedService, Service
from vaak.server.slots import StreamSlots

router = APIRouter()


@router.get("/livez")
@router.head("/livez", include_in_schema=False)
async def livez() -> dict[str, str]:
    """It answers for as long as the process does."""
    return {"status": "alive"}


@router.get("/readyz")
@router.head("/readyz", include_in_schema=False)
async def readyz(request: Request, service: InjectedService) -> JSONResponse:
    """200 while the default voice and those of VAAK_PRELOAD can speak. The log says why not."""
    readiness: Readiness = request.app.state.readiness
    if not service.is_draining:
        readiness.tend()
    status = "draining" if service.is_draining else readiness.status
    return JSONResponse({"status": status}, 200 if status == "ready" else 503)


@router.get("/health")
@router.head("/health", include_in_schema=False)
async def health(request: Request, service: InjectedService) -> JSONResponse:
    """It needs no key, so the load, which tells of others' use, is only for those who see all."""
    shows_use = service.shows_use_to(request)
    registry, streams = service.models, service.streams
    info, failure = registry.default.info, registry.trouble()
    status = "failed" if failure else "draining" if service.is_draining else "ok"
    report = {
        "status": status,
        **({"error": public_cause(failure)} if failure else {}),
        "version": request.app.version,
        "model": info.model,
        "chosen_because": registry.reason,
        "engine": info.backend,
        "device": info.device,
        "precision": info.precision,
        **info.details,
        **({"streams": _load(streams)} if shows_use else {}),
        "models": [await _health_of(each, service, shows_use) for each in registry],
    }
    return JSONResponse(report, 200 if status == "ok" else 503)


async def _health_of(model: Model, service: Service, shows_use: bool) -> dict[str, Any]:
    """A model is loaded, and its slots are measured, when somebody first uses it."""
    row: dict[str, Any] = {"model": model.name, "status": "ok", "revision": await model.revision()}
    if model.trouble():
        row["status"] = "failed"
    elif model.load_failure:
        row |= {"status": "load failed", "error": model.load_failure}
    elif shows_use and not model.is_loaded:
        row["status"] = "not loaded"
    if shows_use:
        row["streams"] = _load(service.streams.of[model])
    return row


def _load(streams: StreamSlots | Admission) -> dict[str, int]:
    return {"live": streams.live, "queued": streams.queued, "max": streams.slots}


@router.get("/metrics", response_class=Response)
async def metrics(request: Request, service: InjectedService) -> Response:
    shown = await service.metrics.render(request_log_of(request).key)
    return Response(shown, media_type=CONTENT_TYPE_LATEST)


def _model(name: str, service: Service) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": service.started_at, "owned_by": "vaak"}


def _models(service: Service) -> list[dict[str, Any]]:
    return [_model(each.name, service) for each in service.models]


@router.get("/v1/models")
async def models(service: InjectedService) -> dict[str, Any]:
    return {"object": "list", "data": _models(service)}


@router.get("/v1/audio/models")
async def audio_models(service: InjectedService) -> dict[str, Any]:
    return {"models": _models(service)}


@router.get("/v1/models/{name:path}")
async def model(name: str, service: InjectedService) -> dict[str, Any]:
    """Any name that would speak is found: clients check theirs before they use it."""
    service.models.check_model_name(name)
    return _model(name, service)
