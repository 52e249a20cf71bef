"""/livez and /readyz: while the server starts, loads voices, loses a model, unloads and drains."""

import asyncio
import json
import logging
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import psutil
import pytest
from websockets.exceptions import InvalidStatus

import vaak
from tests.support import ROOT, eventually
from tests.support.fakes import ToneEngine
from tests.support.servers import Client, end, free_port, running
from tests.support.signals import tone
from vaak.errors import ModelUnavailable, StorageFailed

BOTH = "piper,kokoro"
# The real `serve`, over an engine that holds the event loop until it reads a line, as imports do.
PROGRAM = """
import asyncio, sys, time, uvloop
from tests.support.fakes import ToneEngine
from tests.support.servers import synthesizer_over
from vaak import logs
from vaak.server.run import serve

class Slow(ToneEngine):
    async def start(self, backend):
        print("loading", flush=True)
        if sys.stdin.readline() == "download\\n":
            await asyncio.to_thread(time.sleep, 3600)
        return self

    async def prepare(self, voice):
        if voice.language == "hi":
            await asyncio.to_thread(time.sleep, 3600)
        return voice

synthesizer = synthesizer_over(Slow(), is_shared=True, api_port=sys.argv[1])
logs.configure(synthesizer.settings)
uvloop.run(serve(synthesizer))
"""


class Fickle(ToneEngine):
    """`faults` has what loading a voice raises, by its id, and `away` is an outage."""

    def __init__(self):
        super().__init__()
        self.faults, self.away, self.starts, self.closes = {}, None, 0, 0

    async def start(self, backend):
        if self.away:
            raise ModelUnavailable(self.away)
        self.starts += 1
        return self

    async def prepare(self, voice):
        if fault := self.faults.get(voice.id):
            raise fault
        return voice

    def outage(self):
        return self.away

    async def aclose(self):
        self.closes += 1


@pytest.fixture
def engines():
    return {"piper": Fickle(), "kokoro": Fickle()}


def readiness(server):
    reply = server.http.get("/readyz")
    assert reply.status_code == (200 if reply.json()["status"] == "ready" else 503)
    return reply.json()["status"]


def becomes(server, status):
    eventually(lambda: readiness(server) == status)


@contextmanager
def starting(monkeypatch, **env):
    port = free_port()
    for name, value in (env | {"PYTHONPATH": f"{ROOT / 'app'}:{ROOT}"}).items():
        monkeypatch.setenv(name, value)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    client = Client(f"http://127.0.0.1:{port}")
    command = [sys.executable, "-c", PROGRAM, str(port)]
    with psutil.Popen(command, text=True, bufsize=1, **pipes) as client.process:
        try:
            yield client
        finally:
            client.close()
            end(client.process)


def test_it_is_alive_while_the_model_loads_and_then_takes_over_without_a_gap(monkeypatch):
    with starting(monkeypatch, VAAK_API_KEY="key") as server:
        assert server.process.stdout.readline() == "loading\n"
        assert (
            server.http.get("/livez").status_code == server.http.head("/livez").status_code == 200
        )
        assert readiness(server) == "starting"
        health = server.http.get("/health")
        assert (health.status_code, health.json()["version"]) == (503, vaak.__version__)
        server.http.headers["x-request-id"] = "call-7"
        refusal = server.speak("Long. " * 200_000)
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "starting")
        assert (refusal.headers["retry-after"], refusal.headers["x-request-id"]) == ("5", "call-7")
        assert "detail" in server.http.post("/v1/text-to-speech/any", json={}).json()
        with pytest.raises(InvalidStatus, match="503"):
            server.socket("/v1/realtime")

        server.process.stdin.write("go on\n")
        while readiness(server) != "ready":
            assert server.http.get("/livez").status_code == 200
        assert server.speak().status_code == 401
        server.http.headers["authorization"] = "Bearer key"
        assert server.speak().status_code == 200
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
        assert "ERROR" not in server.process.stderr.read()


@pytest.mark.parametrize(("line", "status"), [("download", "starting"), ("go on", "loading")])
def test_sigterm_does_not_wait_for_a_download(monkeypatch, line, status):
    with starting(monkeypatch, VAAK_PRELOAD="hi_female") as server:
        server.process.stdout.readline()
        server.process.stdin.write(f"{line}\n")
        becomes(server, status)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0


def test_a_mistyped_name_stops_the_start_before_any_model_loads(monkeypatch):
    with starting(monkeypatch, VAAK_PRELOAD="ta_male, hi_femal,") as server:
        said, logged = server.process.communicate(timeout=60)
        assert (said, server.process.returncode) == ("", 1)
        assert "VAAK_PRELOAD: svara has no voice 'hi_femal'. It has hi_female" in logged


def test_a_preloaded_voice_loads_its_model_and_is_waited_for(serve, engines):
    loaded = threading.Event()

    class Slow(Fickle):
        async def prepare(self, voice):
            await asyncio.to_thread(loaded.wait, 30)
            return voice

    server = serve(engines | {"kokoro": Slow()}, vaak_model=BOTH, vaak_preload="sa_male")
    assert server.speak().status_code == 200
    assert readiness(server) == "loading"
    loaded.set()
    becomes(server, "ready")
    assert [each["status"] for each in server.http.get("/health").json()["models"]] == ["ok", "ok"]


@pytest.mark.parametrize("fault", [StorageFailed("The disk is full."), OSError("A surprise.")])
def test_a_voice_that_cannot_be_had_is_logged_once_and_tried_again(serve, caplog, fault):
    engine = Fickle()
    engine.faults["hi_female"] = fault
    server = serve(engine, vaak_preload="hi_female")
    becomes(server, "unavailable")
    assert server.http.get("/livez").status_code == server.speak().status_code == 200
    engine.faults.clear()
    becomes(server, "ready")
    (warning,) = [each.getMessage() for each in caplog.records if each.levelno == logging.WARNING]
    assert "hi_female" in warning
    assert str(fault) in warning


@pytest.mark.parametrize(("preload", "status"), [("", "ready"), ("en_female", "unavailable")])
def test_a_stand_in_will_do_only_for_a_voice_that_is_not_preloaded(serve, engines, preload, status):
    engines["piper"].faults["en_female"] = ModelUnavailable("Its file is missing.")
    becomes(serve(engines, vaak_model=BOTH, vaak_preload=preload), status)


def test_only_the_outage_of_a_needed_model_counts(serve, engines):
    server = serve(engines, vaak_model=BOTH)
    becomes(server, "ready")
    assert server.speak(voice="sa_male").status_code == 200
    engines["kokoro"].away = "its server is down"
    assert (server.speak("More.", voice="sa_male").status_code, readiness(server)) == (503, "ready")
    engines["piper"].away = "its server is down"
    assert readiness(server) == "unavailable"
    engines["piper"].away = None
    becomes(server, "ready")


def test_unloading_changes_nothing_and_probes_keep_nothing_loaded(serve):
    server = serve(engine := Fickle(), vaak_preload="hi_female", vaak_unload_seconds=0.3)
    becomes(server, "ready")

    def has_unloaded():
        assert readiness(server) == "ready"
        return engine.closes == engine.starts

    eventually(has_unloaded)
    starts = engine.starts
    assert (readiness(server), readiness(server), engine.starts) == ("ready", "ready", starts)
    engine.away = "its server is down"
    assert server.speak().status_code == 503
    becomes(server, "unavailable")


def test_unloading_does_not_hide_an_outage(serve):
    server = serve(engine := Fickle(), vaak_unload_seconds=0.5)
    becomes(server, "ready")
    engine.away = "its server is down"
    eventually(lambda: engine.closes)
    assert readiness(server) == "unavailable"


def test_while_draining_it_is_alive_and_not_ready(serve):
    go_on = threading.Event()
    server = serve(ToneEngine(lambda _: [tone(0.5), go_on]))
    becomes(server, "ready")
    with server.raw(json.dumps({"input": "Hello."})):
        eventually(lambda: server.streams()["live"])
        server.server.drain()
        assert (server.http.get("/livez").status_code, readiness(server)) == (200, "draining")
        go_on.set()


def test_health_gives_the_version_and_the_revision_that_was_loaded(serve):
    class Pulled(Fickle):
        async def start(self, backend):
            backend.revision = lambda _: on_disk
            return await super().start(backend)

    on_disk = "a" * 40
    server = serve(Pulled())
    on_disk = "b" * 40
    health = server.http.get("/health").json()
    assert (health["version"], health["models"][0]["revision"]) == (vaak.__version__, "a" * 40)


def test_a_request_without_its_key_is_logged_under_its_route(serve, caplog):
    caplog.set_level(logging.INFO)
    server = serve(ToneEngine(), vaak_api_key="secret")
    assert server.http.post("/v1/audio/speech", json={"input": "Hello."}).status_code == 401
    eventually(lambda: "route=/v1/audio/speech" in caplog.text)


def test_the_log_warns_that_ready_at_is_not_yet_readyz():
    program = PROGRAM.replace("api_port=", 'vaak_preload="hi_female", api_port=')
    program = program.replace("sys.stdin.readline()", '""')
    with running([sys.executable, "-c", program, "0"], cwd=ROOT) as server:
        eventually(lambda: "/readyz is 503 until" in server.log().partition("Ready at")[2])
        assert server.http.get("/readyz").status_code == 503
