"""A worker that hums, and misbehaves when a word tells it to. It keeps a diary by its weights."""

import json
import math
import os
import socket
import time
from array import array

from vaak.engines.resident.child.serving import BrokenTake, serve
from vaak.engines.resident.messages import Audio, Ready, UnknownLetters

RATE = 48_000


def tone(hertz):
    wave = (0.3 * math.sin(2 * math.pi * hertz * at / RATE) for at in range(RATE // 4))
    return Audio(array("f", wave).tobytes())


class Tones:
    ready = Ready("cpu", "float32", RATE)

    def __init__(self, weights, step):
        self.weights, self.step = weights, step
        print("Libraries print as they load.", flush=True)
        if (weights / "broken").exists():
            raise RuntimeError("the weights are broken")
        self.note("loaded", pid=os.getpid(), environment=dict(os.environ))

    def note(self, event, **facts):
        with (self.weights / "diary").open("a") as diary:
            print(json.dumps({"event": event, **facts}), file=diary)

    def speak(self, job):
        self.note("job", text=job.text, has_reference=bool(job.reference))
        if "ø" in job.text:
            yield UnknownLetters(frozenset("ø"))
        if "lengthy" in job.text and len(job.text) > 120:
            raise BrokenTake("budget")
        try:
            for word in job.text.split():
                self.obey(word.strip(".,").lower(), job)
                yield tone(440 if job.reference else 220)
        finally:
            self.note("ended", text=job.text)

    def obey(self, word, job):
        if word == "crash":
            raise RuntimeError("out of memory")
        if word == "hang":
            time.sleep(600)
        while word == "ponder" and not (self.weights / "enough").exists():
            self.step()
            time.sleep(0.01)
        if word == "connect":
            with socket.socket() as connection:
                connection.connect(("127.0.0.1", job.settings["port"]))


serve(Tones)
