"""Gathers text, which may arrive in any pieces, into sentences."""

from __future__ import annotations

from dataclasses import dataclass, replace

import regex

from vaak.core import Stage
from vaak.text.lexicon import Lexicon
from vaak.text.mapped import EMPTY, MappedText
from vaak.text.markup.events import Boundary, Heading
from vaak.text.segment import Delivery, Passage
from vaak.text.splitting.cuts import best_cut
from vaak.text.splitting.sentence_ends import CANDIDATE, SentenceEnds

# Text that never ends a sentence is cut here, which keeps time and memory linear.
LONGEST = 1000
_CLOSING_MARKS = regex.compile(r"[,;:)]+ ")


@dataclass(frozen=True)
class DeliveryChange:
    """One that `reaches_back` covers the words before it, if none follows in its sentence."""

    delivery: Delivery
    reaches_back: bool = False


class SentenceSplitter(Stage[MappedText | Boundary | Heading | DeliveryChange, list[Passage]]):
    """With `first_clause`, the first passage ends at a comma, for a listener who is waiting."""

    def __init__(self, delivery: Delivery, lexicon: Lexicon, first_clause: bool = False) -> None:
        self._lexicon = lexicon
        self._delivery = delivery
        self._ends = SentenceEnds(delivery.language)
        self._first_clause = first_clause
        self._pending = EMPTY
        self._scanned = 0
        self._changes: list[tuple[int, DeliveryChange]] = []
        self._opens_paragraph = False
        self._heading: int | None = None

    def push(self, event: MappedText | Boundary | Heading | DeliveryChange) -> list[Passage]:
        passages: list[Passage] = []
        if isinstance(event, DeliveryChange):
            self._changes.append((len(self._pending), event))
            self._ends = SentenceEnds(event.delivery.language)
        elif isinstance(event, Heading):
            self._heading = event.level
        elif isinstance(event, Boundary):
            passages = self.flush()
            self._heading = None
            self._opens_paragraph |= event is Boundary.PARAGRAPH
        else:
            self._pending += event
            while end := self._next_end():
                is_clause = self._first_clause and self._pending.text[end - 1] in ",;:"
                taken = self._take(end, sum(place < end for place, _ in self._changes))
                passages += [replace(each, is_first_clause=is_clause) for each in taken]
        return passages

    def flush(self) -> list[Passage]:
        return self._take(len(self._pending), len(self._changes))

    def settle(self) -> list[Passage]:
        """The writer has paused, so a stop that more text might have explained is an end."""
        return self.flush() if self._ends.may_end(self._pending.text) else []

    def _next_end(self) -> int:
        """The length of the first sentence that is pending, or 0 if it is not yet known."""
        text = self._pending.text
        for candidate in CANDIDATE.finditer(text, self._scanned):
            if candidate.start() >= LONGEST:
                break
            ends = self._ends.ends_at(candidate, self._first_clause)
            if ends and (goes_on := self._lexicon.goes_on_past(text, candidate.end())) is not False:
                ends = None if goes_on is None else False
            if ends is None:
                return 0
            if ends:
                return candidate.end()
            self._scanned = candidate.end()
        self._scanned = max(self._scanned, min(len(text), LONGEST))
        return best_cut(self._pending[: LONGEST + 1], LONGEST) if len(text) > LONGEST else 0

    def _take(self, length: int, change_count: int) -> list[Passage]:
        sentence, changes = self._pending[:length], self._changes[:change_count]
        self._pending, self._scanned = self._pending[length:], 0
        self._changes = [(place - length, each) for place, each in self._changes[change_count:]]
        passages = [replace(p, heading=self._heading) for p in self._passages(sentence, changes)]
        if passages:
            passages[0] = replace(passages[0], opens_paragraph=self._opens_paragraph)
            self._opens_paragraph = self._first_clause = False
        return passages

    def _passages(
        self, sentence: MappedText, changes: list[tuple[int, DeliveryChange]]
    ) -> list[Passage]:
        """The sentence in parts of one delivery. Bare punctuation stays with the words before."""
        passages: list[Passage] = []
        start = 0
        for place, change in changes:
            self._add_part(passages, sentence[start:place])
            start, self._delivery = place, change.delivery
        reaches_back = bool(changes) and changes[-1][1].reaches_back
        self._add_part(passages, sentence[start:], reaches_back)
        return passages

    def _add_part(
        self, passages: list[Passage], part: MappedText, reaches_back: bool = False
    ) -> None:
        closing = _CLOSING_MARKS.match(part.text) if passages else None
        if closing and any(map(str.isalnum, part.text)):
            self._add_part(passages, part[: closing.end()])
            part = part[closing.end() :]
        if any(each.isalnum() or each in "#*" for each in part.text):
            goes_on = bool(passages) and _has_other_prosody(passages[-1].delivery, self._delivery)
            passages.append(Passage(part.strip(), self._delivery, changes_prosody=goes_on))
        elif passages:
            before = passages.pop()
            delivery = self._delivery if reaches_back else before.delivery
            passages.append(replace(before, text=(before.text + part).strip(), delivery=delivery))


def _has_other_prosody(first: Delivery, second: Delivery) -> bool:
    alike = replace(second, speed=first.speed, pitch=first.pitch, volume=first.volume)
    return first != second and first == alike
