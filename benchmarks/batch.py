"""The peak memory and the CPU time of `vaak batch`, for 1,000 rows and for 10,000.

An engine of tones stands in for the model, whose own memory does not depend on the number of rows.
With `piper` as its argument, it times a small batch on real Piper, with and without the cache.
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

SHORT = "Please pay ₹{amount}. Thank you for banking with us."
REMINDER = (
    "Hello {name}. This is a reminder from Sahyadri Finance. Please pay ₹{amount}. "
    "You can pay in our app, or at any branch. If you have already paid, please ignore this call."
)
NAMES = "Asha Ravi Meera Kiran Latha Imran Joseph Divya Suresh Farah Gopal Nisha".split()  # noqa: SIM905


def batch(folder, count, template, *flags):
    """Gives the seconds that it took, and the seconds of CPU."""
    lines = (f"{NAMES[n % len(NAMES)]},{1001 + n}\n" for n in range(count))
    (folder / "rows.csv").write_text("name,amount\n" + "".join(lines))
    arguments = [folder / "rows.csv", "--template", template, "-o", tempfile.mkdtemp(dir=folder)]
    started, cpu = time.perf_counter(), time.process_time()
    assert cli.main(["batch", *map(str, arguments), *flags]) == 0
    return time.perf_counter() - started, time.process_time() - cpu


def tones(folder, count):
    sound, made = tone(0.2), 0

    def play(_):
        nonlocal made
        made += 1
        engine.asked.clear()
        return [sound.copy()]  # As a real take does, each costs the cache its own memory.

    engine = ToneEngine(play)
    BACKENDS.update(backends_over(engine))
    _, cpu = batch(folder, count, SHORT, "--model", "svara")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count:,} rows: peak of {peak:.0f} MiB, {made:,} takes, {cpu:.1f} s of CPU", flush=True)


def piper(folder):
    batch(folder, 1, SHORT, "--model", "piper")  # So that neither run pays for the imports.
    for flags in (["--no-cache"], []):
        seconds, cpu = batch(folder, len(NAMES), REMINDER, "--model", "piper", *flags)
        print(f"{len(NAMES)} rows {flags}: {seconds:.1f} s, {cpu:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        for rows in ("1000", "10000"):
            command = [sys.executable, "-m", __spec__.name, rows]
            subprocess.run(command, cwd=ROOT, env=os.environ | {"TQDM_DISABLE": "1"}, check=True)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            if sys.argv[1] == "piper":
                piper(Path(temporary))
            else:
                tones(Path(temporary), int(sys.argv[1]))
