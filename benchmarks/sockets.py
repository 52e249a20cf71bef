"""First audio over each WebSocket beside HTTP, and how soon a cancel is acknowledged."""

import json
import time
from statistics import median

from benchmarks.harness import TEXT, replay
from tests.support.servers import SPEECH
from tests.support.sockets import REALTIME, STREAM, response, send, until

CLAUSE = {"first_chunk_size": 22}  # HTTP then starts with the same words as live text does.


def timed(action):
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def main():
    times = {}

    def note(name, action):
        times.setdefault(name, []).append(timed(action))

    def over_http():
        body = json.dumps({"input": TEXT, "response_format": "pcm", **CLAUSE})
        with server.http.stream("POST", SPEECH, content=body) as reply:
            next(reply.iter_raw())

    def exchange(socket, kind, awaited, **fields):
        return lambda: (send(socket, kind, **fields), until(socket, awaited))

    with (
        replay("vaak") as server,
        server.socket(STREAM) as text,
        server.socket(REALTIME) as realtime,
    ):
        send(text, "session.config", response_format="pcm")
        for _ in range(25):
            time.sleep(0.2)
            note("first audio, HTTP", over_http)
            time.sleep(0.2)
            note("first audio, text stream", exchange(text, "input.text", "bytes", text=TEXT))
            note("cancel, text stream", exchange(text, "input.cancel", "input.cancelled"))
            time.sleep(0.2)
            delta = "response.output_audio.delta"
            note(
                "first audio, realtime",
                exchange(realtime, "response.create", delta, response=response(TEXT)),
            )
            note("cancel, realtime", exchange(realtime, "response.cancel", "response.done"))
    for name, values in sorted(times.items()):
        print(f"{name}: {median(values):.1f} ms, at worst {max(values):.1f}")


if __name__ == "__main__":
    main()
