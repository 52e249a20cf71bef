"""A failing engine, shutting down, and what is left behind."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import eventually
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, hanging, spoken
from tests.support.servers import SPEECH
from tests.support.signals import tone

HELLO = json.dumps({"input": "Hello there.", "response_format": "pcm"})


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

    from vaak.engines.snac_lm.embedded.tokens import VllmTokens
    from vaak.engines.snac_lm.sampling import Sampling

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
    await asyncio.sleep(0.05)
    assert "no token" in source.failure()  # Though nobody is waiting any more.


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
    assert not server.server.service.models.default._engine.pool._waiting


@pytest.mark.parametrize("cause", ["shutting_down", "engine_down"])
def test_a_stream_that_cannot_finish_is_told_in_its_own_protocol(serve, cause):
    server = serve(engine := ToneEngine(hanging), vaak_drain_seconds=0.1)
    with (
        ThreadPoolExecutor(1) as threads,
        server.raw('{"input": "Hi.", "stream_format": "sse"}') as events,
    ):
        file = threads.submit(server.speak, stream=False)
        eventually(lambda: engine.active == 2)
        if cause == "engine_down":
            engine.down = "it has stalled"
        else:
            server.server.drain()
        assert (file.result().status_code, file.result().json()["error"]["code"]) == (503, cause)
        assert cause.encode() in b"".join(iter(lambda: events.recv(1 << 16), b""))
