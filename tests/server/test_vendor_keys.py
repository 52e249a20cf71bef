"""The ways in which a browser, which can set no header, sends a vendor's socket its key."""

import json

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from tests.support.fakes import ToneEngine

ONE, MANY = (
    f"/v1/text-to-speech/default/{route}" for route in ("stream-input", "multi-stream-input")
)


def test_sarvams_key_may_be_a_subprotocol(serve):
    server = serve(ToneEngine(), vaak_api_key="key")
    with server.socket("/text-to-speech/ws", subprotocols=["api-subscription-key.key"]) as socket:
        assert socket.subprotocol == "api-subscription-key.key"
    with pytest.raises(InvalidStatus, match="403"):
        server.socket("/text-to-speech/ws", subprotocols=["api-subscription-key.wrong"])


@pytest.mark.parametrize(
    ("path", "key"),
    [
        (ONE, {"xi-api-key": "key"}),
        (ONE, {"authorization": "Bearer key"}),
        (MANY, {"xi_api_key": "key"}),
    ],
)
def test_elevenlabs_key_may_come_in_the_first_message(serve, path, key):
    server = serve(engine := ToneEngine(), vaak_api_key="key")
    with server.socket(path) as socket:
        socket.send(json.dumps({"text": "Hello there.", **key}))
        socket.send(json.dumps({"text": "", "close_socket": True}))
        assert json.loads(list(socket)[-1])["isFinal"]
    assert engine.texts == ["Hello there."]
    server.http.headers["authorization"] = "Bearer key"
    assert server.metric('vaak_key_characters_total{key="unnamed"}') == 12


@pytest.mark.parametrize(
    "first",
    [
        '{"text": "Hi. ", "xi_api_key": "wrong"}',
        '{"text": "Hi. ", "xi_api_key": 1}',
        "[",
        b"",
        None,
    ],
)
def test_without_it_nothing_is_spoken_or_told(serve, first):
    server = serve(engine := ToneEngine(), vaak_api_key="key", vaak_idle_seconds=0.3)
    with server.socket(f"{MANY}?output_format=wrong") as socket:
        if first is not None:
            socket.send(first)
        assert json.loads(socket.recv(30))["error"] == "invalid_api_key"
        with pytest.raises(ConnectionClosedError, match="1008"):
            socket.recv(30)
    assert not engine.asked


def test_a_socket_with_no_key_yet_cannot_hold_a_large_message(serve):
    server = serve(ToneEngine(), vaak_api_key="key")
    with server.socket(ONE) as socket, pytest.raises(ConnectionClosedError):
        socket.send(json.dumps({"xi_api_key": "key", "padding": "a" * (1 << 20)}))
        socket.recv(30)


def test_a_keyless_server_still_refuses_a_page_from_elsewhere(serve):
    with pytest.raises(InvalidStatus, match="403"):
        serve(ToneEngine()).socket(ONE, origin="https://elsewhere.example")
