"""The peak memory of `vaak speak` for 10 minutes of speech and for 100, with Piper."""

import itertools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.support import BIN

WHO = [
    "teacher",
    "farmer",
    "doctor",
    "painter",
    "driver",
    "tailor",
    "singer",
    "baker",
    "sailor",
    "judge",
    "nurse",
    "guard",
]
DID = [
    "walked to",
    "looked at",
    "wrote about",
    "dreamed of",
    "returned to",
    "asked about",
    "spoke of",
    "stood by",
    "sang of",
    "waited at",
    "ran past",
    "thought of",
]
WHERE = [
    "river",
    "market",
    "temple",
    "station",
    "garden",
    "harbour",
    "school",
    "bridge",
    "forest",
    "palace",
    "village",
    "library",
]
SENTENCES_A_MINUTE = 16.5


def narrate(minutes, folder):
    parts = itertools.islice(
        itertools.product(WHO, DID, WHERE), round(minutes * SENTENCES_A_MINUTE)
    )
    script = "\n\n".join(f"That evening the {a} {b} the old {c}." for a, b, c in parts)
    (folder / "book.md").write_text(script)
    command = [
        BIN / "vaak",
        "speak",
        "book.md",
        "-o",
        "book.mp3",
        "--report",
        "r.json",
        "--model",
        "piper",
    ]
    env = os.environ | {"VAAK_CACHE_DIR": str(folder / f"cache-{minutes}")}
    process = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    spoken = json.loads((folder / "r.json").read_text())["duration"] / 60
    print(f"{spoken:.0f} minutes: peak of {usage.ru_maxrss / 1024:.0f} MiB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for length in (10, 100):
            narrate(length, Path(temporary))
