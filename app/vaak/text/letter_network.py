"""A small recurrent network that gives each letter of a word the symbols that it stands for.

An n-gram sees only a few letters, and this sees the whole word, so they err in different places.
`training/letter_network.py` fits one. Its file has each matrix as bytes, with a scale for each row.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vaak.text.joint_ngram import Candidate, Symbols

Floats = NDArray[np.float32]
_CHOICES_A_LETTER = 4


class LetterNetwork:
    """An LSTM in each direction, and two dense layers. The file is read at the first use."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _stored(self) -> tuple[dict[str, Floats], list[str], list[Symbols]]:
        with np.load(self.path) as file:
            names = [name.removesuffix(".scale") for name in file if name.endswith(".scale")]
            weights = {name: file[name] * file[f"{name}.scale"] for name in names}
            targets = [tuple(each.split()) for each in file["targets"].tolist()]
            return weights, file["letters"].tolist(), targets

    def best(self, word: Sequence[str], count: int) -> list[Candidate]:
        """The likeliest targets, the best first. There are none if a letter is unknown."""
        _, letters, targets = self._stored
        if not word or not set(word) <= set(letters):
            return []
        paths: list[tuple[float, Symbols]] = [(0, ())]
        for scores in self._log_chances([letters.index(each) for each in word]):
            likeliest = np.argsort(-scores)[:_CHOICES_A_LETTER]
            choices = [(float(scores[each]), targets[each]) for each in likeliest]
            longer = [
                (total + score, path + said) for total, path in paths for score, said in choices
            ]
            paths = sorted(longer, reverse=True)[:count]
        return [Candidate(path, total) for total, path in paths]

    def _log_chances(self, letters: list[int]) -> Floats:
        embedded = self._stored[0]["letters_in.weight"][letters]
        onward, back = self._states(embedded, ""), self._states(embedded[::-1], "_reverse")
        hidden = np.maximum(self._dense("hidden", np.hstack([onward, back[::-1]])), 0)
        scores = self._dense("out", hidden)
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores

    def _dense(self, layer: str, rows: Floats) -> Floats:
        weights = self._stored[0]
        return rows @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]

    def _states(self, embedded: Floats, direction: str) -> Floats:
        from_input, from_state, *biases = (
            self._stored[0][f"lstm.{name}_l0{direction}"]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = np.zeros(from_state.shape[1], np.float32)
        states = []
        for row in embedded @ from_input.T + sum(biases):
            gates = (row + from_state @ state).reshape(4, -1)
            let_in, kept, _, let_out = (1 + np.tanh(gates / 2)) / 2
            cell = kept * cell + let_in * np.tanh(gates[2])
            state = let_out * np.tanh(cell)
            states.append(state)
        return np.array(states)
