"""The CPU voices let their weights and their child process go, and speak the same afterwards."""

import gc

import numpy as np
import onnxruntime
import psutil
import pytest

from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

pytestmark = pytest.mark.xdist_group("onnx")


def held():
    sessions = (each for each in gc.get_objects() if type(each) is onnxruntime.InferenceSession)
    return {*map(id, sessions), *psutil.Process().children()}


@pytest.mark.parametrize("name", ["piper", "kokoro"])
async def test_an_unloaded_model_holds_nothing(name, kokoro_voices):
    settings = Settings.load(vaak_model=name, vaak_voice_dir=kokoro_voices)
    options = Options(seed=1, cache=False)
    gc.collect()
    before = held()
    async with Synthesizer(settings) as synthesizer:
        first = await synthesizer.speak("Good morning.", options)
        assert len(held() - before) >= 2
        gc.freeze()  # As a server does, after which no cycle that exists is ever collected.
        try:
            await synthesizer.registry.default.unload()
        finally:
            gc.unfreeze()
        assert held() <= before
        again = await synthesizer.speak("Good morning.", options)
    assert np.array_equal(first.samples, again.samples)
