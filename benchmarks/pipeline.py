"""The whole server beside the usual method, with tokens replayed at 200 a second a stream.

python -m benchmarks.pipeline [efficiency] [latency] [overload] [loop] [memory]
"""

import gc
import json
import os
import sys
import threading
import time
from contextlib import ExitStack
from statistics import median

from benchmarks.harness import SENTENCES, TEXT, cpu_seconds, listeners, megabytes, replay
from benchmarks.replay_server import CHARACTERS_PER_SECOND, TOKENS_PER_SECOND
from tests.support import eventually
from tests.support.servers import SPEECH, vaak_serve
from vaak.engines.snac.start import worker_count
from vaak.settings import Settings, usable_cores
from vaak.tools.bench.serve import summarise

FLOOR_MS = 21 / TOKENS_PER_SECOND * 1000
SECONDS = len(TEXT) / CHARACTERS_PER_SECOND
PREBUFFER = {"buffer_ms": 500}


def audio_per_cpu_second(server, streams, **fields):
    before = cpu_seconds(server)
    heard = listeners(server, streams, 1, **fields)
    return sum(each.audio_seconds for each in heard) / (cpu_seconds(server) - before)


def efficiency():
    with replay("vaak") as ours, replay("baseline") as usual:
        rounds = [
            (audio_per_cpu_second(ours, 8), audio_per_cpu_second(usual, 1, **PREBUFFER))
            for _ in range(3)
        ]
        figure, baseline = map(median, zip(*rounds, strict=True))
        workers = worker_count(Settings.load(), usable_cores())
        print(f"Audio seconds a CPU second: {figure:.2f}, against the baseline's {baseline:.2f}")
        print(f"  {median(a / b for a, b in rounds):.1f} times; {figure * workers:.1f} streams")
        print("Baseline:", summarise(1, listeners(usual, 1, 1, text=SENTENCES[0], **PREBUFFER)))
        for streams in sorted({max(1, round(figure * workers * share)) for share in (0.8, 1.2)}):
            print("Vaak:", summarise(streams, listeners(ours, streams, 3, SECONDS)))


def latency():
    with replay("vaak") as server:
        listeners(server, 1, 1, text=SENTENCES[0])
        heard = [listeners(server, 1, 1)[0] for _ in range(7)]
    first = 1000 * median(each.first_audio for each in heard)
    print(f"First audio: {first:.0f} ms, {first / FLOOR_MS:.2f} times what 21 tokens take")
    print(f"Longest time dry, with a join in each: {max(e.dry_seconds for e in heard):.3f} s")


def overload():
    """Three times as many callers as the server admits by its own measure."""
    servers = {"SNAC": replay("vaak", VAAK_MAX_STREAMS=""), "Piper": vaak_serve("--model", "piper")}
    for name, starting in servers.items():
        with starting as server:
            slots = server.streams()["max"]
            heard = listeners(server, 3 * slots, 3, 1)
        admitted = [each for each in heard if not each.error]
        on_time = sum(not each.dry_seconds for each in admitted)
        refused = sum(each.error.startswith("429") for each in heard if each.error)
        print(
            f"{name}, {slots} slots, {len(heard)} requests: {len(admitted)} admitted, "
            f"{on_time} on time, {refused} refused with 429"
        )


def loop():
    """The server has one core, and the callers another."""
    first, *others = sorted(os.sched_getaffinity(0))
    with replay("null") as server:
        for thread in server.process.threads():
            os.sched_setaffinity(thread.id, {first})
        os.sched_setaffinity(0, others)
        for streams in (200, 250):
            before = cpu_seconds(server)
            heard = listeners(server, streams, 2, SECONDS)
            figure = sum(each.audio_seconds for each in heard) / (cpu_seconds(server) - before)
            print(f"{figure:.0f} audio seconds a CPU second:", summarise(streams, heard))


def memory():
    with replay("vaak") as server, ExitStack() as held:
        listeners(server, 8, 1, text=SENTENCES[0])
        before, streams = megabytes(server), 40
        body = json.dumps({"input": TEXT * 20, "response_format": "mp3"})
        for connection in [held.enter_context(server.raw(body)) for _ in range(streams)]:
            connection.recv(1)
        time.sleep(20)
        assert server.streams()["live"] == streams
        print(f"A live stream: {(megabytes(server) - before) / streams:.2f} MB")
    with replay("null", 50_000, 70) as server:
        for characters in (5_000, 5_000, 50_000):
            print(f"{characters} characters: peak of {peak(server, characters):.1f} MB")


def peak(server, characters):
    def speak():
        body = {"input": (f"{TEXT} " * 500)[:characters], "response_format": "pcm"}
        with server.http.stream("POST", SPEECH, json=body) as reply:
            for _ in reply.raise_for_status().iter_raw():
                pass

    (speaking := threading.Thread(target=speak)).start()
    samples = []
    eventually(lambda: samples.append(megabytes(server)) or not speaking.is_alive(), 600)
    return max(samples)


if __name__ == "__main__":
    gc.freeze()  # Or the callers' own collections would look like the server running late.
    parts = {part.__name__: part for part in (efficiency, latency, overload, memory, loop)}
    for name in sys.argv[1:] or parts:
        parts[name]()
