"""From the times of a segment's spoken words to those of the words that the caller wrote."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import regex

from vaak.audio.join import Trimmer
from vaak.core import SAMPLE_RATE, Samples, Span, Word, WordTime
from vaak.synthesis import word_estimates
from vaak.synthesis.report import SpeechReport
from vaak.text.captions import Captions
from vaak.text.segment import Segment
from vaak.text.words import between_spaces

_WORD = regex.compile(r"\S+")


@dataclass
class _Group:
    """The spoken words, `first` to `last`, that say one stretch of the caller's text."""

    start: int
    end: int
    first: int
    last: int


class WordTracker:
    """Follows one request. `written` gives the caller's text at a span."""

    def __init__(self, written: Callable[[Span], str], report: SpeechReport) -> None:
        self._written = written
        self._report = report
        self._covered = 0
        self._groups: list[_Group] = []

    def begin_take(self, segment: Segment, sound_starts: float, speed: float) -> None:
        """`sound_starts` is where the take's first sample lies in the audio, in seconds."""
        self._origin, self._speed = sound_starts, speed
        spoken = between_spaces(segment.words)
        self._captions = Captions(segment.passages)
        self._spoken = [word.text for word in spoken]
        self._groups = self._grouped(spoken)
        self._times: list[tuple[float, float]] = []
        self._envelope = word_estimates.Envelope()
        guess = word_estimates.at_usual_pace(self._spoken)
        self._report.unfinished_words = self._timed(self._groups, guess, estimated=True)

    def add(self, samples: Samples, times: Sequence[tuple[float, float]], trimmer: Trimmer) -> None:
        """`times` are all that the engine has told, before its samples went through `trimmer`."""
        self._envelope.push(samples)
        skipped = trimmer.skipped / SAMPLE_RATE
        self._times = [(max(0, start - skipped), max(0, end - skipped)) for start, end in times]
        told = [group for group in self._groups if group.last < len(times)]
        # A word is not published until it has begun to sound, as its take may break before that.
        known = list(takewhile(lambda group: times[group.first][0] < trimmer.sound_ends, told))
        latest = math.inf
        # An engine counts some quiet into the last word, and that may yet be trimmed.
        if known and len(known) == len(self._groups):
            if trimmer.length / SAMPLE_RATE >= times[known[-1].last][1] - 0.001:
                latest = self._origin + trimmer.given / SAMPLE_RATE / self._speed
            else:
                known.pop()
        if waiting := told[len(known) :]:
            self._report.unfinished_words = self._timed(waiting[:1], self._times, False)
        self._publish(known, self._times, False, latest)

    def abandon_take(self) -> None:
        """The words that are not yet published will get their times from a later take."""
        if self._groups:
            self._covered, self._groups = self._groups[0].start, []

    def end_take(self, audio_ends: float) -> None:
        if self._groups:
            is_told = self._groups[-1].last < len(self._times)
            times = (
                self._times if is_told else word_estimates.estimate(self._spoken, self._envelope)
            )
            self._publish(self._groups, times, not is_told, audio_ends)
        self._report.unfinished_words = []

    def _publish(
        self,
        groups: list[_Group],
        times: Sequence[tuple[float, float]],
        estimated: bool,
        latest: float,
    ) -> None:
        """No word begins before the last has ended, or ends after the `latest` second."""
        words, latest = self._report.words, float(np.floor(latest * 1000)) / 1000
        for word in self._timed(groups, times, estimated):
            start = min(max(word.start, words[-1].end if words else 0), latest)
            words.append(replace(word, start=start, end=min(max(start, word.end), latest)))
        self._groups = self._groups[len(groups) :]

    def _grouped(self, spoken: Sequence[Word]) -> list[_Group]:
        groups: list[_Group] = []
        for number, word in enumerate(spoken):
            text = self._written(word.span)
            start = word.span.start + len(text) - len(text.lstrip())
            end = word.span.start + len(text.rstrip())
            if groups and start <= groups[-1].end:
                groups[-1].end, groups[-1].last = max(end, groups[-1].end), number
            elif max(start, self._covered) < end:  # Or an earlier segment began to say it.
                groups.append(_Group(max(start, self._covered), end, number, number))
        self._covered = groups[-1].end if groups else self._covered
        return groups

    def _timed(
        self, groups: list[_Group], times: Sequence[tuple[float, float]], estimated: bool
    ) -> list[WordTime]:
        """Words that are read as one phrase, such as "₹3 lakh", share its time by their lengths."""
        words = []
        for group in groups:
            text = self._written(Span(group.start, group.end))
            start, end = times[group.first][0], times[group.last][1]
            pace = max(0, end - start) / len(text)
            for word in _WORD.finditer(text):
                seconds = (self._origin + (start + pace * at) / self._speed for at in word.span())
                begins, ends = (round(each, 3) for each in seconds)
                span = group.start + word.start(), group.start + word.end()
                caption = self._captions.of(word[0], Span(*span))
                words.append(WordTime(word[0], begins, ends, span, estimated, caption))
        return words
