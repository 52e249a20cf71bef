"""A segment's words as the caller wrote them, which are those that a pronunciation can name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from vaak.core import Span
from vaak.text.segment import Segment


class WrittenWord(NamedTuple):
    """`text` is what was written at `span`, less any markup."""

    text: str
    span: Span
    phonemes: str | None


def written_words(segment: Segment, sounds: Mapping[int, str]) -> list[WrittenWord]:
    """`sounds` are by the index of a spoken word. All those that say "₹40" become one."""
    found: list[WrittenWord] = []
    waiting: list[str] = []  # An opening bracket or quote holds the sounds of its word.
    is_joined = False
    for index, word in enumerate(segment.words):
        waiting += [sounds[index]] if index in sounds else []
        if any(map(str.isalnum, word.text)) and word.span.start < word.span.end:
            span = word.span
            # The end of "well-known" or "Asha's" has no sounds apart from its beginning's.
            if found and (span.start < found[-1].span.end or (is_joined and not waiting)):
                last = found.pop()
                span = Span(min(last.span.start, span.start), max(last.span.end, span.end))
                waiting = [last.phonemes or "", *waiting]
            found.append(
                WrittenWord(_written(segment, span), span, " ".join(waiting).strip() or None)
            )
            waiting, is_joined = [], True
        if word.space:
            waiting, is_joined = [], False
    return [word for word in found if word.text]


def _written(segment: Segment, span: Span) -> str:
    for text in (*segment.passages, segment.spoken):
        start, end = text.places_of(span)
        if start < end:
            return text.text[start:end]
    return ""
