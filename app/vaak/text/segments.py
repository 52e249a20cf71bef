"""Packs spoken-form sentences into the segments that an engine is given."""

from __future__ import annotations

from dataclasses import dataclass

from vaak.text.cuts import GLUE, best_cut
from vaak.text.spelling import has_letter

CLAUSE_PAUSE, SENTENCE_PAUSE, PARAGRAPH_PAUSE = 0.15, 0.3, 0.6
# Models babble on a word or two alone, so anything shorter joins a neighbour.
TINY = 10
_PUNCTUATION = tuple(".!?…।॥,;:\"')>")


@dataclass(frozen=True)
class Segment:
    """`pause` is the silence before it, in seconds."""

    sentences: tuple[str, ...]
    style: str | None
    pause: float
    text: str

    def then(self, other: Segment, full_stop: str) -> Segment:
        """A heading or list item has no stop of its own, and would run into what follows."""
        stop = "" if self.text.endswith(_PUNCTUATION) else full_stop
        text = f"{self.text}{stop} {other.text}"
        return Segment(self.sentences + other.sentences, self.style, self.pause, text)


class Packer:
    """The first segment is one sentence of at most `first_limit`, so that it is heard soon.

    Later ones take as many sentences as fit `limit`. When `eager`, the text is still being
    written, and every sentence leaves as soon as it is whole.
    """

    def __init__(self, limit: int, first_limit: int, full_stop: str, eager: bool) -> None:
        self._limit, self._room = limit, min(limit, first_limit)
        self._full_stop, self._eager = full_stop, eager
        self._first = True
        self._pause = SENTENCE_PAUSE
        self._open: Segment | None = None
        self._closed: Segment | None = None  # Kept back in case a tiny last one must join it.
        self._ready: list[Segment] = []

    def end_paragraph(self) -> None:
        self._pause = PARAGRAPH_PAUSE

    def push(self, sentence: str, style: str | None) -> list[Segment]:
        while has_letter(sentence):
            sentence = self._place(sentence, style)
        ready, self._ready = self._ready, []
        return ready

    def flush(self) -> list[Segment]:
        self._close()
        self._release()
        return self.push("", None)

    def _place(self, sentence: str, style: str | None) -> str:
        """Puts as much of `sentence` as belongs in the open segment there, and returns the rest."""
        used = len(self._open.text) + 2 if self._open else 0
        if self._open:
            apart = self._pause == PARAGRAPH_PAUSE or used + len(sentence) > self._room
            has_room = used + TINY <= self._room
            if self._open.style != style or (apart and not (self._is_tiny() and has_room)):
                self._close()
                return sentence
        room = self._room - used
        cut = len(sentence)
        if cut > room:
            # Early enough that the rest is not tiny, unless that would split a word or number.
            cut = best_cut(sentence, max(room // 2, min(room, len(sentence) - TINY - 1)))
            cut = cut if sentence[cut] == " " else best_cut(sentence, room)
        part, rest = sentence[:cut].replace(GLUE, " ").strip(), sentence[cut:].lstrip()
        if has_letter(part):
            segment = Segment((part,), style, self._pause, part)
            self._open = self._open.then(segment, self._full_stop) if self._open else segment
            self._pause = CLAUSE_PAUSE if rest or part.endswith((",", ";")) else SENTENCE_PAUSE
            if rest or ((self._first or self._eager) and not self._is_tiny()):
                self._close()
        return rest

    def _is_tiny(self) -> bool:
        return self._open is not None and len(self._open.text) < TINY

    def _close(self) -> None:
        segment, previous = self._open, self._closed
        if segment is None:
            return
        if previous and self._is_tiny() and previous.style == segment.style:
            joined = previous.then(segment, self._full_stop)
            if len(joined.text) <= self._limit and segment.pause != CLAUSE_PAUSE:
                segment, self._closed = joined, None
        self._release()
        self._open, self._closed = None, segment
        self._first, self._room = False, self._limit
        if self._eager:
            self._release()

    def _release(self) -> None:
        if self._closed:
            self._ready.append(self._closed)
        self._closed = None
