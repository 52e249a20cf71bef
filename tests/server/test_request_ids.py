"""A caller's id is returned and logged, stays text, and never joins two requests."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH
from tests.support.signals import tone
from tests.support.sockets import STREAM, send, until
from vaak.server.request_log import RequestLog

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
LEAVES, STAYS = "leaves-0123456789abcdef", "stays-0123456789abcdef"


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "vaak")

    def lines():
        return [each for each in caplog.records if each.name == "vaak.request"]

    return lambda count: eventually(lambda: len(lines()) >= count and lines())


def test_the_id_is_logged_with_the_keys_name_the_voice_and_the_model(serve, logged, tmp_path):
    (keys := tmp_path / "keys").write_text(f"{STAYS} name=collections")
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    server.http.headers.update(
        {
            "authorization": f"Bearer {STAYS}",
            "x-request-id": "call-7",
            "traceparent": f"00-{TRACE}-00f067aa0ba902b7-01",
        }
    )
    assert server.speak("Private words.", voice="hi_male").headers["x-request-id"] == "call-7"
    line = logged(1)[0].getMessage()
    wanted = f"id=call-7 key=collections voice=hi_male model=svara trace_id={TRACE}"
    assert set(wanted.split()) <= set(line.split())
    assert "Private" not in line
    assert STAYS not in line


def test_every_dialect_returns_it_on_routes_and_sockets(serve):
    server, given = serve(ToneEngine()), {"x-request-id": "call-7"}
    for path in (SPEECH, "/text-to-speech", "/tts/sse", "/v1/text-to-speech/any", "/hooks/vapi"):
        assert server.http.post(path, headers=given, json={}).headers["x-request-id"] == "call-7"
    elevenlabs = "/v1/text-to-speech/default/stream-input"
    for path in (STREAM, "/v1/realtime", "/text-to-speech/ws", "/tts/websocket", elevenlabs):
        with server.socket(path, additional_headers=given) as socket:
            assert socket.response.headers["x-request-id"] == "call-7"


@pytest.mark.parametrize("unfit", [b"a" * 129, b"a key=boss", b'a"b', b"a\tb", "आ".encode()])
def test_an_unfit_id_is_replaced_and_the_request_is_served(serve, logged, unfit):
    headers = {"x-request-id": unfit, "traceparent": unfit, "tracestate": unfit}
    reply = serve(ToneEngine()).http.post(SPEECH, json={"input": "Hello."}, headers=headers)
    facts = logged(1)[0].facts
    assert (reply.status_code, facts["given_id"]) == (200, "unfit")
    assert facts["id"] == reply.headers["x-request-id"]
    assert facts["id"].startswith("req_")
    assert "trace_id" not in facts


def test_no_value_passes_for_another_field_or_line(logged):
    facts = {"voice": "आशा outcome=failed", "cause": "one\ntwo\u2028three"}
    RequestLog(given_id="key=boss", facts=facts).write("/route")
    line = logged(1)[0].getMessage()
    assert line.startswith('id="key=boss" route=/route outcome=ok voice="आशा outcome=failed" ')
    assert line.splitlines() == [line]


@pytest.mark.parametrize("headers", [{}, {"x-request-id": "call-7"}])
def test_each_turn_names_its_socket(serve, logged, headers):
    with serve(ToneEngine()).socket(STREAM, additional_headers=headers) as socket:
        for _ in range(2):
            send(socket, "input.text", text="Hello there.")
            send(socket, "input.done")
            until(socket, "session.done")
    first, second, whole = (each.facts for each in logged(3))
    assert first["id"] == second["id"] == whole["id"] == socket.response.headers["x-request-id"]
    assert first["socket"] == second["socket"] == whole.get("own_id", whole["id"])
    assert first["own_id"] != second["own_id"]
    assert (first["voice"], first["model"]) == ("en_female", "svara")


def test_requests_with_one_id_are_different_claimants():
    assert RequestLog(given_id="same").claimant != RequestLog(given_id="same").claimant


def test_revoking_a_key_spares_another_keys_request_with_the_same_id(serve, tmp_path):
    (keys := tmp_path / "keys").write_text(f"{LEAVES}\n{STAYS}")
    go_on = threading.Event()
    server = serve(engine := ToneEngine(lambda _: [tone(0.5), go_on]), vaak_api_key_file=keys)

    def speak(key):
        headers = {"authorization": f"Bearer {key}", "x-request-id": "same"}
        body = json.dumps({"input": "Hello.", "stream": False})
        return server.http.post(SPEECH, content=body, headers=headers).status_code

    with ThreadPoolExecutor(2) as threads:
        leaves, stays = threads.submit(speak, LEAVES), threads.submit(speak, STAYS)
        eventually(lambda: engine.active == 2)
        keys.write_text(STAYS)
        assert leaves.result(30) == 401
        go_on.set()
        assert stays.result(30) == 200
