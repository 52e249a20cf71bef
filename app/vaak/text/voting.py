"""Weighs the candidates of several models together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vaak.text.joint_ngram import Candidate, Symbols

_MOST_BEHIND = 9.0  # In nats. It is also the cost of a candidate that a model did not propose.


class Ballot(NamedTuple):
    """One model's candidates, the best first. It `is_backwards` if it reads from a word's end."""

    weight: float
    candidates: list[Candidate]
    is_backwards: bool = False


def votes(ballots: Sequence[Ballot], as_text: Callable[[Symbols], str]) -> dict[str, float]:
    """Each text that was proposed. The best has the highest score."""
    scores: dict[str, float] = {}
    for weight, candidates, is_backwards in ballots:
        behind: dict[str, float] = {}
        for symbols, score in candidates:
            text = as_text(symbols[::-1] if is_backwards else symbols)
            behind.setdefault(text, candidates[0].score - score)
        for text, nats in behind.items():
            scores[text] = scores.get(text, 0) + weight * max(0, _MOST_BEHIND - nats)
    return scores
