"""The stock decoder, made to draw the same noise as a stream, so that the two can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vaak.core import Samples
from vaak.engines.snac.decoder import NOISE_SAMPLES
from vaak.engines.snac.frame import Frame
from vaak.engines.snac.layers import Upsample, streaming_layers
from vaak.engines.snac.model import stock_decode


def stock_decode_seeded(snac: Any, frames: Sequence[Frame], seed: int) -> Samples:
    drawn = np.random.default_rng(seed).standard_normal(
        (len(frames) + 3, NOISE_SAMPLES), np.float32
    )
    ours = [each for each in streaming_layers(snac, torch.float32) if isinstance(each, Upsample)]
    blocks = [each for each in snac.decoder.modules() if type(each).__name__ == "NoiseBlock"]
    with ExitStack() as hooks:
        for block, layer in zip(blocks, ours, strict=False):
            noise = drawn[:, layer.rate : 2 * layer.rate].flatten()[layer.lag :]
            hooks.enter_context(block.register_forward_hook(partial(_add, torch.tensor(noise))))
        return stock_decode(snac, frames)


def _add(noise: Tensor, block: Any, inputs: tuple[Tensor], _output: Tensor) -> Tensor:
    (x,) = inputs
    noisy: Tensor = x + noise[: x.shape[2]] * block.linear(x)
    return noisy
