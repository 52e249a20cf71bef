"""What one dear request does to a Piper server and its other callers. Also the cache's first audio.

The server is ended if it grows by 2 GB.
"""

import base64
import json
import threading
import time
from contextlib import suppress
from statistics import median

import httpx

from benchmarks.harness import SENTENCES, megabytes
from tests.server.test_limits import wav
from tests.support.servers import SPEECH, vaak_serve

MOST_GROWTH = 2000
SECONDS = 4
REQUESTS = {
    "Chinese": {"input": "漢" * 1000, "chunk_size": 1000, "first_chunk_size": 1000},
    "one long word": {"input": "xq" * 25_000, "chunk_size": 1000, "first_chunk_size": 1000},
    "digits": {"input": "7 " * 25_000, "chunk_size": 1000, "stream": False},
    "16 MB of []": {"input": "Hi.", "x": [[]] * 4_000_000},
    "pronunciations": {
        "input": "a " * 25_000,
        "pronunciations": {"a" + "b" * n: "c" for n in range(1, 200)},
    },
    "1 Hz recording": {
        "input": "Hi.",
        "reference_audio": base64.b64encode(wav(1, 1, bytes(24_000))).decode(),
    },
    "breaks": {"input": "Hi. [pause: 10s]" * 60, "speed": 4, "stream": False},
    "voice changes": {"input": "[voice: en_male] a [voice: en_female] b " * 1200},
}


def first_audio(server, **fields):
    started, body = time.perf_counter(), {"input": SENTENCES[0], "response_format": "pcm", **fields}
    with server.http.stream("POST", SPEECH, json=body) as reply:
        next(reply.raise_for_status().iter_raw())
        return time.perf_counter() - started


def send(url, body):
    ends = time.monotonic() + SECONDS
    with (
        suppress(httpx.TimeoutException),
        httpx.stream("POST", url + SPEECH, content=body, timeout=SECONDS) as reply,
    ):
        for _ in reply.iter_raw():
            if time.monotonic() > ends:
                break


def main():
    with vaak_serve("--model", "piper") as server:
        server.speak(voice="en_male")
        server.speak(SENTENCES[0], cache=True)
        cached = median(first_audio(server, cache=True) for _ in range(21))
        print(f"From the cache: first audio in {1000 * cached:.1f} ms")
        for name, fields in REQUESTS.items():
            usual, before = median(first_audio(server) for _ in range(5)), megabytes(server)
            dear = threading.Thread(target=send, args=(server.url, json.dumps(fields).encode()))
            dear.start()
            health, first, growth = [], [], []
            while not health or dear.is_alive():
                health.append(server.http.get("/health").elapsed.total_seconds())
                first.append(first_audio(server))
                growth.append(megabytes(server) - before)
                assert growth[-1] < MOST_GROWTH
            print(
                f"{name}: {max(growth):+.0f} MB, /health in {1000 * max(health):.0f} ms, "
                f"first audio {max(first) / usual:.1f} times its usual"
            )


if __name__ == "__main__":
    main()
