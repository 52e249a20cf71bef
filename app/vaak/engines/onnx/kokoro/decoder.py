"""Kokoro's decoder: from a sentence's prosody to the rows that its generator is given."""

from __future__ import annotations

import math

import numpy as np

from vaak.core import Samples
from vaak.engines.onnx.kokoro.blocks import Blocks, norms_of
from vaak.engines.onnx.kokoro.parts import Parts, Statistics
from vaak.engines.onnx.kokoro.prosody import ROWS_A_FRAME, Prosody

BLOCKS = ("encode", "decode.0", "decode.1", "decode.2", "decode.3")
NORMS = norms_of(BLOCKS)
# In frames. A row depends on nothing that comes later than this.
_LOOK_AHEAD = 10


def decode(prosody: Prosody, parts: Parts) -> tuple[Samples, Statistics]:
    """All the rows, and the statistics that were measured on the way."""
    blocks = Blocks(parts)
    return _decode(prosody, len(prosody.frames), parts, blocks), blocks.statistics


def decode_opening(prosody: Prosody, rows: int, parts: Parts, statistics: Statistics) -> Samples:
    """Only the first rows. They need the `statistics` of the whole sentence."""
    frames = math.ceil(rows / ROWS_A_FRAME) + _LOOK_AHEAD
    return _decode(prosody, frames, parts, Blocks(parts, statistics))[:rows]


def _decode(prosody: Prosody, length: int, parts: Parts, blocks: Blocks) -> Samples:
    frames, rows = prosody.frames[:length], ROWS_A_FRAME * length
    pitch = parts.whole("F0_conv", prosody.pitch[:rows, None])
    energy = parts.whole("N_conv", prosody.energy[:rows, None])
    reminder = parts.whole("asr_res/asr_res.0", frames)
    x = blocks.apply(BLOCKS[0], np.hstack([frames, pitch, energy]))
    for name in BLOCKS[1:]:
        x = blocks.apply(name, np.hstack([x, reminder, pitch, energy]))
    return x
