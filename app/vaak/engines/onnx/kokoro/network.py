"""Runs Kokoro: taken apart, from the cache; or as it is, if it cannot be."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from vaak.core import Samples
from vaak.engines.acceleration import accelerated, cached, version_of
from vaak.engines.convolution.kernel import Kernel
from vaak.engines.convolution.layers import Workers, read_layers
from vaak.engines.onnx.graph import extract
from vaak.engines.onnx.kokoro import graph
from vaak.engines.onnx.kokoro.decoder import decode
from vaak.engines.onnx.kokoro.generator import Generator, Statistics
from vaak.engines.onnx.kokoro.parts import Parts
from vaak.engines.onnx.kokoro.source import Source
from vaak.engines.onnx.session import Runner, open_session

# In the decoder's rows, 80 a second. The first also has the silence that a sentence begins with,
# and the generator gives each about 12 rows late. Each can be made while those before it play.
OPENING_WINDOWS, LONGEST_WINDOW = (36, 60, 110), 160
_ROWS_A_FRAME = 2
_DECODERS_STYLE = 128


class Sentence:
    """Decoded, and ready for the generator. `durations` are its phonemes', in frames."""

    def __init__(self, prosody: list[Samples], parts: Parts) -> None:
        frames, self.pitch, self.energy, self.durations = (each[0] for each in prosody)
        self.style = parts.style[0]
        self.rows = decode(np.ascontiguousarray(frames.T), self.pitch, self.energy, parts)
        self._parts, self._source = parts, Source(self.pitch, parts)

    def whole(self) -> tuple[Samples, Statistics]:
        """The exact way, and the statistics that it measured."""
        generator = Generator(self._parts)
        spectra = self._source.spectra(0, len(self.rows))
        return generator.push(self.rows, spectra, is_last=True), generator.statistics

    def windows(self, statistics: Statistics) -> Iterator[Samples]:
        generator, length = Generator(self._parts, statistics), len(self.rows)
        start, sizes = 0, iter(OPENING_WINDOWS)
        while start < length:
            lead = 0 if start else _ROWS_A_FRAME * int(self.durations[0])
            stop = min(length, start + lead + next(sizes, LONGEST_WINDOW))
            spectra = self._source.spectra(start, stop)
            yield generator.push(self.rows[start:stop], spectra, is_last=stop == length)
            start = stop


class RewrittenNetwork:
    def __init__(self, folder: Path, kernel: Kernel, threads: int) -> None:
        self._prosody = open_session(str(folder / "prosody.onnx"), threads)
        self._layers = read_layers(kernel, folder)
        with np.load(folder / "constants.npz") as constants:
            self._constants = dict(constants)
        self._threads = threads

    def sentence(self, inputs: dict[str, Any], run: Runner, semitones: float = 0) -> Sentence:
        frames, pitch, *others = run(self._prosody, inputs)
        style = np.ascontiguousarray(inputs["style"][:, :_DECODERS_STYLE])
        # The workers' threads end when the sentence is let go.
        parts = Parts(self._layers, self._constants, style, Workers(self._threads), run)
        return Sentence([frames, pitch * np.float32(2 ** (semitones / 12)), *others], parts)

    def speak(self, inputs: dict[str, Any], run: Runner) -> list[Samples]:
        sentence = self.sentence(inputs, run)
        return [sentence.whole()[0], sentence.durations]


class StockNetwork:
    def __init__(self, source: Path, threads: int) -> None:
        model = onnx.load(source)
        outputs = [model.graph.output[0].name, *graph.durations_of(model)]
        self._session = open_session(extract(model, [], outputs).SerializeToString(), threads)

    def speak(self, inputs: dict[str, Any], run: Runner) -> list[Samples]:
        """Its samples and then, if it tells them, its phonemes' durations."""
        return [each.reshape(-1) for each in run(self._session, inputs)]


Network = RewrittenNetwork | StockNetwork


def open_network(
    source: Path, cache: Path, threads: int, instruction_set: str | None = None
) -> Network:
    def rewritten() -> Network:
        kernel = Kernel(cache, instruction_set)
        key = version_of(source), kernel.panel, graph.VERSION
        folder = cached(cache / "kokoro", key, partial(graph.rewrite, source, kernel))
        return RewrittenNetwork(folder, kernel, threads)

    without_it = "Kokoro runs as it is, a whole sentence at a time and at a third of its speed"
    return accelerated(rewritten, partial(StockNetwork, source, threads), without_it)
