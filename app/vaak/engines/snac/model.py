"""The stock SNAC model, which lends its weights to the streaming decoder."""

from __future__ import annotations

import json
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from snac import SNAC

from vaak.core import Samples
from vaak.engines.snac.frame import Frame
from vaak.errors import ModelUnavailable

CONFIG_24KHZ: dict[str, Any] = {
    "sampling_rate": 24000,
    "encoder_dim": 48,
    "encoder_rates": [2, 4, 8, 8],
    "decoder_dim": 1024,
    "decoder_rates": [8, 8, 4, 2],
    "attn_window_size": None,
    "codebook_size": 4096,
    "codebook_dim": 8,
    "vq_strides": [4, 2, 1],
    "noise": True,
    "depthwise": True,
}
_MAY_DIFFER = {"encoder_dim", "decoder_dim", "codebook_dim", "noise"}
# The positions of a frame that each codebook fills, coarse to fine.
LEVEL_POSITIONS = ([0], [1, 4], [2, 3, 5, 6])


def load_snac(config_file: Path, weights_file: Path) -> Any:
    try:
        config = json.loads(config_file.read_bytes())
        for key in CONFIG_24KHZ.keys() - _MAY_DIFFER:
            if config.get(key) != CONFIG_24KHZ[key]:
                raise ValueError(f"its {key} is {config.get(key)}, not {CONFIG_24KHZ[key]}")
        model = SNAC(**config)
        model.load_state_dict(torch.load(weights_file, map_location="cpu", weights_only=True))
    except (ValueError, TypeError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
        folder = config_file.parent
        raise ModelUnavailable(f"SNAC_MODEL: {folder} is not a 24 kHz SNAC: {error}") from error
    return model.eval().requires_grad_(False)


def stock_decode(snac: Any, frames: Sequence[Frame]) -> Samples:
    codes = torch.tensor(frames, device=next(snac.parameters()).device)
    levels = [codes[:, positions].reshape(1, -1) for positions in LEVEL_POSITIONS]
    samples: Samples = snac.decode(levels).flatten().cpu().numpy()
    return samples


def stock_encode(snac: Any, samples: Samples) -> tuple[Frame, ...]:
    levels = snac.encode(torch.tensor(samples)[None, None])
    codes = torch.empty(levels[0].numel(), 7, dtype=torch.long)
    for level, positions in zip(levels, LEVEL_POSITIONS, strict=True):
        codes[:, positions] = level.view(-1, len(positions))
    return tuple(map(tuple, codes.tolist()))
