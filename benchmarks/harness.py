"""What the benchmarks share."""

import asyncio
import sys

from tests.support import ROOT
from tests.support.servers import running
from vaak.tools.bench.serve import Load

SENTENCES = [
    "Thank you for calling, and for waiting.",
    "Your order has left our warehouse, and should reach you before noon tomorrow.",
]
TEXT = " ".join(SENTENCES)


def replay(*arguments, **env):
    """With admission out of the way, unless `env` sets it."""
    command = [sys.executable, "-m", "benchmarks.replay_server", *arguments]
    return running(command, {"VAAK_MAX_STREAMS": "1000"} | env, ROOT)


def listeners(server, streams, each, spread=0.0, text=TEXT, **fields):
    load = Load(server.url, {"input": text, **fields}, timeout=600)
    return asyncio.run(load.level(streams, each, spread, lambda: None))


def cpu_seconds(server):
    times = server.process.cpu_times()
    return times.user + times.system


def megabytes(server):
    return server.process.memory_info().rss / 1e6
