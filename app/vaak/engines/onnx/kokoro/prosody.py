"""What Kokoro decides about a whole sentence before it can make any of its sound."""

from __future__ import annotations

from typing import NamedTuple

from vaak.core import Samples
from vaak.engines.onnx.kokoro.blocks import Blocks
from vaak.engines.onnx.kokoro.parts import Parts

ENERGY_BLOCKS = ("N.0", "N.1", "N.2")
ROWS_A_FRAME = 2
# A style vector sets the timbre with these of its values, and the prosody with the rest.
TIMBRE = 128


class Prosody(NamedTuple):
    timbre: Samples
    # Each phoneme's length in frames, which come 40 a second.
    durations: Samples
    # The encoded phoneme of each frame.
    frames: Samples
    # One value for each row, in hertz.
    pitch: Samples
    # One value for each row.
    energy: Samples


def energy_of(hidden: Samples, parts: Parts) -> Samples:
    """`hidden` has a row for each frame. The pitch is made from the same rows."""
    blocks = Blocks(parts)
    for name in ENERGY_BLOCKS:
        hidden = blocks.apply(name, hidden)
    return parts.whole("N_proj", hidden)[:, 0]
