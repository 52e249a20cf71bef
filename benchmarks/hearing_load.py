"""Whether Whisper holds up speech: Piper's timings alone and during a transcription, in turn."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.harness import SENTENCES
from tests.support.servers import SPEECH, vaak_serve

PARAGRAPH = " ".join(SENTENCES)
ROUNDS, REQUESTS = 3, 5


def timed(server):
    """Seconds to the first byte and to the last."""
    time.sleep(0.3)
    started, body = time.perf_counter(), {"input": PARAGRAPH, "seed": 1, "cache": False}
    with server.http.stream("POST", SPEECH, json=body) as reply:
        arrivals = [time.perf_counter() - started for _ in reply.raise_for_status().iter_raw()]
    return arrivals[0], arrivals[-1]


def main():
    alone, beside = [], []
    with vaak_serve("--model", "piper") as server, ThreadPoolExecutor(1) as background:

        def transcribe(text):
            audio = server.speak(text, response_format="wav", stream=False).content
            return lambda: server.sdk.audio.transcriptions.create(model="whisper-1", file=audio)

        transcribe("Whisper loads at first use.")()
        long_job = transcribe(" ".join(SENTENCES * 4))
        for _ in range(ROUNDS):
            alone += [timed(server) for _ in range(REQUESTS)]
            hearing = background.submit(long_job)
            beside += [timed(server) for _ in range(REQUESTS)]
            assert not hearing.done(), "Whisper finished early, so part of the round ran alone"
            hearing.result()
        late = server.metric("vaak_late_chunks_total")
    for place, name in enumerate(("First audio", "Whole reply")):
        quiet, busy = (1000 * median(each[place] for each in runs) for runs in (alone, beside))
        print(f"{name}: {quiet:.0f} ms alone, {busy:.0f} ms beside Whisper: {busy / quiet:.2f}×")
    print(f"Late chunks: {late:.0f}")


if __name__ == "__main__":
    main()
