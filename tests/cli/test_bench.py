"""`vaak bench serve`."""

import json
from pathlib import Path

import pytest

from tests.support.fakes import ToneEngine
from tests.support.signals import tone
from vaak.tools.bench.serve import Listener, search


def test_bench_serve_reports_each_level_and_plots(run, serve):
    server = serve(ToneEngine(lambda _: [tone(0.05)]))
    done = run(
        "bench",
        "serve",
        "--url",
        f"{server.url}/v1",
        "--concurrency",
        "1,2",
        "--json",
        "--plot",
        "a.png",
    )
    levels = json.loads(done.out)["levels"]
    assert [(each["requests"], each["failed"]) for each in levels] == [(3, 0), (6, 0)]
    assert levels[0]["first_audio_ms"].keys() == {"p50", "p95", "p99"}
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "hi_robot" in run("bench", "serve", "--url", server.url, "--voice", "hi_robot").err


def test_a_listener_runs_dry_only_when_audio_comes_late():
    listener = Listener(0)
    for now in (1, 1.9, 3):
        listener.receive(48000, now)
    assert (listener.first_audio, listener.dry_seconds) == (1, 0)
    listener.receive(48000, 4.5)
    assert listener.dry_seconds == 0.5


@pytest.mark.parametrize("capacity", [0, 1, 5, 13, 16])
async def test_the_search_finds_the_most_streams_on_time(capacity):
    async def level(streams):
        return {"streams": streams, "on_time": 1 if streams <= capacity else 0.98}

    assert (
        max([0] + [e["streams"] for e in await search(level, 16) if e["on_time"] == 1]) == capacity
    )
