"""Stopping a stream."""

import asyncio
import threading
from contextlib import suppress

import pytest

from tests.support import soon
from tests.support.fakes import ToneEngine, hanging
from tests.support.orchard import ONE_EACH, ORCHARD
from tests.support.servers import synthesizer_over
from vaak.errors import GenerationFailed
from vaak.options import Options
from vaak.tasks import stop


async def test_cancelling_from_another_thread_ends_a_waiting_read():
    engine = ToneEngine(hanging)
    async with synthesizer_over(engine) as synthesizer, asyncio.timeout(30):
        stream = synthesizer.stream(ORCHARD, ONE_EACH)
        async for _ in stream:
            threading.Timer(0.05, stream.cancel).start()
        assert engine.active == 0


async def test_an_exception_in_the_callers_loop_aborts_generation():
    engine = ToneEngine(hanging)
    async with synthesizer_over(engine) as synthesizer:
        stream = synthesizer.stream(ORCHARD, ONE_EACH)
        with pytest.raises(KeyError):
            async for _ in stream:
                raise KeyError
        await soon(lambda: engine.active == 0)


async def test_a_stop_is_not_lost_on_a_task_whose_own_timeout_has_just_fired():
    async def patient():
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                await asyncio.sleep(30)
        await asyncio.sleep(30)

    task = asyncio.create_task(patient())
    while not task.cancelling():
        await asyncio.sleep(0)
    stop(task)
    await asyncio.wait([task], timeout=10)
    assert task.cancelled()


async def test_closing_the_speaker_fails_its_streams():
    async with synthesizer_over(ToneEngine(hanging)) as synthesizer:
        speaking = asyncio.create_task(synthesizer.speak("Hello there.", Options()))
        await asyncio.sleep(0.05)
    with pytest.raises(GenerationFailed, match="closed"):
        await speaking
