"""OpenAI's dialect, which Vaak's own routes share."""

from starlette.requests import HTTPConnection

from vaak.server.dialect import Dialect, bearer_key, subprotocol_key
from vaak.server.dialects import realtime, speech, text_socket
from vaak.server.errors import error_response
from vaak.server.routes import dictionaries, quotas


def _key_of(connection: HTTPConnection) -> str:
    return bearer_key(connection) or subprotocol_key(connection, "openai-insecure-api-key.")


OPENAI = Dialect(
    (speech.router, realtime.router, text_socket.router, dictionaries.router, quotas.router),
    lambda _: True,
    _key_of,
    error_response,
)
