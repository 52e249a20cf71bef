"""The bit rates that each codec really gives. Asked for another, it would silently change it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from vaak.errors import BadInput

_MPEG_1 = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG_2 = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_MPEG_2_5 = _MPEG_2[:8]  # LAME stops at 64.
_OPUS = range(6, 257, 2)  # A packet of 20 ms is then a whole number of bytes.


def kilobit_rates(codec: str, sample_rate: int) -> Sequence[int]:
    match codec:
        case "libmp3lame" if sample_rate >= 32_000:
            return _MPEG_1
        case "libmp3lame":
            return _MPEG_2 if sample_rate >= 16_000 else _MPEG_2_5
        case "libopus":
            return _OPUS
        case "aac":
            # FFmpeg's encoder aims at an average. On speech, it falls far from any but these.
            lowest = max(8, math.ceil(sample_rate / 1_500))
            return range(lowest, min(4 * sample_rate // 1_000, 128) + 1)
    return ()


def check_bit_rate(asked: int, name: str, codec: str, sample_rate: int) -> None:
    """`name` is the format's, as the caller knows it."""
    allowed = kilobit_rates(codec, sample_rate)
    if not allowed:
        message = f"bit_rate: {name} has none to choose. Use mp3, opus or aac, or leave it out."
        raise BadInput(message, param="bit_rate")
    if asked not in [1_000 * each for each in allowed]:
        message = f"{name} at {sample_rate} Hz takes {_listed(allowed)} bits a second, not {asked}"
        raise BadInput(f"bit_rate: {message}.", param="bit_rate")


def _listed(kilobits: Sequence[int]) -> str:
    if isinstance(kilobits, range):
        return f"{kilobits[0]}000 to {kilobits[-1]}000, in steps of {kilobits.step}000"
    return ", ".join(f"{each}000" for each in kilobits)
