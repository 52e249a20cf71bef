"""The CPU voices let their weights and their child process go, and speak the same afterwards."""

import asyncio
import gc

import numpy as np
import onnxruntime
import psutil
import pytest

from tests.support import soon
from vaak.asr.transcriber import Transcriber
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

pytestmark = pytest.mark.xdist_group("onnx")


def held():
    sessions = (each for each in gc.get_objects() if type(each) is onnxruntime.InferenceSession)
    return {*map(id, sessions), *psutil.Process().children()}


@pytest.mark.parametrize("name", ["piper", "kokoro"])
async def test_an_unloaded_model_holds_nothing(name, kokoro_voices):
    settings = Settings.load(vaak_model=name, vaak_voice_dir=kokoro_voices, vaak_unload_seconds=3)
    options = Options(seed=1, cache=False)
    gc.collect()
    before = held()
    async with Synthesizer(settings) as synthesizer:
        first = await synthesizer.speak("Good morning.", options)
        assert len(held() - before) >= 2
        gc.freeze()  # As a server does, after which no cycle that exists is ever collected.
        try:
            await soon(lambda: not synthesizer.registry.default.is_loaded)
            await soon(lambda: not set(psutil.Process().children()) - before)
            await asyncio.sleep(0.5)
        finally:
            gc.unfreeze()
        assert held() <= before
        again = await synthesizer.speak("Good morning.", options)
    assert np.array_equal(first.samples, again.samples)


async def test_an_idle_whisper_ends_its_process_and_hears_again():
    before = set(psutil.Process().children())
    transcriber = Transcriber(Settings.load(vaak_asr_model="tiny", vaak_unload_seconds=0.2))
    noise = np.random.default_rng(0).normal(0, 0.1, 24_000).astype(np.float32)
    try:
        for _ in range(2):
            await transcriber.hear(noise, "en")
            assert len(set(psutil.Process().children()) - before) == 1
            await soon(lambda: set(psutil.Process().children()) <= before)
    finally:
        transcriber.close()
