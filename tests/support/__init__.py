"""Fakes, signals and servers for the tests and the benchmarks."""

import asyncio
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache"
BIN = Path(sys.executable).parent


def eventually(condition, seconds=30):
    """Waits for what must happen. The limit is there to end a failure, not to time a success."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


async def soon(condition):
    """As `eventually`, for a test that shares its event loop with what it waits for."""
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)
