"""Text that remembers where in the caller's text each of its characters came from."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

import regex

from vaak.core import Span as Span


class MappedText:
    """Immutable. Every character of a replacement has the span of all that it replaced."""

    __slots__ = ("_ends", "_starts", "text")

    def __init__(self, text: str, starts: array[int], ends: array[int]) -> None:
        self.text = text
        self._starts = starts
        self._ends = ends

    @classmethod
    def as_written(cls, text: str, start: int = 0) -> MappedText:
        """The caller's own characters, of which the first is at `start`."""
        edges = array("q", range(start, start + len(text) + 1))
        return cls(text, edges[:-1], edges[1:])

    @classmethod
    def standing_for(cls, text: str, span: Span) -> MappedText:
        return cls(text, array("q", [span.start]) * len(text), array("q", [span.end]) * len(text))

    @classmethod
    def join(cls, parts: Iterable[MappedText]) -> MappedText:
        texts, starts, ends = [], array("q"), array("q")
        for part in parts:
            texts.append(part.text)
            starts += part._starts
            ends += part._ends
        return cls("".join(texts), starts, ends)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> MappedText:
        return MappedText(self.text[part], self._starts[part], self._ends[part])

    def __add__(self, other: MappedText | str) -> MappedText:
        """A plain string was never written, so it has an empty span."""
        if isinstance(other, str):
            other = MappedText.standing_for(other, self.span(len(self), len(self)))
        return MappedText.join([self, other])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MappedText):
            return NotImplemented
        return (self.text, self._starts, self._ends) == (other.text, other._starts, other._ends)

    def __repr__(self) -> str:
        return f"MappedText({self.text!r}, {self.span(0, len(self))})"

    def span(self, start: int, end: int) -> Span:
        """What was written for `text[start:end]`."""
        if start < end:
            return Span(self._starts[start], self._ends[end - 1])
        place = self._ends[start - 1] if start else self._starts[0] if self.text else 0
        return Span(place, place)

    def spans_of(self, pattern: regex.Pattern[str]) -> list[tuple[int, int]]:
        """What was written for each match, none of which may be empty."""
        starts, ends = self._starts, self._ends
        return [
            (starts[each.start()], ends[each.end() - 1]) for each in pattern.finditer(self.text)
        ]

    def places_of(self, written: Span) -> Span:
        """The characters that stand for nothing but some of what was `written` there."""
        start, end = bisect_left(self._starts, written.start), bisect_right(self._ends, written.end)
        while start < end and (self.text[start].isspace() or self._ends[start] <= written.start):
            start += 1
        while start < end and (
            self.text[end - 1].isspace() or self._starts[end - 1] >= written.end
        ):
            end -= 1
        return Span(start, max(start, end))

    def is_inside_replacement(self, index: int) -> bool:
        """Whether the characters on both sides of this one stand for the same written text."""
        if not 0 < index < len(self) - 1:
            return False
        return self.span(index - 1, index) == self.span(index + 1, index + 2)

    def strip(self) -> MappedText:
        start = len(self.text) - len(self.text.lstrip())
        return self[start : max(start, len(self.text.rstrip()))]

    def respelt(self, text: str) -> MappedText:
        """With other characters, one for one."""
        assert len(text) == len(self.text)
        return MappedText(text, self._starts, self._ends)

    def replace(self, edits: Iterable[tuple[int, int, str]]) -> MappedText:
        """Each edit is a start, an end and the new text. They are in order, and do not overlap."""
        parts, position = [], 0
        for start, end, new in edits:
            if new != self.text[start:end]:
                parts += [self[position:start], self.standing_for(new, self.span(start, end))]
                position = end
        return self.join([*parts, self[position:]]) if parts else self

    def sub(
        self, pattern: regex.Pattern[str], new: str | Callable[[regex.Match[str]], str]
    ) -> MappedText:
        """As `pattern.sub`, but a string is always literal."""
        edits = [
            (*found.span(), new if isinstance(new, str) else new(found))
            for found in pattern.finditer(self.text)
        ]
        return self.replace(edits) if edits else self


EMPTY = MappedText.as_written("")
