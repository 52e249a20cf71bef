"""GET /v1/audio/quotas: what is left of the caller's own."""

from __future__ import annotations

from typing import Any

from fastapi import APIRouter, Request

from vaak.server.request_log import request_log_of
from vaak.server.service import InjectedService

router = APIRouter()


@router.get("/v1/audio/quotas")
async def quotas(request: Request, service: InjectedService) -> dict[str, Any]:
    usage = service.usage_of(request_log_of(request).key)
    listed = [each._asdict() | {"left": usage.left(each)} for each in usage.quotas()]
    return {"object": "list", "data": listed}
