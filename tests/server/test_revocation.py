"""What happens to work that is under way when the key file changes."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosedError

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import SPEECH
from tests.support.sockets import REALTIME, STREAM, response, send, until
from vaak.server.keys import KeyRing, digest_of
from vaak.server.revocation import until_revoked
from vaak.settings import Settings

LEAVES, STAYS = (
    {"authorization": f"Bearer {key}"} for key in ("leaves-0123456789ab", "stays-0123456789ab")
)
TEXT = "Go on for ever. "
# Each socket, and the messages that begin its speech.
SOCKETS = {
    STREAM: [{"type": "input.text", "text": TEXT}],
    REALTIME: [{"type": "response.create", "response": response(TEXT)}],
    "/tts/websocket": [{"transcript": TEXT, "context_id": "a", "continue": True}],
    "/text-to-speech/ws": [
        {"type": "config", "data": {}},
        {"type": "text", "data": {"text": TEXT}},
    ],
    "/v1/text-to-speech/default/stream-input": [{"text": TEXT}],
    "/v1/text-to-speech/default/multi-stream-input": [{"text": TEXT, "context_id": "a"}],
}


@pytest.fixture
def keys(tmp_path):
    (path := tmp_path / "keys").write_text("leaves-0123456789ab\nstays-0123456789ab\n")
    return path


def last_words(socket):
    messages = []
    with pytest.raises(ConnectionClosedError, match="1008"):
        messages.extend(iter(lambda: socket.recv(30), None))
    return messages[-1]


def test_every_socket_is_told_and_closed_whether_it_speaks_or_is_idle(serve, keys):
    server = serve(engine := ToneEngine(hanging), vaak_api_key_file=keys)
    with ExitStack() as stack:
        sockets = []
        for path, messages in [*SOCKETS.items(), *((path, []) for path in SOCKETS)]:
            sockets.append(stack.enter_context(server.socket(path, additional_headers=LEAVES)))
            for message in messages:
                sockets[-1].send(json.dumps(message))
        kept = stack.enter_context(server.socket(STREAM, additional_headers=STAYS))
        eventually(lambda: engine.active == len(SOCKETS))
        keys.write_text("bad line\nstays-0123456789ab\n")
        for socket in sockets:
            assert "has been revoked" in last_words(socket)
        assert engine.active == 0
        send(kept, "input.text", text=TEXT)
        assert until(kept, "bytes")


def test_requests_stop_when_the_only_keys_are_deleted(serve, keys):
    server = serve(engine := ToneEngine(hanging), vaak_api_key_file=keys)

    def begin(body, length=None, path=SPEECH):
        head = f"Authorization: Bearer leaves-0123456789ab\r\nContent-Length: {length or len(body)}"
        return server.raw(body, head, path)

    with (
        ThreadPoolExecutor(1) as threads,
        begin('{"input": "Hi.", "stream_format": "sse"}') as events,
        begin('{"input": "Hi."}') as audio,
        begin('{"input": ', 100) as unfinished,
    ):
        file = threads.submit(
            server.http.post, "/text-to-speech", json={"text": TEXT}, headers=LEAVES
        )
        eventually(lambda: engine.active == 3)
        keys.unlink()
        assert file.result().json()["error"]["code"] == "invalid_api_key_error"
        assert b"invalid_api_key" in events.makefile("rb").read()
        assert not audio.makefile("rb").read().endswith(b"0\r\n\r\n")
        assert unfinished.recv(12) == b"HTTP/1.1 401"
    assert server.speak().status_code == 401


async def test_a_save_in_several_steps_ends_nothing(keys):
    ring, stays = KeyRing(Settings.load(vaak_api_key_file=keys)), digest_of(b"stays-0123456789ab")
    async with until_revoked(ring, ring.find(stays)):
        keys.rename(swapped := keys.with_name("swapped"))
        waiting = asyncio.create_task(ring.wait_for(stays))
        await asyncio.sleep(0.6)
        keys.write_text("sta")
        assert ring.find(stays) is None
        keys.unlink()
        keys.symlink_to(swapped)
        assert (await waiting).digest == stays
        await asyncio.sleep(0.1)
