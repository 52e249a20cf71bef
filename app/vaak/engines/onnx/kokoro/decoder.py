"""Kokoro's decoder: from a sentence's prosody to the rows that its generator is given."""

from __future__ import annotations

import math

import numpy as np

from vaak.core import Samples
from vaak.engines.onnx.kokoro.blocks import Blocks, norms_of
from vaak.engines.onnx.kokoro.parts import Parts, Statistics
from vaak.engines.onnx.kokoro.prosody import ROWS_A_FRAME, Prosody

FIRST_BLOCK, LATER_BLOCKS = "encode", ("decode.0", "decode.1", "decode.2", "decode.3")
NORMS = norms_of(LATER_BLOCKS)
# In frames. The later blocks make a row from nothing that comes later than this.
_LOOK_AHEAD = 8


class Decoder:
    """For one sentence.

    Its first block always runs on the whole sentence. Some of that block's channels hardly vary,
    so a small error in their statistics would turn one sound into another.
    """

    def __init__(self, prosody: Prosody, parts: Parts) -> None:
        self._parts = parts
        pitch = parts.whole("F0_conv", prosody.pitch[:, None])
        energy = parts.whole("N_conv", prosody.energy[:, None])
        phonemes = parts.whole("asr_res/asr_res.0", prosody.frames)
        self._reminder = np.hstack([phonemes, pitch, energy])
        self._encoded = Blocks(parts).apply(FIRST_BLOCK, np.hstack([prosody.frames, pitch, energy]))

    def whole(self) -> tuple[Samples, Statistics]:
        """All the rows, and the statistics that were measured on the way."""
        blocks = Blocks(self._parts)
        return self._decode(len(self._encoded), blocks), blocks.statistics

    def opening(self, rows: int, statistics: Statistics) -> Samples:
        """Only the first rows. They need the `statistics` of the whole sentence."""
        frames = math.ceil(rows / ROWS_A_FRAME) + _LOOK_AHEAD
        return self._decode(frames, Blocks(self._parts, statistics))[:rows]

    def _decode(self, frames: int, blocks: Blocks) -> Samples:
        x = self._encoded[:frames]
        for name in LATER_BLOCKS:
            x = blocks.apply(name, np.hstack([x, self._reminder[:frames]]))
        return x
