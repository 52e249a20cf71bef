"""The embedded vLLM gives its processes back when idle, and then speaks as before."""

import psutil
import pytest

from tests.support import eventually
from tests.support.lessons import assert_is_lesson, say
from tests.support.servers import vaak_serve

pytestmark = pytest.mark.slow


def test_it_ends_its_processes_and_starts_again(miniature):
    env = miniature.env | {"SNAC_DTYPE": "float32", "VAAK_UNLOAD_SECONDS": "3"}
    with vaak_serve(env=env) as server:

        def megabytes():
            process = psutil.Process(server.process.pid)
            return sum(e.memory_info().rss for e in (process, *process.children(True))) / 1e6

        def status():
            return server.http.get("/health").json()["models"][0]["status"]

        loaded = megabytes()
        eventually(lambda: status() == "not loaded")
        eventually(lambda: megabytes() < 0.7 * loaded)
        print(f"{loaded:.0f} MB loaded, and {megabytes():.0f} MB unloaded")
        server.http.timeout = 600
        assert_is_lesson(say(server, "Stray token here.", "en_female", {}), miniature, "stray")
        assert status() == "ok"
        assert server.http.get("/metrics").status_code == 200
