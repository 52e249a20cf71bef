"""Fits assets/kokoro-predictor.npz to what `training.kokoro.measure` saved.

python -m training.kokoro.fit EXAMPLES
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.kokoro.measure import open_kokoro
from training.kokoro.script import speakers
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.onnx.kokoro.parts import EPSILON, Statistics
from vaak.engines.onnx.kokoro.predictor import GROUPS, Regression, features_of, timbres_of
from vaak.engines.onnx.kokoro.prosody import Prosody
from vaak.files import asset


class Recipe(NamedTuple):
    """The weights and the ridge gave the least error on examples left out one at a time."""

    # How much each kind of feature counts, as a power of e.
    weights: dict[str, float]
    ridge: float
    # Each pattern costs time before the first audio.
    patterns: int


DECODER = Recipe(
    {
        "timbre": -3.3,
        "means": -3.6,
        "spreads": -4.3,
        "summary": -5.7,
        "pitches": -9,
        "energies": -7.5,
    },
    ridge=3e-3,
    patterns=256,
)
GENERATOR = Recipe(
    {
        "timbre": -2.1,
        "means": -6.5,
        "spreads": -7.3,
        "summary": -4.8,
        "pitches": -4.5,
        "energies": -8,
    },
    ridge=1.2e-3,
    patterns=176,
)
DIMENSIONS = 176
# Patterns are rounded to this, which is far below the error and makes the file small.
FINEST_STEP = 0.001
# A sentence must be as near to an example as this share of the examples are to each other.
USUAL_PERCENT = 99.5
# How much further out than the listed voices another may lie.
MARGIN = 1.25
_TIMBRE_NOISE = 1e-4


class Example(NamedTuple):
    features: dict[str, Weights]
    statistics: Statistics

    @classmethod
    def read(cls, path: Path) -> "Example":
        with np.load(path) as file:
            arrays = dict(file)
        prosody = Prosody(*(arrays.pop(field) for field in Prosody._fields))
        return cls(features_of(prosody), arrays)


def scale_of(kind: str, values: Weights, recipe: Recipe) -> Weights:
    """The summary's values have different units, so each is scaled by itself."""
    variances = values.var(axis=0)
    spread = len(variances) * (variances if kind == "summary" else variances.mean())
    return np.broadcast_to(np.sqrt(np.exp(recipe.weights[kind]) / spread), variances.shape)


def fit_places(examples: list[Example], recipe: Recipe) -> dict[str, Weights]:
    """They are rounded before the regression is fitted, because it is sensitive to that."""
    kinds = {kind: np.array([e.features[kind] for e in examples]) for kind in examples[0].features}
    features = np.hstack(list(kinds.values()), dtype=np.float32)
    centre = features.mean(axis=0)
    scale = np.hstack([scale_of(kind, values, recipe) for kind, values in kinds.items()])
    _, axes = np.linalg.eigh(np.cov((features * scale).T))
    projection = (scale[:, None] * axes[:, -DIMENSIONS:]).astype(np.float16)
    places = ((features - centre) @ projection).astype(np.float16)
    return {"centre": centre, "projection": projection, "examples": places}


def fit(examples: list[Example], norms: list[str], recipe: Recipe) -> Regression:
    joined = np.array([np.hstack([each.statistics[norm] for norm in norms]) for each in examples])
    means, log_deviations = joined[:, 0], np.log(joined[:, 1] + EPSILON) / 2
    # An error in a mean matters in proportion to its channel's deviation.
    units = np.hstack([np.exp(log_deviations.mean(axis=0)), np.ones(means.shape[1])], dtype="f")
    targets = np.hstack([means, log_deviations], dtype="f")
    usual = targets.mean(axis=0)
    changes = (targets - usual) / units

    _, vectors = np.linalg.eigh((changes @ changes.T).astype(np.float64))
    amounts = vectors[:, -recipe.patterns :] * np.sqrt(len(examples))
    patterns = amounts.T.astype(np.float32) @ changes / len(examples)
    steps = np.maximum(FINEST_STEP, np.abs(patterns).max(axis=1) / 127)
    rounded = np.rint(patterns / steps[:, None]).astype(np.int8)

    places = fit_places(examples, recipe)
    known = places["examples"].astype(np.float64)
    squares = np.square(known).sum(axis=1)
    distances = squares[:, None] + squares - 2 * known @ known.T
    inverse = np.linalg.inv(np.exp(-distances) + recipe.ridge * np.eye(len(known)))
    shares = inverse @ amounts * steps

    left_out = amounts * steps - shares / inverse.diagonal()[:, None]
    errors = (left_out.astype(np.float32) @ rounded - changes).std(axis=1)
    print(f"On an example that is left out, the median error is {np.median(errors):.4f} deviations")
    return Regression(
        **places,
        reach=np.percentile(np.sort(distances)[:, 1], USUAL_PERCENT),
        shares=shares.astype(np.float32),
        patterns=rounded,
        usual=usual,
        units=units,
        widths=np.array([examples[0].statistics[norm].shape[1] for norm in norms]),
    )


def fit_timbres(timbres: Weights) -> dict[str, Weights]:
    """An ellipsoid around them, and so around their blends, as a map to the unit ball."""
    usual = timbres.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(timbres.T))
    whitening = axes / np.sqrt(variances + _TIMBRE_NOISE)
    whitening /= MARGIN * np.linalg.norm((timbres - usual) @ whitening, axis=1).max()
    return {"usual_timbre": usual, "timbre_whitening": whitening.astype(np.float32)}


def main(folder: Path) -> None:
    examples = [Example.read(path) for path in sorted(folder.glob("*.npz"))]
    backend, network = open_kokoro()
    styles = map(backend.open_model().styles, speakers())
    arrays = fit_timbres(np.vstack([timbres_of(each) for each in styles]))
    arrays["fingerprint"] = network.fingerprint
    for number, (norms, recipe) in enumerate(zip(GROUPS, (DECODER, GENERATOR), strict=True)):
        regression = fit(examples, norms, recipe)
        arrays |= {f"{field}.{number}": array for field, array in regression._asdict().items()}
    np.savez_compressed(asset("kokoro-predictor.npz"), allow_pickle=False, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
