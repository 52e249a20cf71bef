"""Packs sentences, in their spoken form, into segments."""

from __future__ import annotations

from dataclasses import dataclass, replace

from vaak.text.languages import languages, sentence_marks
from vaak.text.mapped import EMPTY, MappedText
from vaak.text.segment import Delivery, Passage, Reuse, Segment
from vaak.text.spelling import canonical, has_letter_or_digit
from vaak.text.splitting.cuts import best_cut

# Models babble on a word or two alone, so anything shorter joins a neighbour.
TINY = 10
_PUNCTUATION = tuple(".!?…,;:\"')>" + sentence_marks())


@dataclass(frozen=True)
class Pacing:
    """Pauses in seconds, and how sentences share segments.

    The first segment is one sentence of at most `first_limit` characters, so that it is heard soon.
    Later ones take as many sentences as fit, unless the pacing is `by_sentence`. A sentence that
    recurs has a segment of its own, so that its take can be used again.
    """

    clause_pause: float = 0.15
    sentence_pause: float = 0.3
    paragraph_pause: float = 0.6
    first_limit: int | None = 120
    by_sentence: bool = False


SPEECH = Pacing()
# Nobody waits for its first words, and an edit to one sentence must change no other segment.
NARRATION = Pacing(sentence_pause=0.2, paragraph_pause=0.8, first_limit=None, by_sentence=True)


class Packer:
    """When `live`, the text is still being written, and a sentence leaves once it is whole."""

    def __init__(self, limit: int, pacing: Pacing, live: bool) -> None:
        self._limit = limit
        self._pacing = pacing
        self._live = live
        self._is_first = True
        self._next_pause = pacing.sentence_pause
        self._break = 0.0
        self._ended_on_a_word = False
        self._filling: Segment | None = None
        self._full: Segment | None = None  # Kept back in case a tiny last one must join it.
        self._ready: list[Segment] = []

    def push(self, passage: Passage, spoken: MappedText) -> list[Segment]:
        if passage.opens_paragraph:
            self._next_pause = self._pacing.paragraph_pause
        delivery, rest = passage.delivery, spoken
        if passage.changes_prosody and self._ended_on_a_word:
            self._next_pause = 0.0
        if passage.heading and not rest.text.endswith(_PUNCTUATION):
            rest += _full_stop(delivery)  # Models of Svara's family repeat a bare title.
        written = canonical(passage.text.text).strip()
        if self._filling and _is_set_apart(passage, rest) and not self._needs_more(self._filling):
            self._close()
        while has_letter_or_digit(rest.text):
            if self._filling and not self._has_place_for(rest, delivery):
                self._close()
            part, rest = self._cut(rest, delivery)
            if has_letter_or_digit(part.text):
                self._add(part, written, passage, is_cut=bool(rest))
                written = ""
        return self._take_ready()

    def flush(self) -> list[Segment]:
        self._close()
        self._release()
        return self._take_ready()

    def push_break(self, seconds: float) -> list[Segment]:
        """Nothing is joined across a break, and breaks that meet add up."""
        self._break += seconds
        return self.flush()

    def closing_break(self, delivery: Delivery) -> list[Segment]:
        """A break that no words followed."""
        if not self._break:
            return []
        return [Segment(EMPTY, (), "", delivery, self._break, follows_break=True)]

    def _needs_more(self, segment: Segment) -> bool:
        """A tiny one does, unless it can join the one before it and spoil no recurring sentence."""
        if len(segment.text) >= TINY:
            return False
        before = self._full
        if before is None or before.reuse is Reuse.RECURRING:
            return True
        return not self._belongs_with(before, segment)

    def _room(self, delivery: Delivery) -> int:
        """Characters left in the segment that is being filled."""
        limit = min(self._limit, delivery.longest_segment)
        if self._is_first and self._pacing.first_limit:
            limit = min(limit, self._pacing.first_limit)
        used = len(self._filling.text) + len(". ") if self._filling else 0
        return limit - used

    def _has_place_for(self, sentence: MappedText, delivery: Delivery) -> bool:
        assert self._filling
        if self._filling.delivery != delivery or self._keeps_apart(self._next_pause):
            return False
        room = self._room(delivery)
        if len(self._filling.text) < TINY <= room:
            return True
        return len(sentence) <= room and self._next_pause != self._pacing.paragraph_pause

    def _keeps_apart(self, pause: float) -> bool:
        """Whether even a tiny segment stays on its side of this pause."""
        return self._pacing.by_sentence and pause == self._pacing.paragraph_pause

    def _cut(self, sentence: MappedText, delivery: Delivery) -> tuple[MappedText, MappedText]:
        """What fits the segment that is being filled, and the rest."""
        room, cut = self._room(delivery), len(sentence)
        if cut > room:
            # Early enough that the rest is not tiny, unless that would split a word or number.
            cut = best_cut(sentence, max(room // 2, min(room, len(sentence) - TINY - 1)))
            if sentence.text[cut] != " " or sentence.is_inside_replacement(cut):
                cut = best_cut(sentence, room)
        return sentence[:cut].strip(), sentence[cut:].strip()

    def _add(self, part: MappedText, written: str, passage: Passage, is_cut: bool) -> None:
        pacing = self._pacing
        segment = Segment(
            part,
            (part.text,),
            written,
            passage.delivery,
            self._break or self._next_pause,
            continues=not written,
            follows_break=bool(self._break),
            heading=passage.heading,
            reuse=passage.reuse,
            passages=(passage.text,),
        )
        self._break = 0.0
        self._filling = _joined(self._filling, segment) if self._filling else segment
        self._ended_on_a_word = not part.text.endswith(_PUNCTUATION)
        ends_in_clause = is_cut or part.text.endswith((",", ";"))
        self._next_pause = pacing.clause_pause if ends_in_clause else pacing.sentence_pause
        stands_alone = self._is_first or self._live or pacing.by_sentence
        stands_alone |= self._filling.reuse.stands_alone or _is_set_apart(passage, part)
        if is_cut or (stands_alone and len(self._filling.text) >= TINY):
            self._close()

    def _close(self) -> None:
        segment, self._filling = self._filling, None
        if segment is None:
            return
        if self._full and self._belongs_with(self._full, segment):
            segment, self._full = _joined(self._full, segment), None
        self._release()
        self._full = segment
        self._is_first = False
        if self._live:
            self._release()

    def _belongs_with(self, previous: Segment, segment: Segment) -> bool:
        if len(segment.text) >= TINY or previous.delivery != segment.delivery:
            return False
        if segment.pause == self._pacing.clause_pause or self._keeps_apart(segment.pause):
            return False
        limit = min(self._limit, segment.delivery.longest_segment)
        return len(_joined(previous, segment).text) <= limit

    def _release(self) -> None:
        if self._full:
            self._ready.append(self._full)
        self._full = None

    def _take_ready(self) -> list[Segment]:
        ready, self._ready = self._ready, []
        return ready


def _is_set_apart(passage: Passage, spoken: MappedText) -> bool:
    return passage.reuse.stands_alone and len(spoken) >= TINY


def _full_stop(delivery: Delivery) -> str:
    language = languages().get(delivery.language)
    return language.full_stop if language else "."


def _joined(first: Segment, second: Segment) -> Segment:
    """A list item has no stop of its own, and would run into what follows."""
    stop = "" if first.text.endswith(_PUNCTUATION) else _full_stop(first.delivery)
    written_stop = "," if first.written[-1:].isalnum() else ""
    return replace(
        first,
        spoken=first.spoken + f"{stop} " + second.spoken,
        sentences=first.sentences + second.sentences,
        reuse=min(first.reuse, second.reuse),
        passages=first.passages + second.passages,
        joined=(first.joined or (first,)) + (second.joined or (second,)),
        written=f"{first.written}{written_stop} {second.written}".strip(),
    )
