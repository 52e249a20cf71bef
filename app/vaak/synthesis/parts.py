"""The parts in which a segment is said again, after a broken take."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import regex

from vaak.text.segment import Segment
from vaak.text.spelling import has_letter_or_digit
from vaak.text.splitting.cuts import best_cut
from vaak.text.splitting.packing import SPEECH, TINY

_WORD = regex.compile(r"\S+")


def after_interruption(segment: Segment, words_said: int) -> Segment:
    """From the start of the first sentence that is not known to have been heard whole.

    The length of a take proves nothing, as a model may babble long before it loops. A segment
    that continues a sentence starts at its own clause: the clauses before it had good takes.
    """
    words = [word.start() for word in _WORD.finditer(segment.text)]
    reached = words[min(words_said, len(words) - 1)]
    start = max(each for each in _sentence_starts(segment) if each <= reached)
    return _paused(_part(segment, start, len(segment.text)), SPEECH.sentence_pause)


def in_smaller_parts(segment: Segment, longest: int) -> list[Segment]:
    """Cut between sentences where it can be, and never inside a word."""
    parts, rest = [], segment
    while len(rest.text) > longest and (cut := _cut(rest, longest)):
        ends_sentence = cut in _sentence_starts(rest)
        parts.append(_part(rest, 0, cut))
        pause = SPEECH.sentence_pause if ends_sentence else SPEECH.clause_pause
        rest = _paused(_part(rest, cut, len(rest.text)), pause)
    return [*parts, rest]


def _cut(segment: Segment, longest: int) -> int | None:
    """Where the second part starts."""
    text = segment.text
    limit = max(longest // 2, min(longest, len(text) - TINY - 1))  # The rest must not be tiny.
    starts = [each for each in _sentence_starts(segment) if TINY < each <= limit + 1]
    cut = starts[-1] if starts else text.find(" ", best_cut(segment.spoken, limit)) + 1
    return cut if has_letter_or_digit(text[:cut]) and has_letter_or_digit(text[cut:]) else None


def _sentence_starts(segment: Segment) -> list[int]:
    starts, position = {0}, 0
    for sentence in segment.sentences:
        if (start := segment.text.find(sentence, position)) >= 0:
            starts.add(start)
            position = start + len(sentence)
    return sorted(starts)


def _part(segment: Segment, start: int, end: int) -> Segment:
    edges = [start, *(each for each in _sentence_starts(segment) if start < each < end), end]
    return replace(
        segment,
        spoken=segment.spoken[start:end].strip(),
        sentences=tuple(segment.text[a:b].strip() for a, b in pairwise(edges)),
        phonemes=tuple(
            each._replace(start=each.start - start, end=each.end - start)
            for each in segment.phonemes
            if start <= each.start and each.end <= end
        ),
    )


def _paused(segment: Segment, seconds: float) -> Segment:
    return replace(segment, pause=seconds, follows_break=False)
