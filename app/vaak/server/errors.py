"""Every failure in OpenAI's envelope, with the status that makes clients do the right thing."""

from __future__ import annotations

import json
import logging
import re
from typing import Any

from starlette.responses import Response

from vaak.errors import (
    BadInput,
    GenerationFailed,
    ModelUnavailable,
    NotFound,
    StorageFailed,
    VaakError,
)

log = logging.getLogger(__name__)

QUOTA_EXCEEDED = "quota_exceeded"

_STATUSES = ((NotFound, 404), (BadInput, 400), (ModelUnavailable, 503), (StorageFailed, 507))
_STATUS_BY_CODE = {
    "extra_missing": 501,
    "engine_down": 503,
    "engine_busy": 429,
    "voice_shared": 403,
}
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# These failures are told in Vaak's own words, and tell the caller what to do.
_OWN_WORDS = re.compile(r"extra_missing|still_downloading|engine_down|engine_busy|generation_\w+")
_PATH_OR_ADDRESS = re.compile(r"[/\\]")
_SUMMARIES = (
    (ModelUnavailable, "The model or voice cannot be loaded."),
    (StorageFailed, "The server cannot write to its disk."),
    (GenerationFailed, "The engine failed."),
)
_SEE_THE_LOG = "The server's log has the cause."


class HttpError(VaakError):
    """The server's own refusals, which the library knows nothing of."""

    def __init__(self, status: int, message: str, code: str, retry_after: int | None = None):
        super().__init__(message, code=code)
        self.status, self.retry_after = status, retry_after


def as_public_error(error: Exception) -> VaakError:
    """Every failure passes through here on its way to a caller.

    Messages are written for the operator, and may hold paths or what another program said. So
    unless one is known to be fit for a caller, the log gets it and the caller gets a summary.
    """
    if not isinstance(error, VaakError):
        log.error("Unexpected failure", exc_info=error)
        return VaakError("The server failed. Its log has the cause.", code="internal_error")
    if _is_for_callers(error):
        return error
    log.error("%s", error)
    for kind, summary in _SUMMARIES:
        if isinstance(error, kind):
            return kind(f"{error.summary or summary} {_SEE_THE_LOG}", code=error.code)
    return VaakError("The server failed. Its log has the cause.", code="internal_error")


def _is_for_callers(error: VaakError) -> bool:
    if isinstance(error, HttpError):
        return True
    has_path = _PATH_OR_ADDRESS.search(str(error))
    if isinstance(error, BadInput):
        # It may quote the request. But with no field at fault, it is one of the server's files.
        return not (has_path and error.__cause__ and error.param is None)
    quotes_its_cause = error.code == GenerationFailed.code and error.__cause__
    return bool(_OWN_WORDS.fullmatch(error.code)) and not (has_path or quotes_its_cause)


def public_cause(trouble: str) -> str:
    """For what an engine says is wrong with it, which is logged as it happens."""
    return "see the server's log" if _PATH_OR_ADDRESS.search(trouble) else trouble


def status_of(error: VaakError) -> int:
    if isinstance(error, HttpError):
        return error.status
    if error.code in _STATUS_BY_CODE:
        return _STATUS_BY_CODE[error.code]
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def describe(error: VaakError) -> dict[str, Any]:
    status = status_of(error)
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    about = {"message": str(error), "type": kind, "param": error.param, "code": error.code}
    return about | quota_wait(error)


def quota_wait(error: VaakError) -> dict[str, Any]:
    """For an error's body, because a message on a socket has no Retry-After."""
    if isinstance(error, HttpError) and error.code == QUOTA_EXCEEDED:
        return {"retry_after": error.retry_after}
    return {}


def error_response(error: VaakError) -> Response:
    return refusal(error, {"error": describe(error)})


def refusal(error: VaakError, body: object, status: int | None = None) -> Response:
    """With the headers that tell a client whether to try again."""
    status, headers = status or status_of(error), {}
    if isinstance(error, HttpError) and error.retry_after:
        headers["retry-after"] = str(error.retry_after)
    if error.code == "engine_busy":
        headers["retry-after"] = "1"
    if isinstance(error, ModelUnavailable | StorageFailed) and error.code != "still_downloading":
        headers["x-should-retry"] = "false"
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    return Response(json.dumps(body), status, headers, "application/json")


def engine_down(failure: str) -> HttpError:
    message = f"The engine is down: {public_cause(failure)}."
    return HttpError(503, message, "engine_down", retry_after=10)


def shutting_down() -> HttpError:
    return HttpError(503, "The server is shutting down.", "shutting_down", retry_after=1)
