"""FFmpeg's filters as stages: tempo and sample rate."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Iterator
from fractions import Fraction

import av
import numpy as np

from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples, Stage


def to_frame(samples: Samples, rate: int, position: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "flt", "mono")
    frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
    return frame


def untangle(owner: object) -> None:
    """Frees the filter graph that PyAV's `owner` is or holds, which must not be used again.

    A graph and its filters refer to each other, and have no `close`. The cycle collector cannot see
    the hundreds of kilobytes that FFmpeg holds for each, and so lets them pile up.
    """
    for held in gc.get_referents(owner):
        if isinstance(held, av.AudioResampler | av.filter.Graph):
            untangle(held)
        elif isinstance(owner, av.filter.Graph) and isinstance(held, dict | list):
            held.clear()


class Chain:
    """Filters such as "atempo=1.5", one after another, over mono float32."""

    def __init__(self, rate: int, *filters: str) -> None:
        self._rate, self.pushed = rate, 0
        self._graph = graph = av.filter.Graph()
        weakref.finalize(self, untangle, graph)
        graph.threads = 1  # By default each graph starts a thread for every core.
        graph.link_nodes(
            graph.add_abuffer(
                format="flt", sample_rate=rate, layout="mono", time_base=Fraction(1, rate)
            ),
            *(graph.add(*each.split("=", 1)) for each in (*filters, "aformat=sample_fmts=flt")),
            graph.add("abuffersink"),
        ).configure()

    def frames(self, samples: Samples | None) -> Iterator[av.AudioFrame]:
        """What comes out after `samples` go in. None ends the input."""
        if samples is None:
            self._graph.push(None)
        elif len(samples):
            self._graph.push(to_frame(samples, self._rate, self.pushed))
            self.pushed += len(samples)
        while True:
            try:
                frame = self._graph.pull()
            except (av.BlockingIOError, av.EOFError):
                return
            assert isinstance(frame, av.AudioFrame)
            yield frame

    def run(self, samples: Samples | None) -> Samples:
        pieces = [frame.to_ndarray()[0] for frame in self.frames(samples)]
        return np.concatenate([silence(0), *pieces], dtype=np.float32)


class Stretch(Stage[Samples, Samples]):
    """A chain that changes length by `ratio`, exactly. After a flush it starts afresh."""

    def __init__(self, ratio: float, rate: int, *filters: str, block: int = 1 << 20) -> None:
        self._ratio, self._rate, self._filters = ratio, rate, filters
        self._block = block
        self._chain: Chain | None = None
        self._given = 0
        self._surplus = silence(0)

    def push(self, samples: Samples) -> Samples:
        if self._ratio == 1:
            return samples
        self._chain = self._chain or Chain(self._rate, *self._filters)
        blocks = np.split(samples, range(self._block, len(samples), self._block))
        return self._up_to(np.concatenate([*map(self._chain.run, blocks)]), self._chain.pushed)

    def flush(self) -> Samples:
        if (chain := self._chain) is None:
            return silence(0)
        real = chain.pushed
        # The filters drop the window that they still hold, so silence pushes it out.
        rest = self._up_to(np.append(chain.run(silence(self._rate // 2)), chain.run(None)), real)
        self._chain, self._given, self._surplus = None, 0, silence(0)
        return rest

    def _up_to(self, samples: Samples, pushed: int) -> Samples:
        samples = np.append(self._surplus, samples)
        owed = round(pushed * self._ratio) - self._given
        ready, self._surplus = samples[:owed], samples[owed:]
        self._given += len(ready)
        return ready


def tempo(speed: float) -> Stretch:
    """Changes speed and keeps pitch. One atempo goes no lower than ½, and above 2 it skips."""
    steps = [speed] if 0.5 <= speed <= 2 else [speed**0.5] * 2
    # atempo holds back as much as it was last given, so it is given little at a time.
    return Stretch(1 / speed, SAMPLE_RATE, *(f"atempo={step}" for step in steps), block=1024)


def resampler(source: int, target: int) -> Stretch:
    """The default filter is too short to keep a telephone band free of aliases."""
    return Stretch(target / source, source, f"aresample={target}:filter_size=96:cutoff=0.93")


def resample(samples: Samples, source: int, target: int) -> Samples:
    stage = resampler(source, target)
    return np.append(stage.push(samples), stage.flush())
