"""The ASGI apps: the real one, and the one that answers until the synthesizer is open."""

from __future__ import annotations

from collections.abc import Sequence

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp

import vaak
from vaak.errors import BadInput, VaakError
from vaak.server.dialect import Dialect, dialect_of
from vaak.server.dialects.openai import OPENAI
from vaak.server.dialects.vendors.cartesia import CARTESIA
from vaak.server.dialects.vendors.elevenlabs import ELEVENLABS
from vaak.server.dialects.vendors.hooks import HOOKS
from vaak.server.dialects.vendors.sarvam import SARVAM
from vaak.server.errors import HttpError
from vaak.server.http.auth import AuthMiddleware
from vaak.server.http.middleware import BodyLimitMiddleware, ErrorMiddleware, RequestLogMiddleware
from vaak.server.readiness import Readiness
from vaak.server.request_log import request_log_of
from vaak.server.routes import consents, playground, preview, status, transcriptions, voices
from vaak.server.service import Service
from vaak.server.starting import StartingApp
from vaak.server.tracing import Tracing
from vaak.settings import Settings

_EXPOSED = [
    *("x-request-id", "x-sample-rate", "x-channels", "retry-after"),
    *("x-vaak-warnings", "x-vaak-warning-count", "x-vaak-left-out", "x-vaak-left-out-count"),
]
# The first that claims a request has it.
DIALECTS = (SARVAM, ELEVENLABS, CARTESIA, HOOKS, OPENAI)


def create_app(service: Service, dialects: Sequence[Dialect] = DIALECTS) -> FastAPI:
    settings = service.settings
    tracing = Tracing(settings.vaak_otlp_endpoint, vaak.__version__)
    app = FastAPI(
        title="Vaak",
        version=vaak.__version__,
        docs_url=None,  # FastAPI's pages load their scripts from elsewhere.
        redoc_url=None,
        middleware=[
            Middleware(RequestLogMiddleware, service, dialects, tracing.tracer),
            *_cors(settings),
            Middleware(ErrorMiddleware, service),
            Middleware(AuthMiddleware, service),
            Middleware(BodyLimitMiddleware, settings.vaak_send_seconds, service.bodies),
        ],
        exception_handlers={HTTPException: _http_error, RequestValidationError: _invalid},
    )
    app.state.service, app.state.tracing = service, tracing
    app.state.readiness = Readiness(service.models, settings)
    for dialect in dialects:
        for router in dialect.routers:
            app.include_router(router)
    for routes in (voices, consents, status, transcriptions, playground, preview):
        app.include_router(routes.router)
    return app


async def close_app(app: FastAPI) -> None:
    await app.state.readiness.aclose()
    await app.state.tracing.aclose()


def create_starting_app(settings: Settings) -> ASGIApp:
    app: ASGIApp = StartingApp(DIALECTS, vaak.__version__)
    for kind, arguments, options in _cors(settings):
        app = kind(app, *arguments, **options)
    return app


def _cors(settings: Settings) -> list[Middleware]:
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.vaak_cors_origins,
        allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
        allow_headers=["*"],
        expose_headers=_EXPOSED,
        allow_private_network=True,
    )
    return [cors] if settings.vaak_cors_origins else []


async def _http_error(request: Request, error: HTTPException) -> Response:
    # FastAPI calls anything that goes wrong while it reads a form a 400.
    if isinstance(error.__cause__, VaakError | ClientDisconnect):
        raise error.__cause__
    code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "invalid_request")
    hint = " Speech is at POST /v1/audio/speech." if error.status_code == 404 else ""
    refusal = HttpError(error.status_code, f"{error.detail.rstrip('.')}.{hint}", code)
    request_log_of(request).failed(refusal)
    response = dialect_of(request.scope).error_response(refusal)
    response.headers.update(error.headers or {})
    return response


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    raise BadInput.from_validation({**each, "loc": each["loc"][1:2]} for each in error.errors())
