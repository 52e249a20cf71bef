"""Whether a word looks like an Indian name, by a sum of weights in assets/name-shapes.toml."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache

from vaak.files import asset, read_text

# Log odds at which a word may be Indian, is likelier so than not, and surely is.
PLAUSIBLE, LIKELY, CERTAIN = -3.5, 0.0, 4.0
_LONGEST_RUN = 4


def letter_runs(word: str) -> Iterator[str]:
    edged = f"^{word}$"
    for length in range(1, _LONGEST_RUN + 1):
        yield from (edged[start : start + length] for start in range(len(edged) - length + 1))


@lru_cache(8192)
def indian_odds(word: str) -> float:
    """The log odds, for a word in small letters."""
    weights = _weights()
    # Exact, as a set has another order in each process, and rounding would follow it.
    return math.fsum(weights.get(run, 0) for run in set(letter_runs(word)))


@cache
def _weights() -> dict[str, float]:
    pairs = tomllib.loads(read_text(asset("name-shapes.toml")))["indian"].split()
    return dict(zip(pairs[::2], map(float, pairs[1::2]), strict=True))
