"""From the durations of phonemes to the times of the words that they came from."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vaak.core import Samples, Utterance, Word

_Time = tuple[float, float]


class WordClock:
    """Follows one utterance. `owners` are those of its `Transcription`."""

    def __init__(self, utterance: Utterance, owners: Sequence[int | None]) -> None:
        self._times = utterance.progress.word_times
        self._count = len(utterance.text.split())
        self._numbers = list(_numbers(utterance.words))
        self._owners = deque(owners)
        self._elapsed = 0.0

    def add_run(
        self, phonemes: Sequence[str], lead: float, durations: Samples, total: float
    ) -> None:
        """In seconds: the silence before the first phoneme, each phoneme, and the whole run."""
        if not self._owners:
            return
        edges = (self._elapsed + lead + np.concatenate([[0], np.cumsum(durations)])).tolist()
        self._elapsed += total
        heard = self._heard(phonemes, edges)
        known = max(heard, default=-1) + 1 if self._owners else self._count
        for number in range(len(self._times), known):
            previous_end = self._times[-1][1] if self._times else edges[0]
            self._times.append(heard.get(number, (previous_end, previous_end)))

    def _heard(self, phonemes: Sequence[str], edges: list[float]) -> dict[int, _Time]:
        """By the numbers of `_numbers`."""
        words: defaultdict[int, list[_Time]] = defaultdict(list)
        previous = None
        for phoneme, (start, end) in zip(phonemes, pairwise(edges), strict=False):
            owner = None if phoneme == " " else self._owners.popleft()
            if owner is not None:
                began = words[owner].pop()[0] if owner == previous else start
                words[owner].append((began, end))
            previous = owner
        heard: dict[int, _Time] = {}
        for owner, stretches in words.items():
            numbers = self._numbers[owner]
            for number, (start, end) in zip(numbers, _shared(stretches, len(numbers)), strict=True):
                heard[number] = heard.get(number, (start,))[0], end
        return heard


def _shared(stretches: list[_Time], count: int) -> list[_Time]:
    """Among the words of a phrase: by the spaces in its phonemes, or else evenly."""
    if len(stretches) == count:
        return stretches
    start, end = stretches[0][0], stretches[-1][1]
    return list(pairwise(start + (end - start) * step / count for step in range(count + 1)))


def _numbers(words: Sequence[Word]) -> Iterator[range]:
    """For each word, which items of their text's `split()` it lies in."""
    first = 0
    for word in words:
        last = first + len(word.text.split()) - 1
        yield range(first, last + 1)
        first = last + bool(word.space)
