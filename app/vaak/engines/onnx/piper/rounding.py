"""Chooses which layers of a voice's vocoder run in 16-bit integers, by trying them.

Voices differ by tens of decibels in how much noise that makes, so no one choice suits them all.
"""

from __future__ import annotations

import json
import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution.kernel import Kernel
from vaak.engines.convolution.layers import Layer, Workers, read_layers
from vaak.engines.onnx.piper.vocoder import Vocoder, VocoderStream, rewrite
from vaak.engines.onnx.session import Runner

VERSION = 1
# Speech is to keep 55 dB of signal to noise. The rest is for sounds that fare worse than a trial.
_LEAST_DECIBELS = 60
_TRIAL_FRAMES = 32
# With fewer, rounding a layer's input takes longer than its product saves.
_FEWEST_CHANNELS = 64


def signal_to_noise(exact: Samples, rounded: Samples) -> float:
    """In decibels."""
    signal, noise = (float(np.square(each).sum()) + 1e-30 for each in (exact, rounded - exact))
    return 10 * math.log10(signal / noise)


def trial_latents(channels: int) -> list[Samples]:
    """Noise, which a voice makes into babble, and zeros, which it makes into a faint sound."""
    noise = np.random.default_rng(0).standard_normal((1, channels, _TRIAL_FRAMES), np.float32)
    return [noise, np.zeros_like(noise)]


def write_rounded(
    graph: Path,
    kernel: Kernel,
    exact: Vocoder,
    trials: Callable[[], Sequence[Samples]],
    folder: Path,
) -> None:
    """Writes the layers in integers, and the names of those that are fit to be used.

    The first layers make the most noise, so as few of those stay in floats as the trials allow.
    """
    rewrite(graph, kernel, folder, may_round=True)
    layers, inputs = read_layers(kernel, folder), trials()
    names = [name for name, layer in layers.items() if layer.shape.channels >= _FEWEST_CHANNELS]
    expected = [_samples(exact, rows) for rows in inputs]

    def is_clean_from(first: int) -> bool:
        vocoder = exact.with_layers({name: layers[name] for name in names[first:]})
        return all(
            signal_to_noise(samples, _samples(vocoder, rows)) >= _LEAST_DECIBELS
            for rows, samples in zip(inputs, expected, strict=True)
        )

    first = bisect_left(range(len(names)), True, key=is_clean_from)
    (folder / "chosen.json").write_text(json.dumps(names[first:]))


def read_rounded(kernel: Kernel, folder: Path) -> dict[str, Layer]:
    layers = read_layers(kernel, folder)
    return {name: layers[name] for name in json.loads((folder / "chosen.json").read_bytes())}


def _samples(vocoder: Vocoder, rows: Samples) -> Samples:
    return VocoderStream(vocoder, Workers(1), Runner()).push(rows, is_last=True)
