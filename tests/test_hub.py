"""Downloads, from a hub of our own on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.servers import vaak


class DropsMidway(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"b"', "Content-Length": 9}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()

    def log_message(self, *_):
        pass


def test_a_download_that_drops_is_explained_in_one_sentence(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), DropsMidway) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        done = vaak("say", "Hello.", "--model", "piper", "-o", tmp_path / "a.wav", env=env)
        hub.shutdown()
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert "the hub did not answer in full" in done.stderr.splitlines()[-1]
