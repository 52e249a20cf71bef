"""Two judgements from a word's letters alone, each a sum of weights in assets/name-shapes.toml."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

from vaak.files import asset, read_text

_LONGEST_RUN, _WIDEST_CONTEXT = 4, 5


def letter_runs(word: str) -> Iterator[str]:
    edged = f"^{word}$"
    for length in range(1, _LONGEST_RUN + 1):
        yield from (edged[start : start + length] for start in range(len(edged) - length + 1))


def surroundings(word: str, place: int) -> Iterator[str]:
    """Of the letter at `place`, which is written as _."""
    before, after = f"^{word[:place]}", f"{word[place + 1 :]}$"
    for left in range(min(len(before), _WIDEST_CONTEXT) + 1):
        for right in range(min(len(after), _WIDEST_CONTEXT - left) + 1):
            yield f"{before[len(before) - left :]}_{after[:right]}"


def log_odds(judgement: Literal["indian", "long"], features: Iterable[str]) -> float:
    weights = _weights(judgement)
    # Exact, as a set has another order in each process, and rounding would follow it.
    return math.fsum(weights.get(feature, 0) for feature in set(features))


@cache
def _weights(judgement: str) -> dict[str, float]:
    pairs = tomllib.loads(read_text(asset("name-shapes.toml")))[judgement].split()
    return dict(zip(pairs[::2], map(float, pairs[1::2]), strict=True))
