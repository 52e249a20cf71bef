"""ElevenLabs' speech over HTTP and its two sockets, and its lists of voices and models."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from vaak.errors import VaakError
from vaak.server.dialect import Dialect, key_in, path_of
from vaak.server.dialects.vendors.elevenlabs import dictionaries, http, lists, sockets
from vaak.server.dialects.vendors.elevenlabs.fields import KEY_HEADER, status_name
from vaak.server.errors import refusal


def _claims(connection: HTTPConnection) -> bool:
    path = path_of(connection)
    if path in lists.SHARED_PATHS:
        return KEY_HEADER in connection.headers
    return path.startswith(("/v1/text-to-speech/", "/v1/voices/", "/v2/voices", dictionaries.PATH))


def _error_response(error: VaakError) -> Response:
    return refusal(error, {"detail": {"status": status_name(error), "message": str(error)}})


ELEVENLABS = Dialect(
    (http.router, sockets.router, lists.router, dictionaries.router),
    _claims,
    key_in(KEY_HEADER),
    _error_response,
    f"{KEY_HEADER}: KEY",
    takes_key_in_message=True,
)
