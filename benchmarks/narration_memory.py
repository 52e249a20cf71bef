"""The peak memory of `vaak speak` for a 1-hour book and a 10-hour one, and the engine's load.

An engine of tones stands in for the model, whose own memory does not depend on the book's length.
Its load is the share of its lanes in use, from its first phrase to its last.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import ROOT
from tests.support.fakes import ToneEngine, backends_over
from tests.support.signals import tone
from vaak import cli
from vaak.models.backends import BACKENDS

SECONDS_A_SENTENCE = 5
# Ten times real time in each lane, which is more than any real engine here gives.
SECONDS_TO_SPEAK = 0.5


def narrate(hours, folder):
    count = hours * 3600 // SECONDS_A_SENTENCE
    lines = (f"On day {n} the ferry crossed the river once again." for n in range(count))
    (folder / "book.md").write_text("\n\n".join(lines))
    sound, starts = tone(SECONDS_A_SENTENCE - 0.8), []

    def script(_):
        engine.asked.clear()
        starts.append(time.monotonic())
        return [SECONDS_TO_SPEAK, sound]

    engine = ToneEngine(script)
    BACKENDS.update(backends_over(engine))
    cli.main(["speak", str(folder / "book.md"), "-o", str(folder / "book.mp3")])
    lane_seconds = engine.info.capacity * (starts[-1] + SECONDS_TO_SPEAK - starts[0])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    busy = min(1, count * SECONDS_TO_SPEAK / lane_seconds)
    print(f"{hours} h: peak of {peak:.0f} MiB, engine {busy:.0%} busy", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        narrate(int(sys.argv[1]), Path(sys.argv[2]))
    else:
        for length in ("1", "10"):
            with tempfile.TemporaryDirectory() as temporary:
                env = os.environ | {"VAAK_CACHE_DIR": temporary, "TQDM_DISABLE": "1"}
                command = [sys.executable, "-m", __spec__.name, length, temporary]
                subprocess.run(command, cwd=ROOT, env=env, check=True)
