"""Workers that die or freeze, and signals that come at a bad time."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import eventually
from tests.support.fakes import ScriptedTokens, frames_for, spoken
from vaak.asr.transcriber import Transcriber
from vaak.errors import GenerationFailed
from vaak.settings import Settings

TELLS_ITS_PID = """
import os, pickle, sys
while pickle.load(sys.stdin.buffer):
    os.write(1, pickle.dumps(os.getpid()))
"""
SLOW_LOAD = """
import asyncio, pathlib, sys, time, vaak.cli
from vaak.engines.onnx.piper.backend import PiperBackend

async def start(*_):
    pathlib.Path("loading").touch()
    await asyncio.to_thread(time.sleep, 600)

PiperBackend.start = start
sys.exit(vaak.cli.main(["serve", "--model", "piper", "--port", "0"]))
"""


async def test_whispers_worker_is_replaced_after_it_dies_or_freezes(tmp_path, monkeypatch):
    (worker := tmp_path / "worker").write_text(f"#!{sys.executable}\n{TELLS_ITS_PID}")
    worker.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(worker))
    settings = Settings.load(vaak_asr_model=str(tmp_path), vaak_stall_seconds=1)
    with closing(Transcriber(settings)) as transcriber:
        first = await transcriber._ask_of(str(tmp_path), "a window")
        child = transcriber._workers[str(tmp_path)].start()
        os.kill(first, signal.SIGKILL)
        eventually(child.poll)
        second = await transcriber._ask_of(str(tmp_path), "a window")
        os.kill(second, signal.SIGSTOP)
        with pytest.raises(GenerationFailed, match="stalled"):
            await transcriber._ask_of(str(tmp_path), "a window")
        assert len({first, second, await transcriber._ask_of(str(tmp_path), "a window")}) == 3


def test_a_decoder_thread_that_dies_is_noticed(serve, monkeypatch):
    server = serve(ScriptedTokens(lambda *_: spoken(frames_for(0, 8))))
    pool = server.server.service.models.default._engine.pool
    monkeypatch.setattr(pool, "_continue_or_deliver", lambda *_: sys.exit())
    assert server.speak().status_code in (500, 503)
    assert "decod" in pool.failure()


def test_sigterm_while_the_model_loads_ends_the_process(tmp_path):
    with subprocess.Popen([sys.executable, "-c", SLOW_LOAD], cwd=tmp_path) as process:
        try:
            eventually((tmp_path / "loading").exists, 120)
            process.terminate()
            assert process.wait(60) == 0
        finally:
            process.kill()
