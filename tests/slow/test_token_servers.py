"""`vllm serve` on the miniature, and llama-server from an install that has no vLLM."""

import json
import subprocess
import sys

import pytest

from tests.support import BIN, ROOT, eventually
from tests.support.lessons import EXTREME_SAMPLING, assert_speaks_every_lesson
from tests.support.miniature import LONG_TEXT
from tests.support.servers import running, vaak, vaak_serve
from tests.support.token_servers import llama_server, save_gguf, settings_for, vllm_serve

pytestmark = pytest.mark.slow


def test_vllm_serve(miniature, tmp_path):
    def counted(name):
        lines = vllm.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"vllm:{name}"))

    with vllm_serve(miniature.model, tmp_path) as vllm:
        env = settings_for(vllm, miniature, tmp_path, "vllm")
        with vaak_serve(env=env, meanwhile=lambda _: vllm.start()) as server:
            assert "Waiting for the token server" in server.log()
            assert_speaks_every_lesson(server, miniature)
            for extreme in EXTREME_SAMPLING:
                assert len(server.speak("Good morning.", **extreme).content) == 4 * 4 * 2048
            two = server.speak("Good morning. Good evening.")  # The second has a lower priority.
            assert len(two.content) > 2 * 4 * 4 * 2048

            before = counted("generation_tokens_total")
            with server.raw(json.dumps({"input": LONG_TEXT, "response_format": "pcm"})) as caller:
                assert caller.recv(100).startswith(b"HTTP/1.1 200")
            server.speak("Good morning.")
            assert counted("num_requests_running") == 0
            assert counted("generation_tokens_total") - before < 60 * 7

            mistaken = vaak("serve", "--port", 0, env=env | {"VAAK_TOKEN_API": "llama.cpp"})
            assert "does not answer as llama.cpp does" in mistaken.stderr

            next(each for each in vllm.process.children() if "EngineCor" in each.name()).kill()
            assert "log has the cause" in server.speak("Good morning.").json()["error"]["message"]
            eventually(lambda: "The token server" in server.log())
            eventually(lambda: server.http.get("/health").status_code == 503)


def test_the_remote_extra_speaks_through_llama_server_with_no_vllm(miniature, tmp_path):
    folder = tmp_path / "env"
    subprocess.run([BIN / "uv", "-q", "venv", "-p", sys.executable, folder], check=True)
    install = [BIN / "uv", "-q", "pip", "install", "-p", folder, f"{ROOT}[remote]"]
    subprocess.run([*install, "--override", ROOT / ".ci/overrides.txt"], check=True)
    assert not list(folder.glob("lib/*/site-packages/vllm"))
    with llama_server() as llama:
        llama.start("--model", save_gguf(miniature.model, tmp_path / "a.gguf"), "--parallel", 2)
        env = settings_for(llama, miniature, tmp_path)
        with running([folder / "bin/vaak", "serve", "--port", "0"], env) as server:
            assert_speaks_every_lesson(server, miniature)
