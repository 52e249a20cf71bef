"""Downloads, from a hub of our own on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.servers import vaak

FILES = {name: name.encode() for name in ("a.onnx", "b.onnx", "config.json", "model.safetensors")}


class SmallHub(BaseHTTPRequestHandler):
    """One repository, whose files stay the same from commit to commit."""

    def do_HEAD(self):
        self.server.agents.append(self.headers["User-Agent"])
        path = self.path.partition("?")[0]
        if "/tree/" in path:
            listed = [{"type": "file", "path": n, "size": len(n), "oid": oid(n)} for n in FILES]
            body = json.dumps(listed).encode()
        elif path.startswith("/api/"):
            body = json.dumps({"id": "me/voices", "sha": self.server.commit}).encode()
        else:
            body = FILES.get(path.rpartition("/")[2], b"something")
        self.send_response(200)
        self.send_header("X-Repo-Commit", self.server.commit)
        self.send_header("ETag", f'"{oid(path.rpartition("/")[2])}"')
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(b"" if self.server.drops else body)

    def log_message(self, *_):
        pass


def oid(name):
    return hashlib.sha1(name.encode()).hexdigest()


@contextmanager
def small_hub(cache, drops=False):
    with ThreadingHTTPServer(("127.0.0.1", 0), SmallHub) as hub:
        hub.commit, hub.drops, hub.agents = "a" * 40, drops, []
        hub.env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(cache)}
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


def ask(expression, env):
    """In a process of its own, as the hub's library reads its settings once."""
    code = "from vaak.hub import Hub; from vaak.settings import Settings; hub = Hub(Settings())"
    command = [sys.executable, "-c", f"{code}; print({expression})"]
    return subprocess.check_output(command, env=env, text=True).strip()


def test_a_download_that_drops_is_explained_in_one_sentence(tmp_path):
    with small_hub(tmp_path, drops=True) as hub:
        done = vaak("say", "Hello.", "--model", "piper", "-o", tmp_path / "a.wav", env=hub.env)
    assert done.returncode == 3
    assert "Traceback" not in done.stderr
    assert "the hub did not answer in full" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("offline", ["1", "0"], ids=["offline", "the hub is down"])
def test_what_was_pulled_stays_usable_after_the_repository_gains_a_commit(tmp_path, offline):
    voice = "hub.file('me/voices', 'a.onnx').read_text()"
    weights = "sorted(p.name for p in hub.folder('me/voices', ['*.json', 'model*']).glob('[cm]*'))"
    with small_hub(tmp_path) as hub:
        env = os.environ | hub.env
        pulled = ask(f"{voice}, {weights}", env)
        hub.commit = "b" * 40
        ask("hub.file('me/voices', 'b.onnx')", env)
    assert pulled == "a.onnx ['config.json', 'model.safetensors']"
    later = f"{voice}, {weights}, hub.has('me/voices', 'a.onnx'), hub.has('me/voices', 'c.onnx')"
    assert ask(later, env | {"HF_HUB_OFFLINE": offline}) == f"{pulled} True False"


def test_importing_vaak_switches_off_each_librarys_reports(tmp_path):
    switches = "os.environ['ORT_DISABLE_TELEMETRY'], os.environ['VLLM_NO_USAGE_STATS']"
    with small_hub(tmp_path) as hub:
        bare = {"HOME": str(tmp_path), **hub.env}
        seen = ask(
            f"hub.file('me/voices', 'a.onnx').name, (os := __import__('os')) and ({switches})", bare
        )
    assert seen == "a.onnx ('1', '1')"
    assert not any("torch" in agent for agent in hub.agents)
