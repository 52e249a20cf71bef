"""Predicts the statistics of the generator's norms, so that a first window need not wait for them.

It is a ridge regression for one voice: from a description of the decoder's output, to the
statistics that were measured on some rehearsed sentences.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vaak.engines.convolution.block_dft import Weights
from vaak.engines.onnx.kokoro.generator import NORMED_LAYERS, Statistics
from vaak.engines.onnx.kokoro.network import Sentence

VERSION = 2
_RIDGE = 0.1
_FLOOR = 1e-5
# A sentence that lies this many times as far out as any rehearsed one is beyond what is known.
_MOST_NOVELTY = 2.0


class Example(NamedTuple):
    features: Weights
    statistics: Statistics


def features_of(sentence: Sentence) -> Weights:
    """Two rows: the values, and how much each counts."""
    rows = np.maximum(sentence.rows, 0.1 * sentence.rows)  # As the generator sees them.
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + _FLOOR
    is_voiced, log_pitch = sentence.pitch > 10, np.log(np.maximum(sentence.pitch, 40))
    moments = [(is_voiced * (log_pitch - 5) ** power).mean() for power in range(3)]
    groups = (
        (1.0, mean),
        (0.5, np.log(spread)),
        (0.3, np.abs(rows - mean).mean(axis=0) / spread),
        (1.0, np.array([*moments, 100 / len(rows)])),
        (0.3, _histogram(log_pitch, np.linspace(3.7, 6, 12))),
        (0.3, _histogram(sentence.energy, np.linspace(-10, 12, 10))),
    )
    return np.hstack([[x, np.full(len(x), (weight / len(x)) ** 0.5)] for weight, x in groups])


def _histogram(values: np.ndarray, centres: Weights) -> Weights:
    """Each value is shared between its two nearest centres."""
    distances = np.abs(np.clip(values, centres[0], centres[-1])[:, None] - centres)
    shares: Weights = np.maximum(0, 1 - distances / (centres[1] - centres[0])).mean(axis=0)
    return shares


class Predictor(NamedTuple):
    centre: Weights
    scale: Weights
    known: Weights
    usual: Weights
    changes: np.ndarray
    widths: np.ndarray

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> Predictor:
        features = np.array([each.features[0] for each in examples])
        centre, scale = (
            features.mean(axis=0),
            examples[0].features[1] / (features.std(axis=0) + 0.003),
        )
        known = (features - centre) * scale
        joined = (np.hstack([each.statistics[name] for name in NORMED_LAYERS]) for each in examples)
        targets = np.array([[mean, np.log(variance + _FLOOR)] for mean, variance in joined])
        usual = targets.mean(axis=0)
        inverse = np.linalg.inv(known @ known.T + _RIDGE * np.eye(len(known)))
        changes = np.tensordot(inverse, targets - usual, axes=1).astype(np.float32)
        widths = np.array([examples[0].statistics[name].shape[1] for name in NORMED_LAYERS])
        return cls(centre, scale, known, usual, changes, widths)

    def predict(self, sentence: Sentence) -> Statistics | None:
        features = (features_of(sentence)[0] - self.centre) * self.scale
        if np.linalg.norm(features) > _MOST_NOVELTY * np.linalg.norm(self.known, axis=1).max():
            return None
        # Not by BLAS, whose threads would go on spinning beside ours.
        likeness = np.einsum("ef,f->e", self.known, features).astype(np.float32)
        mean, log_variance = self.usual + np.einsum("e,esc->sc", likeness, self.changes)
        joined = np.array([mean, np.maximum(0, np.exp(log_variance) - _FLOOR)])
        return dict(zip(NORMED_LAYERS, np.hsplit(joined, np.cumsum(self.widths)), strict=False))

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"{name}.npy", array)

    @classmethod
    def load(cls, folder: Path) -> Predictor:
        return cls(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in cls._fields))
