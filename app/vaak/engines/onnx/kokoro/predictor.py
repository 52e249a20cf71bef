"""Predicts the statistics of Kokoro's norms, so that a first window need not wait for them.

One predictor serves every voice, and `training/kokoro/` fits it. It is kernel ridge regression: a
sentence is compared with some examples, and its statistics are a weighted sum of some patterns.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from vaak.core import Samples
from vaak.engines.blocking.model import MOST_PHONEMES
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.onnx.kokoro.decoder import NORMS
from vaak.engines.onnx.kokoro.generator import NORMED_LAYERS
from vaak.engines.onnx.kokoro.parts import EPSILON, Statistics
from vaak.engines.onnx.kokoro.prosody import TIMBRE, Prosody
from vaak.engines.onnx.kokoro.source import LOWEST_VOICED_HZ

# The decoder's statistics vary in other ways than the generator's, so each has its own regression.
GROUPS = (NORMS, NORMED_LAYERS)
_FEWEST_PHONEMES = 10


def features_of(prosody: Prosody) -> dict[str, Weights]:
    pitch, energy = prosody.pitch, prosody.energy
    is_voiced, log_pitch = pitch > LOWEST_VOICED_HZ, np.log(np.maximum(pitch, 40))
    moments = [(is_voiced * (log_pitch - 5) ** power).mean() for power in range(3)]
    curves = [pitch.mean(), pitch.std(), energy.mean(), energy.std(), (pitch * energy).mean()]
    return {
        "timbre": prosody.timbre,
        "means": prosody.frames.mean(axis=0),
        "spreads": np.log(prosody.frames.std(axis=0) + 1e-3),
        "summary": np.array([*moments, *curves, 100 / len(pitch)]),
        "pitches": _histogram(log_pitch, np.linspace(3.7, 6, 12)),
        "energies": _histogram(energy, np.linspace(-10, 12, 10)),
    }


def timbres_of(styles: Samples) -> Samples:
    """A voice has a style for each number of phonemes. These are of the lengths that stream."""
    return styles[_FEWEST_PHONEMES:MOST_PHONEMES:5, :TIMBRE]


def _histogram(values: Weights, centres: Weights) -> Weights:
    """Each value is shared between its two nearest centres."""
    distances = np.abs(np.clip(values, centres[0], centres[-1])[:, None] - centres)
    shares: Weights = np.maximum(0, 1 - distances / (centres[1] - centres[0])).mean(axis=0)
    return shares


class Regression(NamedTuple):
    """For one group of norms. It predicts each channel's mean, and the log of its deviation."""

    # From features to a place among the examples.
    centre: Samples
    projection: np.ndarray
    examples: np.ndarray
    # The squared distance from the nearest example, beyond which nothing is known.
    reach: np.ndarray
    # How much of each pattern each example adds.
    shares: Samples
    patterns: np.ndarray
    # From a sum of patterns to the statistics of norms that have these widths.
    usual: Samples
    units: Samples
    widths: np.ndarray

    def predict(self, features: Samples) -> list[Weights] | None:
        # Not by BLAS, whose threads would go on spinning beside ours.
        place = np.einsum("f,fd->d", features - self.centre, self.projection)
        distances = np.square(self.examples - place).sum(axis=1, dtype=np.float64)
        if not distances.min() < self.reach:
            return None
        amounts = np.einsum("e,ep->p", np.exp(-distances), self.shares).astype(np.float32)
        changes = np.einsum("p,pc->c", amounts, self.patterns)
        mean, log_deviation = (self.usual + self.units * changes).reshape(2, -1)
        joined = np.array([mean, np.maximum(0, np.exp(2 * log_deviation) - EPSILON)])
        return np.hsplit(joined, np.cumsum(self.widths)[:-1])


class Predictor:
    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            self._arrays = {name: _widened(array) for name, array in file.items()}
        self._regressions = [
            Regression(*(self._arrays[f"{field}.{number}"] for field in Regression._fields))
            for number in range(len(GROUPS))
        ]

    def knows_model(self, fingerprint: Samples) -> bool:
        return np.array_equal(fingerprint, self._arrays["fingerprint"])

    def knows_voice(self, styles: Samples) -> bool:
        """Whether it lies among the examples' voices and their blends."""
        centred = timbres_of(styles) - self._arrays["usual_timbre"]
        whitened = np.einsum("st,tw->sw", centred, self._arrays["timbre_whitening"])
        return bool(np.linalg.norm(whitened, axis=1).max() < 1)

    def predict(self, prosody: Prosody) -> Statistics | None:
        """None if the sentence is unlike every example."""
        features = np.hstack(list(features_of(prosody).values()), dtype=np.float32)
        statistics: Statistics = {}
        for norms, regression in zip(GROUPS, self._regressions, strict=True):
            if (predicted := regression.predict(features)) is None:
                return None
            statistics.update(zip(norms, predicted, strict=True))
        return statistics


def _widened(array: np.ndarray) -> np.ndarray:
    """Half precision makes the file small, but is slow to compute with."""
    return array.astype(np.float32) if array.dtype == np.float16 else array
