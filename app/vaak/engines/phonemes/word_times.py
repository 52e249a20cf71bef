"""From the durations of phonemes to the times of the words that they came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from vaak.core import Samples, Utterance

Phonemize = Callable[[str], Iterable[Sequence[str]]]
_NOT_SOUNDS = frozenset(" ,.;:!?—…\"'()“”-")


class WordClock:
    """Follows one utterance. `runs` are all of its phonemes, as they will be given to the model."""

    def __init__(
        self, utterance: Utterance, runs: Sequence[Sequence[str]], phonemize: Phonemize
    ) -> None:
        self._times = utterance.progress.word_times
        self._word_count = len(utterance.text.split())
        phonemes = [phoneme for run in runs for phoneme in (*run, " ")]
        self._owners = (
            _owners(phonemes, utterance.text, phonemize) if utterance.wants_word_times else []
        )
        self._position = 0
        self._elapsed = 0.0

    def add_run(self, lead: float, durations: Samples, total: float) -> None:
        """In seconds: the silence before the first phoneme, each phoneme, and the whole run."""
        if not self._owners:
            return
        edges = self._elapsed + lead + np.concatenate([[0], np.cumsum(durations)])
        owners = self._owners[self._position : self._position + len(durations)]
        self._position += len(durations) + 1
        self._elapsed += total
        sounded: dict[int, tuple[float, float]] = {}
        for owner, start, end in zip(owners, edges, edges[1:], strict=False):
            if owner is not None:
                sounded[owner] = sounded.get(owner, (float(start),))[0], float(end)
        is_last = self._position >= len(self._owners)
        known = self._word_count if is_last else max(sounded, default=-1) + 1
        for word in range(len(self._times), known):
            previous_end = self._times[-1][1] if self._times else float(edges[0])
            self._times.append(sounded.get(word, (previous_end, previous_end)))


def _owners(phonemes: Sequence[str], text: str, phonemize: Phonemize) -> list[int | None]:
    """The number of the word that each phoneme belongs to."""
    words = text.split()
    sounded = [number for number, word in enumerate(words) if any(map(str.isalnum, word))]
    groups = _groups(phonemes)
    if len(groups) == len(sounded):
        by_place = {
            place: word for word, group in zip(sounded, groups, strict=True) for place in group
        }
        return [by_place.get(place) for place in range(len(phonemes))]

    # espeak has joined words, as in "of the", or split one. Each word alone shows where they are.
    alone = [
        (n, p)
        for n in sounded
        for part in phonemize(words[n])
        for p in part
        if p not in _NOT_SOUNDS
    ]
    places = [place for group in groups for place in group]
    owners: list[int | None] = [None] * len(phonemes)
    for edit in Levenshtein.opcodes([phonemes[place] for place in places], [p for _, p in alone]):
        for index in range(edit.src_start, edit.src_end if alone else 0):
            match = min(edit.dest_start + index - edit.src_start, edit.dest_end - 1)
            owners[places[index]] = alone[max(0, match)][0]
    return owners


def _groups(phonemes: Sequence[str]) -> list[list[int]]:
    """The places of the sounds between each two spaces."""
    groups: list[list[int]] = [[]]
    for place, phoneme in enumerate(phonemes):
        if phoneme == " ":
            groups.append([])
        elif phoneme not in _NOT_SOUNDS:
            groups[-1].append(place)
    return list(filter(None, groups))
