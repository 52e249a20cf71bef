"""2,000 mixed requests, a third cancelled. Exits 1 unless what the server holds levels off."""

import base64
import json
import random
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import megabytes, replay
from tests.support import eventually
from tests.support.signals import recording, tone
from tests.support.sockets import STREAM, send, until
from vaak.audio.encode import FORMATS

ROUNDS, REQUESTS = 10, 200
TEXTS = ["Hello there.", "कमरा २१ खाली है।", "**Pay** ₹5. Thank you very much.", "..."]
REFERENCES = [base64.b64encode(recording(tone(1.2, 200 + n))).decode() for n in range(3)]


def request(server, number):
    pick, leaves = random.Random(number).choice, number % 3 == 0
    fields = {"response_format": pick(list(FORMATS)), "speed": pick([1, 1, 1.5]), "voice": "alloy"}
    if number % 10 == 1:
        fields["reference_audio"] = pick(REFERENCES)
    if number % 7 == 0:
        with server.socket(STREAM) as socket:
            send(socket, "session.config", **fields)
            send(socket, "input.text", text=pick(TEXTS[:3]))
            send(socket, "input.done")
            until(socket, "bytes" if leaves else "session.done")
            socket.socket.close()
        return
    fields |= pick([{}, {"stream": False}, {"stream_format": "sse"}])
    if leaves:
        with server.raw(json.dumps({"input": " ".join(TEXTS), **fields})) as connection:
            connection.recv(pick([0, 1]))
    else:
        server.speak(pick(TEXTS), **fields).raise_for_status()


def main():
    rows = []
    with replay("narrow", 2000, 7) as server, ThreadPoolExecutor(8) as threads:
        for start in range(0, ROUNDS * REQUESTS, REQUESTS):
            list(
                threads.map(lambda number: request(server, number), range(start, start + REQUESTS))
            )
            eventually(lambda: server.streams()["live"] == 0)
            rows.append((megabytes(server), server.process.num_threads(), server.process.num_fds()))
            print(
                "{} requests: {:.1f} MB, {} threads, {} descriptors".format(
                    start + REQUESTS, *rows[-1]
                )
            )
    # The allocator gives memory back now and then, so each half is judged by its peak.
    half, end = (map(max, *part) for part in (rows[: ROUNDS // 2], rows[ROUNDS // 2 :]))
    return any(b - a > allowed for a, b, allowed in zip(half, end, (10, 2, 8), strict=True))


if __name__ == "__main__":
    raise SystemExit(main())
