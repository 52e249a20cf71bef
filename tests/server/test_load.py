"""Admission, limits, slow clients, a failing engine and shutting down."""

import asyncio
import itertools
import json
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings

from tests.support import eventually
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, hanging, spoken
from tests.support.servers import SPEECH
from tests.support.signals import decoded, pitch, tone
from vaak.logs import JsonLines

HELLO = json.dumps({"input": "Hello there.", "response_format": "pcm"})


def test_requests_at_once_each_get_only_their_own_audio(serve):
    server = serve(ToneEngine(lambda u: [tone(0.2, 100 * len(u.text)), 0.05] * 3))
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda length: server.speak("a" * length), range(10, 18)))
    for length, reply in enumerate(replies, 10):
        thirds = decoded(reply.content, "f32").reshape(3, -1)
        assert list(map(pitch, thirds)) == [100 * length] * 3


def test_beyond_the_slots_is_a_queue_and_beyond_that_a_429(serve):
    go_on = threading.Event()
    engine = ToneEngine(lambda _: [tone(0.5), go_on])
    server = serve(engine, vaak_max_streams=1, vaak_max_queue=1, vaak_queue_seconds=60)
    with ThreadPoolExecutor(2) as threads:
        admitted = [threads.submit(server.speak) for _ in range(2)]
        eventually(lambda: server.streams() == {"live": 1, "queued": 1, "max": 1})
        assert server.metric("vaak_live_streams") == server.metric("vaak_queued_streams") == 1
        refused = server.speak()
        go_on.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
    assert [each.result().status_code for each in admitted] == [200, 200]
    assert engine.most_active == 1


def test_the_wait_is_short_and_a_client_may_leave_while_queued(serve):
    engine = ToneEngine(hanging)
    server = serve(engine, vaak_max_streams=1, vaak_queue_seconds=1)
    with server.raw(HELLO):
        eventually(lambda: engine.active)
        with server.raw(HELLO):
            eventually(lambda: server.streams()["queued"])
        eventually(
            lambda: server.metric(f'vaak_requests_total{{outcome="cancelled",route="{SPEECH}"}}')
        )
        assert server.speak().status_code == 429
    eventually(lambda: server.streams() == {"live": 0, "queued": 0, "max": 1})
    assert len(engine.asked) == 1


def test_a_client_that_stops_reading_is_held_back_and_then_dropped(serve):
    made = itertools.count()
    engine = ToneEngine(lambda u: (tone(0.5) for _ in made) if "forever" in u.text else [tone(1)])
    server = serve(engine, vaak_send_seconds=1)
    with server.raw(HELLO.replace("there", "forever")):
        eventually(lambda: engine.active)
        assert server.speak().status_code == 200
        eventually(lambda: engine.active == server.streams()["live"] == 0)
    assert next(made) < 500


@pytest.mark.parametrize("path", [SPEECH, "/v1/audio/voices"])
def test_a_body_over_the_limit_is_refused_before_it_has_all_been_sent(serve, path):
    server = serve(ToneEngine())
    form = "Content-Type: multipart/form-data; boundary=b\r\n"
    with server.raw("", f"{form}Content-Length: 999999999", path) as connection:
        assert b" 413 " in connection.recv(100)
    part = '--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n' + " " * (
        17 << 20
    )
    with server.raw(
        f"{len(part):x}\r\n{part}", f"{form}Transfer-Encoding: chunked", path
    ) as connection:
        assert b" 413 " in connection.recv(100)


def test_a_body_that_stops_arriving_times_out(serve):
    with serve(ToneEngine(), vaak_send_seconds=0.2).raw("{", "Content-Length: 50") as connection:
        assert b" 408 " in connection.recv(100)


@pytest.mark.parametrize("sent", [b"", b"POST /v1/audio/speech HTTP/1.1\r\nHost:"])
def test_a_connection_that_never_asks_is_closed_and_a_slow_reply_is_not(serve, sent):
    server = serve(ToneEngine(lambda _: [1.5, tone(0.5)]), vaak_send_seconds=1)
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(sent)
        assert server.speak().status_code == 200
        assert connection.recv(100) == b""


def test_a_failed_engine_is_a_503_and_ends_the_server(serve):
    engine = ToneEngine()
    server = serve(engine)
    engine.down = "it is on fire"
    health = server.http.get("/health")
    assert (health.status_code, health.json()["error"]) == (503, "it is on fire")
    eventually(lambda: not server.thread.is_alive())
    assert server.server.failure == "it is on fire"


@pytest.mark.xdist_group("vllm")
async def test_a_vllm_that_owes_tokens_and_gives_none_has_stalled():
    from types import SimpleNamespace

    from vaak.core import Sampling
    from vaak.engines.snac_lm.vllm_tokens import VllmTokens

    async def generate(*_, **__):
        yield await asyncio.Future()

    config = SimpleNamespace(max_model_len=512, dtype="")
    source = VllmTokens(
        SimpleNamespace(generate=generate, errored=False, model_config=config), 0.01
    )
    await asyncio.sleep(0.02)
    assert source.failure() is None
    waiting = asyncio.ensure_future(anext(source.generate([1], Sampling(), None, True)))
    await asyncio.sleep(0.1)
    assert "no token" in source.failure()
    waiting.cancel()


def test_draining_admits_nobody_and_lets_live_streams_finish(serve):
    go_on = threading.Event()
    server = serve(ToneEngine(lambda _: [tone(0.5), go_on, tone(0.5)]))
    with server.http.stream("POST", SPEECH, content=HELLO) as reply:
        server.server.drain()
        assert server.speak().status_code == server.http.get("/health").status_code == 503
        go_on.set()
        assert len(reply.read()) == 48000
    eventually(lambda: not server.thread.is_alive())


def test_a_stream_that_outlasts_the_drain_is_broken_and_not_ended(serve):
    server = serve(ToneEngine(hanging), vaak_drain_seconds=0.1)
    with server.raw(HELLO) as connection:
        eventually(lambda: server.streams()["live"])
        server.server.drain()
        received = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    assert not received.endswith(b"0\r\n\r\n")


def test_many_requests_a_third_cancelled_leave_nothing_behind(serve):
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 2)))
    server = serve(source, vaak_queue_seconds=60)

    def request(number):
        fields = {
            "response_format": ["pcm", "mp3", "wav", "opus"][number % 4],
            "stream": number % 5 > 0,
        }
        if number % 3:
            assert server.speak(**fields).status_code == 200
        else:
            with server.raw(
                json.dumps({"input": "One sentence here. " * 3, **fields})
            ) as connection:
                connection.recv(number % 2)

    def held(count):
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(request, range(count)))
        eventually(lambda: server.streams()["live"] == source.active == 0)
        eventually(lambda: len(asyncio.all_tasks(server.loop)) == 1)
        return psutil.Process().num_fds(), psutil.Process().num_threads()

    before, after = held(60), held(120)
    assert all(now <= then + 4 for then, now in zip(before, after, strict=True))
    assert not server.server.service.studio.engine.pool._waiting


def test_one_log_line_a_request_with_no_key_or_text(serve, caplog):
    caplog.set_level(logging.INFO, "vaak")
    server = serve(ToneEngine(), vaak_api_key="hunter2")
    server.http.headers["authorization"] = "Bearer hunter2"
    reply = server.speak("My private words.")
    server.speak(voice="private")
    server.http.get("/private?words")
    lines = eventually(
        lambda: (r := [x for x in caplog.records if x.name == "vaak.request"])[2:] and r
    )
    logged = json.loads(JsonLines().format(lines[0]))
    assert (logged["id"], logged["status"], logged["audio_s"]) == (
        reply.headers["x-request-id"],
        200,
        1,
    )
    assert logged["total_ms"] >= logged["first_audio_ms"] >= 0
    assert len(lines) == 3
    assert not any(
        word in caplog.text + server.http.get("/metrics").text for word in ("private", "hunter2")
    )
    assert (
        server.metric("vaak_audio_seconds_total")
        == server.metric("vaak_time_to_first_audio_seconds_count")
        == 1
    )


def test_late_chunks_are_counted(serve):
    server = serve(ToneEngine(lambda _: [tone(0.02), 0.1, tone(0.02)]))
    server.speak()
    assert server.metric("vaak_late_chunks_total") >= 1


def test_schemathesis_finds_no_server_error(serve):
    server = serve(ToneEngine(lambda _: [tone(0.05)]))
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) >= 12
    for operation, mode in itertools.product(operations, schemathesis.GenerationMode):
        if mode.is_negative and not operation.body:
            continue

        @settings(max_examples=40 if operation.body else 5, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode))
        def check(case):
            assert case.call().status_code < 500

        check()
