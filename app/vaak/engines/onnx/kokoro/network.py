"""Runs Kokoro: rewritten, from the cache; or as it is, if its graph cannot be rewritten."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from vaak.core import Samples
from vaak.engines.acceleration import accelerated, cached, version_of
from vaak.engines.onnx.graph import extract
from vaak.engines.onnx.kokoro import graph as kokoro_graph
from vaak.engines.onnx.kokoro.blocks import Layer, Signal, load_kernel, measured, residual_block
from vaak.engines.onnx.kokoro.graph import GRAPHS, LAYERS, STAGES
from vaak.engines.onnx.session import Runner, open_session

_STRIP = 256
# From the model's inputs to its samples and then, if it tells them, each phoneme's frames.
Network = Callable[[dict[str, Any], Runner], list[Samples]]


class RewrittenNetwork:
    def __init__(self, folder: Path, kernel: ctypes.CDLL, threads: int) -> None:
        # A long sentence would leave 300 MB behind, and keeping it makes these parts no faster.
        self._front, *self._after_stage = (
            open_session(str(folder / f"{name}.onnx"), threads, keeps_memory=False)
            for name in GRAPHS
        )
        self._layers = {
            name: Layer(
                kernel,
                alpha=np.array(facts.pop("alpha"), np.float32),
                bias=np.array(facts.pop("bias"), np.float32),
                mixing=np.asarray(np.load(kokoro_graph.weights_path(folder, name), mmap_mode="r")),
                **facts,
            )
            for name, facts in json.loads((folder / "layers.json").read_bytes()).items()
        }
        self._thread_count = threads

    def __call__(self, inputs: dict[str, Any], run: Runner) -> list[Samples]:
        # In a shared pool, each layer of a short sentence would queue behind one of a long one.
        with ThreadPoolExecutor(self._thread_count, "vaak-kokoro") as threads:
            return self._run(inputs, run, threads)

    def _run(self, inputs: dict[str, Any], run: Runner, threads: Executor) -> list[Samples]:
        signal, first_source, second_source, durations, *style = run(self._front, inputs)
        styles = (
            np.concatenate(pair).reshape(2, -1)
            for pair in zip(style[::2], style[1::2], strict=True)
        )

        def block(name: str, x: Signal) -> Samples:
            run.raise_if_stopped()
            layers = [self._layers[f"{name}/{layer}"] for layer in LAYERS]
            return residual_block(x, layers, styles, threads)

        stages = zip(STAGES, (first_source, second_source), self._after_stage, strict=True)
        for (source_block, first, *others), source, after in stages:
            mixed = block(source_block, measured(_transposed(source[0])))
            mixed += _transposed(signal[0])
            x = measured(mixed)
            total = block(first, x)
            for name in others:
                total += block(name, x)
            signal = run(after, {after.get_inputs()[0].name: _transposed(total)[None]})[0]
        return [signal, durations]


def _transposed(matrix: Samples) -> Samples:
    """In strips that stay in the cache, which is several times as fast as numpy's own copy."""
    result = np.empty(matrix.shape[::-1], np.float32)
    for start in range(0, max(matrix.shape), _STRIP):
        strip = slice(start, start + _STRIP)
        if len(result) > len(matrix):
            result[strip] = matrix[:, strip].T
        else:
            result[:, strip] = matrix[strip].T
    return result


def open_network(source: Path, cache: Path, threads: int) -> Network:
    def rewritten() -> Network:
        kernel = load_kernel(cache)
        panel = kernel.panel_width()
        key = version_of(source), panel, kokoro_graph.VERSION
        folder = cached(cache / "kokoro", key, partial(kokoro_graph.rewrite, source, panel))
        return RewrittenNetwork(folder, kernel, threads)

    def as_it_is() -> Network:
        model = onnx.load(source)
        outputs = [model.graph.output[0].name, *kokoro_graph.durations_of(model)]
        session = open_session(extract(model, [], outputs).SerializeToString(), threads)
        return lambda inputs, run: run(session, inputs)

    return accelerated(rewritten, as_it_is, "Kokoro runs as it is, at under half its speed")
