"""An engine that plays tones, and a token source that follows a script."""

import asyncio
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from tests.support.signals import tone
from vaak.core import EngineInfo
from vaak.engines.engine import Engine
from vaak.engines.snac_lm import ids
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.models.backends import BACKENDS

_REAL = {engine: resolve_name(name) for engine, name in BACKENDS.items()}


class Counted:
    """Remembers what it was asked, and how much of it is still running."""

    def __init__(self):
        self.asked, self.active, self.most_active, self.down = [], 0, 0, None

    @contextmanager
    def counting(self, request):
        self.asked.append(request)
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            yield
        finally:
            self.active -= 1

    def failure(self):
        return self.down

    async def aclose(self):
        pass


class ToneEngine(Counted, Engine):
    """`play(utterance)` gives arrays to speak, seconds or events to await, errors to raise."""

    info = EngineInfo("tones", "fake", "cpu", "float32", 8)

    def __init__(self, play=lambda utterance: [tone(0.5), tone(0.5)]):
        super().__init__()
        self.play = play

    async def start(self, backend):
        return self

    def segment_limit(self, voice, options):
        return 1000

    @property
    def texts(self):
        return [utterance.text for utterance in self.asked]

    async def speak(self, utterance):
        with self.counting(utterance):
            for step in self.play(utterance):
                if isinstance(step, Exception):
                    raise step
                if isinstance(step, np.ndarray):
                    await asyncio.sleep(0)
                    yield step
                elif hasattr(step, "is_set"):
                    while not step.is_set():
                        await asyncio.sleep(0.01)
                else:
                    await asyncio.sleep(step)


def backends_over(fake):
    """The real backends, but each starts the fake: one for all, or a table of them by model."""

    async def start(backend, _warm_voice):
        return await (fake[backend.card.name] if isinstance(fake, dict) else fake).start(backend)

    return {name: type(real.__name__, (real,), {"start": start}) for name, real in _REAL.items()}


def timed_words(utterance):
    """Half a second for each word, at a pitch of its own, by an engine that tells its times."""
    count = len(utterance.text.split())
    utterance.progress.word_times += [(n / 2, n / 2 + 0.5) for n in range(count)]
    return [tone(0.5, 300 + 100 * (n % 20)) for n in range(count)]


def hanging(utterance):
    return [tone(0.5), 3600]


def frames_for(seed, count):
    return list(map(tuple, np.random.default_rng(seed).integers(4096, size=(count, 7)).tolist()))


def spoken(frames):
    return [*frame_tokens(frames), ids.END_OF_SPEECH]


def text_of(prompt):
    """The byte tokenizer's ids are the bytes."""
    return bytes(token for token in prompt if token < 256).decode().lstrip()


@cache
def small_snac():
    """SNAC's own code and structure, a sixteenth as wide, for tests of what surrounds it."""
    from tests.support.miniature import lively_snac

    return lively_snac(encoder_dim=4, decoder_dim=64, noise=False)


@cache
def byte_prompter(family="svara"):
    from tests.support.miniature import byte_tokenizer
    from vaak.engines.snac_lm.prompt import Prompter

    with tempfile.TemporaryDirectory() as folder:
        byte_tokenizer(family).save(str(path := Path(folder, "tokenizer.json")))
        return Prompter(path)


class ScriptedTokens(Counted):
    """Stands in for the GPU. `script(text, attempt)` gives the ids, at `rate` a second if set.

    If `seeded`, the script is given the request's seed in place of the attempt.
    """

    context_length = 6144
    most_streams = 8
    concurrency = None
    outage = None

    def __init__(self, script, rate=None, seeded=False):
        super().__init__()
        self.script, self.rate, self.seeded = script, rate, seeded

    @property
    def texts(self):
        return [text_of(request["prompt"]) for request in self.asked]

    async def generate(self, prompt, sampling, seed, urgent, stops=None, adapter=None):
        attempt = sum(request["prompt"] == prompt for request in self.asked[-20:])
        request = {"prompt": prompt, "sampling": sampling, "seed": seed, "urgent": urgent}
        with self.counting(request):
            tokens = self.script(text_of(prompt), seed if self.seeded else attempt)
            started = time.monotonic()
            for count, token in zip(range(1, sampling.max_tokens + 1), tokens, strict=False):
                await asyncio.sleep(
                    started + count / self.rate - time.monotonic() if self.rate else 0
                )
                yield [token]

    def pool(self, settings):
        from vaak.engines.snac.decoder import Decoder
        from vaak.engines.snac.pool import DecodePool

        pool = DecodePool(Decoder(small_snac()), 2, settings.snac_window_size // 7, 60)
        pool.cost.add(0.01, 1)
        return pool

    async def start(self, backend):
        from vaak.engines.snac.encoder import ReferenceEncoder
        from vaak.engines.snac_lm.engine import SnacLmEngine
        from vaak.engines.snac_lm.layouts import LAYOUTS

        card, settings = backend.card, backend.settings
        info = EngineInfo(card.name, "script", "cpu", "float32", self.most_streams)
        family = LAYOUTS[card.layout].family
        prompter, encoder = byte_prompter(family), ReferenceEncoder(small_snac())
        return SnacLmEngine(info, prompter, self, self.pool(settings), encoder, card)
