"""No key or socket keeps the others out, and a context with nothing to say holds nothing."""

import asyncio
import json
import threading

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.signals import tone
from tests.support.sockets import STREAM, send, until
from vaak.scheduling import Claim, Claimant, next_claim
from vaak.server.admission import Admission

CARTESIA = "/tts/websocket"


def say(socket, context, text, **fields):
    socket.send(json.dumps({"context_id": context, "transcript": text, **fields}))


def claims(key, connection, count, **fields):
    return [Claim(Claimant(key, connection), **fields) for _ in range(count)]


@pytest.mark.parametrize("keys", [None, "one", "one,two"])
def test_a_socket_may_fill_the_slots_and_the_queue_and_another_caller_still_speaks(serve, keys):
    engine = ToneEngine(lambda u: hanging(u) if "ever" in u.text else [tone(0.5)])
    server = serve(engine, vaak_api_key=keys)
    server.http.headers["authorization"] = f"Bearer {(keys or 'none').split(',')[-1]}"
    with server.socket(CARTESIA, additional_headers={"x-api-key": "one"}) as socket:
        for context in range(64):
            say(socket, str(context), "Go on for ever.")
        streams = server.server.service.streams
        eventually(lambda: (streams.live, streams.queued, streams.slots) == (8, 16, 8))
        assert server.speak().status_code == 200
        assert server.speak(stream=False).status_code == 200


async def test_keys_get_equal_shares_however_many_connections_they_have():
    admission = Admission(lambda: 6, None, 60)
    many = [Claim(Claimant("many", str(number))) for number in range(6)]
    for claim in many:
        await admission.acquire(claim)
        claim.resume()
    waits = [asyncio.create_task(admission.acquire(each)) for each in claims("few", "socket", 6)]
    await asyncio.sleep(0)
    assert list(map(admission.renew, many)) == [False] * 3 + [True] * 3
    assert (admission.live, admission.queued) == (6, 3)

    # The streams that gave way take turns with the others of their key.
    resumed = asyncio.create_task(admission.acquire(many[0]))
    await asyncio.sleep(0)
    assert not admission.renew(many[3])
    await resumed
    for wait in waits:
        wait.cancel()


def test_one_slot_goes_to_a_newcomer_before_a_sockets_next_context():
    waiting = []
    for claim in claims("", "busy", 3) + claims("", "new", 1):
        claim.count_ahead(claims("", "busy", 1) + waiting)
        waiting.append(claim)
    assert next_claim(waiting, []) is waiting[-1]


def test_files_yield_to_listeners_but_keep_one_slot():
    file, listener = Claim(Claimant("books"), has_listener=False), Claim(Claimant("calls", "a"))
    calls = claims("calls", "a", 5)
    assert next_claim([listener, file], calls) is file
    assert (
        next_claim([file, listener], calls + claims("books", "", 1, has_listener=False)) is listener
    )


def test_a_context_with_nothing_to_say_leaves_its_keys_stream_free(serve, tmp_path):
    (keys := tmp_path / "keys").write_text("one-0123456789ab streams=1")
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    server.http.headers.update(key := {"authorization": "Bearer one-0123456789ab"})
    with server.socket(STREAM, additional_headers=key) as socket:
        for context, text in (("empty", " "), ("begun", "Half a"), ("a", "One is here. And then")):
            send(socket, "input.text", text=text, context_id=context)
        until(socket, "audio.done")
        assert server.speak().status_code == 200
        send(socket, "input.done", context_id="a")
        assert until(socket, "session.done")[-1]["total_sentences"] == 2


def test_a_drain_waits_for_a_reply_in_progress_and_not_for_an_empty_context(serve):
    server = serve(engine := ToneEngine(), vaak_drain_seconds=3600)

    def kinds_until(last):
        return [each["type"] for each in until(socket, last)]

    with server.socket(CARTESIA) as socket:
        say(socket, "empty", " ", **{"continue": True})
        say(socket, "reply", "The first part.", flush=True, **{"continue": True})
        kinds_until("flush_done")
        server.server.drain()
        assert server.speak().status_code == 503
        assert not server.server.service.is_idle
        say(socket, "reply", "The second part.")
        assert set(kinds_until("done")) == {"chunk", "done"}
        eventually(lambda: not server.thread.is_alive())
    assert engine.texts == ["The first part.", "The second part."]


def test_a_drain_lets_all_of_sarvams_inputs_finish(serve):
    go_on = threading.Event()
    server = serve(engine := ToneEngine(lambda _: [go_on, tone(0.1)]))
    with server.raw('{"inputs": ["One.", "Two."]}', path="/text-to-speech") as connection:
        eventually(lambda: engine.active)
        server.server.drain()
        go_on.set()
        assert connection.recv(12) == b"HTTP/1.1 200"
