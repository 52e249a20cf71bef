"""Word times for a model that tells none, from the text and the loudness of the audio alone.

Each word has an expected length. The pauses in the audio are matched to gaps between words, and
the sound between two pauses is shared among the words there.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples
from vaak.text.languages import sentence_marks

Times = list[tuple[float, float]]

_WINDOW_SECONDS = 0.01
_WINDOW = round(_WINDOW_SECONDS * SAMPLE_RATE)
# Shorter quiet is the closure of a stop consonant.
_SHORTEST_PAUSE = 12
# Against the level of the loud windows.
_QUIET = 0.05
# Expected lengths, in seconds at a usual pace.
_SYLLABLE, _CONSONANT, _LONG_VOWEL, _BEFORE_PUNCTUATION = 0.085, 0.042, 0.04, 0.12
# What a match may cost, in squared seconds of error for each second that it spans.
# The longer a pause, the less likely that it is unmarked: these are for one of _BRIEF_PAUSE.
_PAUSE_WITHOUT_PUNCTUATION, _PAUSE_WITHIN_WORD = 0.015, 0.025
_BRIEF_PAUSE = 0.15
_LATIN_SYLLABLE = regex.compile(r"(?i)(?!(?<=[aeiouy]\w*[^aeiouyl])e[sd]?\b)[aeiouy]+|^[A-Z]$")
_LATIN_CONSONANT = regex.compile(r"(?i)[cpstw]h|ck|ng|(\w)\1|[^\Waeiouy]")
_VIRAMA = r"\p{Canonical_Combining_Class=Virama}"
_INDIC_SYLLABLE = regex.compile(rf"\p{{L}}(?!\p{{M}}?{_VIRAMA})(?:\p{{M}}|(?=\p{{L}}))|^\p{{L}}")


class Envelope:
    """The level of each 10 ms of a segment, which is all of its audio that is kept."""

    def __init__(self) -> None:
        self._rest = silence(0)
        self._levels: list[Samples] = [silence(0)]

    def push(self, samples: Samples) -> None:
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) // _WINDOW * _WINDOW
        self._levels.append(np.sqrt(np.square(samples[:whole].reshape(-1, _WINDOW)).mean(axis=1)))
        self._rest = samples[whole:]

    def stretches_of_sound(self) -> Times:
        levels = np.concatenate(self._levels)
        threshold = _QUIET * np.percentile(levels, 90) if len(levels) else 0
        loud = np.flatnonzero(levels > threshold)
        if not len(loud):
            return [(0, len(levels) * _WINDOW_SECONDS)]
        parts = np.split(loud, np.flatnonzero(np.diff(loud) > _SHORTEST_PAUSE) + 1)
        return [(part[0] * _WINDOW_SECONDS, (part[-1] + 1) * _WINDOW_SECONDS) for part in parts]


def _has_punctuation(word: str) -> bool:
    return regex.search(rf"[,.;:!?{sentence_marks()}—]\W*$", word) is not None


def expected_length(word: str) -> float:
    if word.isascii():
        syllables, consonants = _LATIN_SYLLABLE.findall(word), _LATIN_CONSONANT.findall(word)
        long_vowels = sum(len(syllable) > 1 for syllable in syllables)
    else:
        syllables, consonants = _INDIC_SYLLABLE.findall(word), regex.findall(r"\p{L}", word)
        long_vowels = 0
    sounds = _SYLLABLE * max(1, len(syllables)) + _CONSONANT * len(consonants)
    return sounds + _LONG_VOWEL * long_vowels + _BEFORE_PUNCTUATION * _has_punctuation(word)


def at_usual_pace(words: Sequence[str]) -> Times:
    """From the text alone, for a segment that is still being made."""
    ends = np.cumsum([expected_length(word) for word in words]).tolist()
    return list(zip([0.0, *ends], ends, strict=False))


def estimate(words: Sequence[str], envelope: Envelope) -> Times:
    stretches = np.array(envelope.stretches_of_sound())
    # Both in seconds of sound, as if the pauses had been cut out.
    heard = np.concatenate([[0], np.cumsum(stretches[:, 1] - stretches[:, 0])])
    expected = np.concatenate([[0], np.cumsum([expected_length(word) for word in words])])
    expected *= heard[-1] / expected[-1]
    pauses = np.concatenate([[0], stretches[1:, 0] - stretches[:-1, 1], [0]])
    anchors = _anchors(
        heard,
        expected,
        np.square(pauses / _BRIEF_PAUSE),
        [_has_punctuation(word) for word in words],
    )
    edges = np.interp(
        expected, expected[[gap for _, gap in anchors]], heard[[p for p, _ in anchors]]
    )

    def in_audio(sound_time: float, nudge: float) -> float:
        """At a pause, a start belongs after it and an end before it."""
        stretch = np.clip(np.searchsorted(heard, sound_time + nudge) - 1, 0, len(stretches) - 1)
        return float(stretches[stretch, 0] + sound_time - heard[stretch])

    return [(in_audio(start, 1e-6), in_audio(end, -1e-6)) for start, end in pairwise(edges)]


def _anchors(
    heard: Samples, expected: Samples, weights: Samples, has_punctuation: Sequence[bool]
) -> list[tuple[int, int]]:
    """Which pause falls in which gap between words, by dynamic programming. Both ends match."""
    gaps = len(expected)
    toll = np.array([0, *(0 if each else _PAUSE_WITHOUT_PUNCTUATION for each in has_punctuation)])
    spans = expected[None, :] - expected[:, None]
    costs = np.full((len(heard), gaps), np.inf)
    costs[0, 0], came_from = 0, {}
    for pause in range(1, len(heard)):
        for earlier in {0, *range(max(0, pause - 6), pause)}:
            length = heard[pause] - heard[earlier]
            misfit = np.where(spans > 0, (spans - length) ** 2 / (length + 0.3), np.inf)
            passed_over = _PAUSE_WITHIN_WORD * weights[earlier + 1 : pause].sum()
            totals = costs[earlier][:, None] + misfit + toll * weights[pause] + passed_over
            for gap in np.flatnonzero(totals.min(axis=0) < costs[pause]):
                costs[pause, gap] = totals[:, gap].min()
                came_from[pause, int(gap)] = earlier, int(totals[:, gap].argmin())
    path = [(len(heard) - 1, gaps - 1)]
    while path[-1] in came_from:
        path.append(came_from[path[-1]])
    return path[::-1]
