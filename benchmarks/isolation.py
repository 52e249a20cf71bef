"""What one costly request does to a server and its other callers. Also a cache hit's time.

python -m benchmarks.isolation [--model {piper,kokoro,replay}] [NAME ...]

With `replay`, the real decoder is given tokens as in benchmarks.pipeline.
The server is ended if it grows by 2 GB.
"""

import argparse
import base64
import gc
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median

import httpx

from benchmarks.harness import SENTENCES, megabytes, replay
from tests.server.test_limits import wav
from tests.support.servers import SPEECH, vaak_serve

MOST_GROWTH = 2000
SECONDS = 4
LONG_SEGMENTS = {"chunk_size": 1000, "first_chunk_size": 1000}
REQUESTS = {
    "nothing": {"input": ""},
    "a book": {"input": f"{SENTENCES[1]} " * 600, **LONG_SEGMENTS},
    "Chinese": {"input": "漢" * 1000, **LONG_SEGMENTS},
    "one long word": {"input": "xq" * 25_000, **LONG_SEGMENTS},
    "initials": {"input": "x." * 25_000, **LONG_SEGMENTS},
    "digits": {"input": "7 " * 25_000, "chunk_size": 1000, "stream": False},
    "one long number": {"input": "1," * 25_000, **LONG_SEGMENTS},
    "tags": {"input": "<b>" * 16_000},
    "16 MB of []": {"input": "Hi.", "x": [[]] * 4_000_000},
    "pronunciations": {
        "input": "a " * 25_000,
        "pronunciations": {"a" + "b" * n: "c" for n in range(1, 200)},
    },
    "near misses": {"input": "-" * 49_999 + "a", "pronunciations": {"-" * 199 + "b": "c"}},
    "growing text": {"input": "a " * 900, "pronunciations": {"a": "7 " * 100}},
    "1 Hz recording": {
        "input": "Hi.",
        "reference_audio": base64.b64encode(wav(1, 1, bytes(24_000))).decode(),
    },
    "breaks": {"input": "Hi. [pause: 10s]" * 60, "speed": 4, "stream": False},
    "slow speech": {"input": f"{SENTENCES[1]} " * 600, "speed": 0.25, "word_timestamps": True},
    "voice changes": {"input": "[voice: en_male] a [voice: en_female] b " * 1200},
}


def first_audio(server, cache=False):
    body = {"input": SENTENCES[0], "response_format": "pcm", "cache": cache}
    started = time.perf_counter()
    with server.http.stream("POST", SPEECH, json=body) as reply:
        next(reply.raise_for_status().iter_raw())
        return time.perf_counter() - started


def send(server, body):
    ends = time.monotonic() + SECONDS
    with (
        suppress(httpx.TimeoutException),
        server.http.stream("POST", SPEECH, content=body, timeout=SECONDS) as reply,
    ):
        for _ in reply.iter_raw():
            if time.monotonic() > ends:
                break


def watch(server, is_over):
    """The slowest answer from /health, and the most memory. It never waits for the other caller."""
    health, growth, before = [], 0, megabytes(server)
    while not is_over.wait(0.05):
        health.append(server.http.get("/health").elapsed.total_seconds())
        growth = max(growth, megabytes(server) - before)
        if growth > MOST_GROWTH:
            server.process.kill()
    return max(health, default=0), growth


def beside(server, body):
    """Another caller asks again and again, for as long as the request lasts and a second more."""
    is_over, first = threading.Event(), []
    with ThreadPoolExecutor(2) as threads:
        watching = threads.submit(watch, server, is_over)
        costly = threads.submit(send, server, body)
        try:
            while not costly.done():
                first.append(first_audio(server))
            ends = time.monotonic() + 1
            while time.monotonic() < ends:
                first.append(first_audio(server))
        finally:
            is_over.set()
    costly.result()
    return first, *watching.result()


def main(model, names):
    with replay("vaak") if model == "replay" else vaak_serve("--model", model) as server:
        server.speak(voice="en_male")
        server.speak(SENTENCES[0], cache=True)
        cached = median(first_audio(server, cache=True) for _ in range(21))
        print(f"From the cache: first audio in {1000 * cached:.1f} ms")
        for name in names or REQUESTS:
            body = json.dumps(REQUESTS[name] | {"cache": False}).encode()
            usual = median(first_audio(server) for _ in range(11))
            first, health, growth = beside(server, body)
            print(
                f"{name}: {growth:+.0f} MB, /health in {1000 * health:.0f} ms at worst. "
                f"First audio takes {median(first) / usual:.1f} times its usual, "
                f"and {max(first) / usual:.1f} times at worst"
            )


if __name__ == "__main__":
    gc.freeze()  # Or the callers' own collections would look like the server running late.
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default="piper")
    parser.add_argument("names", nargs="*")
    main(**vars(parser.parse_args()))
