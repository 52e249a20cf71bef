"""Runs Kokoro: taken apart, from the cache; or as it is, if it cannot be."""

from __future__ import annotations

from dataclasses import replace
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
from vaak.engines.onnx.kokoro.generator import NORMED_LAYERS
from vaak.engines.onnx.kokoro.parts import Parts
from vaak.engines.onnx.kokoro.prosody import TIMBRE, Prosody, energy_of
from vaak.engines.onnx.kokoro.sentence import Sentence
from vaak.engines.onnx.session import Runner, open_session


class RewrittenNetwork:
    def __init__(self, folder: Path, kernel: Kernel, threads: int) -> None:
        self._prosody = open_session(str(folder / "prosody.onnx"), threads, spins=True)
        self._layers = read_layers(kernel, folder)
        with np.load(folder / "constants.npz") as constants:
            self._constants: dict[str, Samples] = dict(constants)
        self._threads = threads

    @property
    def fingerprint(self) -> Samples:
        """A few of its weights, which tell it from another model of the same shape."""
        return self._constants[f"{NORMED_LAYERS[-1]}/alpha"]

    def sentence(self, inputs: dict[str, Any], run: Runner, semitones: float = 0) -> Sentence:
        frames, pitch, hidden, durations = run(self._prosody, inputs)
        timbre, manner = np.hsplit(inputs["style"], [TIMBRE])
        # The workers' threads end when the sentence is let go.
        parts = Parts(self._layers, self._constants, timbre, Workers(self._threads), run)
        prosody = Prosody(
            timbre=timbre[0],
            durations=durations[0],
            frames=np.ascontiguousarray(frames[0].T),
            pitch=pitch[0] * np.float32(2 ** (semitones / 12)),
            energy=energy_of(hidden[:, 0], replace(parts, style=manner)),
        )
        return Sentence(prosody, parts)

    def speak(self, inputs: dict[str, Any], run: Runner) -> list[Samples]:
        sentence = self.sentence(inputs, run)
        return [sentence.whole()[0], sentence.prosody.durations]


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
