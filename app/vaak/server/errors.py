"""Every failure in OpenAI's envelope, with the status that makes clients do the right thing."""

from __future__ import annotations

import json
import logging
from typing import Any

from starlette.responses import Response

from vaak.errors import BadInput, ModelUnavailable, NotFound, StorageFailed, VaakError

log = logging.getLogger(__name__)

_STATUSES = ((NotFound, 404), (BadInput, 400), (ModelUnavailable, 503), (StorageFailed, 507))
_STATUS_BY_CODE = {"extra_missing": 501, "engine_down": 503}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class HttpError(VaakError):
    """The server's own refusals, which the library knows nothing of."""

    def __init__(self, status: int, message: str, code: str, retry_after: int | None = None):
        super().__init__(message, code=code)
        self.status, self.retry_after = status, retry_after


def as_public_error(error: Exception) -> VaakError:
    """A bug is logged in full, and its details stay out of the reply."""
    if isinstance(error, VaakError):
        return error
    log.error("Unexpected failure", exc_info=error)
    return VaakError("The server failed. Its log has the cause.", code="internal_error")


def status_of(error: VaakError) -> int:
    if isinstance(error, HttpError):
        return error.status
    if error.code in _STATUS_BY_CODE:
        return _STATUS_BY_CODE[error.code]
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def describe(error: VaakError) -> dict[str, Any]:
    status = status_of(error)
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    return {"message": str(error), "type": kind, "param": error.param, "code": error.code}


def error_response(error: VaakError) -> Response:
    return refusal(error, {"error": describe(error)})


def refusal(error: VaakError, body: object, status: int | None = None) -> Response:
    """With the headers that tell a client whether to try again."""
    status, headers = status or status_of(error), {}
    if isinstance(error, HttpError) and error.retry_after:
        headers["retry-after"] = str(error.retry_after)
    if isinstance(error, ModelUnavailable | StorageFailed) and error.code != "still_downloading":
        headers["x-should-retry"] = "false"
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    return Response(json.dumps(body), status, headers, "application/json")


def engine_down(failure: str) -> HttpError:
    return HttpError(503, f"The engine is down: {failure}.", "engine_down", retry_after=10)


def shutting_down() -> HttpError:
    return HttpError(503, "The server is shutting down.", "shutting_down", retry_after=1)
