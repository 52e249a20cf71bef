"""The memory that an unloaded model gives back: python -m benchmarks.unloading piper"""

import asyncio
import gc
import sys
import time

import psutil

from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

TEXT = "Your order has left our warehouse, and it should reach you before noon on Monday."


def megabytes():
    """Resident, in this process and its children."""
    process = psutil.Process()
    return sum(each.memory_info().rss for each in (process, *process.children())) / 1e6


async def main(name):
    async with Synthesizer(Settings.load(vaak_model=name, vaak_unload_seconds=1)) as synthesizer:
        gc.freeze()  # As a server does.
        for _ in range(4):
            started = time.perf_counter()
            await synthesizer.registry.default.load(synthesizer.router.presets[0])
            seconds = time.perf_counter() - started
            await synthesizer.speak(TEXT, Options(cache=False))
            loaded = megabytes()
            await asyncio.sleep(3)
            print(f"{loaded:.0f} MB loaded, {megabytes():.0f} MB unloaded, {seconds:.1f} s to load")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
