"""The capacity of a Piper server that started on a busy machine, beside one that started idle."""

import subprocess
import sys

from benchmarks.harness import TEXT
from tests.support.servers import vaak_serve
from vaak.settings import usable_cores

SPIN = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"


def main():
    with vaak_serve("--model", "piper") as server:
        print("After an idle start:", server.streams()["max"])
    load = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(2 * usable_cores())]
    with vaak_serve("--model", "piper") as server:
        for process in load:
            process.kill()
        print("After a busy start:", server.streams()["max"])
        for _ in range(20):
            server.speak(TEXT)
        print("20 requests later:", server.streams()["max"])


if __name__ == "__main__":
    main()
