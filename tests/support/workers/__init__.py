"""Backends for a fake worker, and for the real ones on miniatures."""

from pathlib import Path

import numpy as np

from vaak.core import Utterance
from vaak.engines.backend import Capabilities
from vaak.engines.resident.backend import ResidentBackend, ResidentFiles
from vaak.engines.resident.chatterbox.backend import ChatterboxBackend
from vaak.engines.resident.messages import Job
from vaak.options import EngineOptions
from vaak.text.words import words_in

HERE = Path(__file__).parent


class TonesFiles(ResidentFiles):
    small_file = large_file = "weights.txt"

    def weights(self):
        return self.hub.file(self.source, self.large_file).parent


class TonesOptions(EngineOptions):
    port: int = 0


class TonesBackend(ResidentBackend):
    recipe = HERE / "tones"
    files_type = TonesFiles
    options_type = TonesOptions
    capabilities = Capabilities(clones=True)

    def job(self, text, utterance):
        reference = utterance.voice.reference
        recording = reference and reference.samples.tobytes()
        return Job(text, utterance.seed, utterance.options.model_dump(), recording)


class SmallChatterboxBackend(ChatterboxBackend):
    script = HERE / "miniatures" / "small_chatterbox.py"


def utterance(backend, text, voice=None, seed=None, **options):
    voice = voice or backend.presets()[0]
    words = words_in(text, voice.language)
    return Utterance(words, voice, seed=seed, options=backend.options_type(**options))


async def heard(engine, said):
    return np.concatenate([samples async for samples in engine.speak(said)])
