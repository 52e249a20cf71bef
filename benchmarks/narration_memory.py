"""The peak memory of `vaak speak` for 10 minutes of speech and for 100.

An engine of tones stands in for the model, whose own memory does not depend on the script's length.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import ROOT

SECONDS_A_SENTENCE = 5
COMMAND = f"""
import sys, vaak.cli, vaak.models.backends
from tests.support.fakes import ToneEngine, backends_over, tone
engine = ToneEngine(lambda _: engine.asked.clear() or [tone({SECONDS_A_SENTENCE - 0.8})])
vaak.models.backends.BACKENDS |= backends_over(engine)
vaak.cli.main(sys.argv[1:])
"""


def narrate(minutes, folder):
    count = minutes * 60 // SECONDS_A_SENTENCE
    lines = (f"On day {n} the ferry crossed the river once again." for n in range(count))
    (folder / "book.md").write_text("\n\n".join(lines))
    flags = ["speak", folder / "book.md", "-o", folder / "book.mp3", "--report", folder / "r.json"]
    env = os.environ | {"VAAK_CACHE_DIR": str(folder / f"cache-{minutes}"), "TQDM_DISABLE": "1"}
    process = subprocess.Popen([sys.executable, "-c", COMMAND, *flags], cwd=ROOT, env=env)
    usage = os.wait4(process.pid, 0)[2]
    spoken = json.loads((folder / "r.json").read_text())["duration"] / 60
    print(f"{spoken:.0f} minutes: peak of {usage.ru_maxrss / 1024:.0f} MiB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for length in (10, 100):
            narrate(length, Path(temporary))
