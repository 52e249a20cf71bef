"""The real server, with a paced replay of tokens in the GPU's place.

python -m benchmarks.replay_server {vaak,baseline,null,narrow}
"""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial

import numpy as np
import uvloop

from tests.support.fakes import ScriptedTokens, frames_for, spoken, text_of
from tests.support.miniature import lively_snac
from tests.support.servers import synthesizer_over
from vaak import logs
from vaak.engines.snac.decoder import FRAME_SECONDS, Decoder
from vaak.engines.snac.model import stock_decode
from vaak.engines.snac.pool import DecodePool
from vaak.engines.snac.start import start_pool
from vaak.server.run import serve
from vaak.synthesis.renderer import Renderer

TOKENS_PER_SECOND = 200
CHARACTERS_PER_SECOND = 14


@cache
def tokens_for(characters):
    return spoken(frames_for(characters, round(characters / CHARACTERS_PER_SECOND / FRAME_SECONDS)))


class Replay(ScriptedTokens):
    """Gives `step` tokens at a time, at `rate` a second."""

    most_streams = 1000

    def __init__(self, pool, rate=TOKENS_PER_SECOND, step=1):
        super().__init__(None, rate)
        self.pool, self.step = pool, step

    async def generate(self, prompt, sampling, seed, urgent, adapter=None):
        tokens, started = tokens_for(len(text_of(prompt).rpartition(": ")[2])), time.monotonic()
        given = 0
        while given < len(tokens):
            await asyncio.sleep(started + (given + self.step) / self.rate - time.monotonic())
            # As vLLM's do, the tokens that were due while the loop was busy arrive merged.
            due = max(given + self.step, int((time.monotonic() - started) * self.rate))
            yield tokens[given:due]
            given = due


class NullDecoder(Decoder):
    """Gives a constant at once. The pool, its threads and its scheduling are the real ones."""

    SOUND = np.full(2048, 0.1, np.float32)

    def step(self, streams):
        for stream in streams:
            stream.frames.popleft()
            samples = stream.real_part(self.SOUND)
            stream.position += 1
            yield samples


class WindowPool:
    """The usual method: for each new frame, decode the last four and keep the second."""

    def __init__(self, snac):
        import torch

        self._snac, self.batch_sizes, self.capacity = snac, {}, 1
        self._thread = ThreadPoolExecutor(1, initializer=partial(torch.set_num_threads, 1))

    @contextmanager
    def stream(self, seed, due):
        yield WindowStream(lambda frames: self._thread.submit(stock_decode, self._snac, frames))

    def failure(self):
        return None

    def close(self):
        self._thread.shutdown()


class WindowStream:
    decode_seconds = 0

    def __init__(self, decode):
        self._decode, self._window, self._arriving = decode, [], asyncio.Queue()
        self.write, self.end = self._arriving.put_nowait, partial(self._arriving.put_nowait, None)

    async def read(self):
        while (frame := await self._arriving.get()) is not None:
            self._window = [*self._window[-3:], frame]
            if len(self._window) == 4:
                return (await asyncio.wrap_future(self._decode(self._window)))[2048:4096]
        return None


def speak_segments_in_turn():
    start_job = Renderer._start_job

    async def once_this_one_is_over(renderer):
        while renderer._running_jobs:
            await asyncio.sleep(0.005)
        return await start_job(renderer)

    Renderer._start_job = once_this_one_is_over


def narrow_pool(kind, _settings):
    return DecodePool(kind(lively_snac(encoder_dim=4, decoder_dim=64)), 1, 4, 60)


def main(mode, rate=TOKENS_PER_SECOND, step=1):
    pools = {
        "vaak": lambda settings: start_pool(lively_snac(), settings),
        "baseline": lambda _: WindowPool(lively_snac()),
        "null": partial(narrow_pool, NullDecoder),
        "narrow": partial(narrow_pool, Decoder),
    }
    if mode == "baseline":
        speak_segments_in_turn()
    synthesizer = synthesizer_over(Replay(pools[mode], float(rate), int(step)))
    synthesizer.settings.export_library_defaults()
    logs.configure(synthesizer.settings)
    uvloop.run(serve(synthesizer))


if __name__ == "__main__":
    main(*sys.argv[1:])
