"""Accounts for a text: each of its letters and digits is spoken, or is listed as left out."""

from __future__ import annotations

import sys
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Literal

import regex

from vaak.core import LeftOut
from vaak.text.languages import sentence_marks
from vaak.text.mapped import MappedText, Span

Reason = Literal[
    "markup",
    "control",
    "link",
    "citation",
    "stage_direction",
    "reasoning",
    "tool_call",
    "front_matter",
    "hidden",
    "embedded_file",
    "unreadable",
    "equation",
    "no_reading",
]
LeaveOut = Callable[[Span, Reason], None]

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# To Unicode, one of the marks that end an Odia sentence is a number.
_LETTER_OR_DIGIT = regex.compile(rf"(?![{sentence_marks()}])[\p{{L}}\p{{N}}]")
_ONLY_PUNCTUATION = regex.compile(r"[\s\p{P}]*")


class Ledger:
    """Stages say what they leave out, and why. Whatever else no segment says is listed too.

    `written` gives the caller's text at a span. `entries` fills in the order of that text.
    """

    def __init__(self, written: Callable[[Span], str], entries: list[LeftOut]) -> None:
        self._written = written
        self._entries = entries
        self._declared: list[tuple[Span, Reason]] = []
        self._spoken_to = self._listed_to = self._checked_to = 0

    def leave_out(self, span: Span, reason: Reason) -> None:
        heappush(self._declared, (span, reason))

    def note_spoken(self, spoken: MappedText) -> None:
        whole = spoken.span(0, len(spoken))
        written = self._written(whole)
        for start, end in [whole] if written == spoken.text else spoken.spans_of(_WORD):
            gap = start - self._spoken_to
            is_next = gap <= 0 or (
                gap == 1 and start > whole.start and written[start - 1 - whole.start] == " "
            )
            if not is_next or (self._declared and self._declared[0][0].start < start):
                self._account_to(start)
            if end > self._spoken_to:
                self._spoken_to = end

    def close(self) -> None:
        self._account_to(sys.maxsize)

    def _account_to(self, position: int) -> None:
        while self._declared and self._declared[0][0].start < position:
            span, reason = heappop(self._declared)
            self._list_undeclared(span.start)
            self._list(Span(max(span.start, self._listed_to), span.end), reason)
        self._list_undeclared(position)

    def _list_undeclared(self, end: int) -> None:
        start = max(self._spoken_to, self._listed_to, self._checked_to)
        if start < end:
            self._checked_to = end
            for word in _WORD.finditer(self._written(Span(start, end))):
                self._list(Span(start + word.start(), start + word.end()), "no_reading")

    def _list(self, span: Span, reason: Reason) -> None:
        if not _LETTER_OR_DIGIT.search(self._written(span)):
            return
        start = self._entries.pop().span[0] if self._goes_on(span, reason) else span.start
        self._entries.append(LeftOut((start, span.end), reason))
        self._listed_to = span.end

    def _goes_on(self, span: Span, reason: Reason) -> bool:
        """Whether it is more of the last entry, with nothing spoken between the two."""
        if not self._entries or self._entries[-1].reason != reason:
            return False
        between = self._written(Span(self._listed_to, span.start))
        return self._spoken_to <= self._listed_to and bool(_ONLY_PUNCTUATION.fullmatch(between))
