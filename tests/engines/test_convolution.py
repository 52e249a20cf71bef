"""The kernel against torch, for every instruction set that this CPU has, whole and in windows."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from vaak.engines.convolution.kernel import Kernel
from vaak.engines.convolution.layers import SNAKE, LayerWriter, Workers, read_layers
from vaak.engines.convolution.streams import LayerStream
from vaak.engines.native import instruction_sets
from vaak.settings import Settings

CASES = [
    # In, out, taps, and the rest.
    (64, 64, 11, {"pads": (25, 25), "dilation": 5, "slope": SNAKE, "by_dfts": True}),
    (128, 128, 3, {"pads": (1, 1), "slope": SNAKE, "by_dfts": True}),
    (32, 32, 7, {"pads": (36, 36), "dilation": 12, "slope": 0.1}),
    (22, 64, 12, {"pads": (3, 3), "stride": 6}),
    (66, 128, 3, {"pads": (1, 1), "slope": 0.2}),
    (33, 1, 7, {"pads": (3, 3), "slope": 0.01}),
    (32, 16, 8, {"transposed": True}),
]


def by_torch(x, weights, bias, pads=(0, 0), slope=1, transposed=False, by_dfts=False, **steps):
    x, weights, bias = torch.tensor(x.T[None]).double(), torch.tensor(weights), torch.tensor(bias)
    x = x + x.sin() ** 2 if slope is SNAKE else functional.leaky_relu(x, slope)
    if transposed:
        return functional.conv_transpose1d(x, weights, bias, 4, 2)[0].T.numpy()
    return functional.conv1d(x, weights, bias, padding=pads[0], **steps)[0].T.numpy()


@pytest.mark.parametrize("may_round", [False, True])
@pytest.mark.parametrize("instruction_set", instruction_sets())
def test_every_kind_of_layer(instruction_set, may_round, tmp_path):
    kernel = Kernel(Settings.load().vaak_cache_dir, instruction_set)
    random = np.random.default_rng(0)
    for channels, width, taps, rest in CASES:
        weights, bias = random.normal(size=(width, channels, taps)), random.normal(size=width)
        (folder := tmp_path / f"{channels}-{width}").mkdir()
        writer = LayerWriter(kernel, folder, may_round)
        if "transposed" in rest:
            writer.transposed("it", weights := weights.swapaxes(0, 1), bias, slope=1)
        else:
            writer.convolution("it", weights, bias, **rest)
        writer.close()
        layer = read_layers(kernel, folder)["it"]
        x = random.standard_normal((1900, channels), np.float32)
        affine = random.standard_normal((2, channels), np.float32)
        has_skip = channels == width
        expected = by_torch(x * affine[0] + affine[1], weights, bias, **rest) + (
            x if has_skip else 0
        )
        for cuts in ([], [0, 1, 3, 40, 40, 700, 1899]):
            stream, pieces = LayerStream(layer, Workers(2)), np.split(x, cuts)
            given = [
                stream.push(piece, piece is pieces[-1], affine, piece if has_skip else None, True)
                for piece in pieces
            ]
            rows = np.concatenate([each.rows for each in given])
            assert (rows - expected).std() < expected.std() * (2e-3 if may_round else 1e-5)
            if "transposed" not in rest:
                squares = sum(each.sums[1] for each in given)
                np.testing.assert_allclose(squares, np.square(rows).sum(axis=0), rtol=1e-3)
