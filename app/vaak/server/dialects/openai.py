"""OpenAI's dialect, which Vaak's own routes share."""

from starlette.requests import HTTPConnection

from vaak.server.dialect import Dialect, bearer_key
from vaak.server.dialects import realtime, speech, text_socket
from vaak.server.errors import error_response

# A browser cannot put a header on a WebSocket, so OpenAI's clients send the key as a subprotocol.
_KEY_PROTOCOL = "openai-insecure-api-key."


def _key_of(connection: HTTPConnection) -> str:
    protocols = connection.scope.get("subprotocols", ())
    offered = next((each for each in protocols if each.startswith(_KEY_PROTOCOL)), "")
    return bearer_key(connection) or offered.removeprefix(_KEY_PROTOCOL)


OPENAI = Dialect(
    (speech.router, realtime.router, text_socket.router), lambda _: True, _key_of, error_response
)
