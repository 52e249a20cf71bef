"""First audio of a long paragraph through the server, beside Piper's own first sentence."""

import time
from statistics import median

from piper import PiperVoice

from benchmarks.harness import SENTENCES
from tests.support.servers import SPEECH, vaak_serve
from vaak.cards import load_card
from vaak.engines.onnx.backend import PiperBackend
from vaak.settings import Settings

PARAGRAPH = " ".join(SENTENCES[::-1] * 6)


def main():
    own = PiperVoice.load(
        *PiperBackend(load_card("piper"), Settings.load()).model.fetch("en_US-ljspeech-medium")
    )
    theirs, ours = [], []
    with vaak_serve("--model", "piper") as server:
        for _ in range(25):
            time.sleep(0.3)
            started = time.perf_counter()
            next(iter(own.synthesize(SENTENCES[1])))
            theirs.append(time.perf_counter() - started)
            time.sleep(0.3)
            started = time.perf_counter()
            with server.http.stream("POST", SPEECH, json={"input": PARAGRAPH}) as reply:
                next(reply.iter_raw())
                ours.append(time.perf_counter() - started)
    ratio = median(a / b for a, b in zip(ours, theirs, strict=True))
    print(f"Piper {1000 * median(theirs):.0f} ms, Vaak {1000 * median(ours):.0f} ms: {ratio:.2f}×")


if __name__ == "__main__":
    main()
