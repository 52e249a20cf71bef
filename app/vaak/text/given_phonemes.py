"""Phonemes that a caller gives: how they are written, and which spoken words they belong to."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left, insort
from dataclasses import replace

import regex

from vaak.core import GivenPhonemes
from vaak.errors import BadInput
from vaak.text.mapped import MappedText, Span
from vaak.text.segment import Segment

LONGEST = 300
# A link or a wiki's brackets have none of these, and a transcription nearly always has one.
IPA_SIGN = r"[\u0250-\u02ffæçðøŋœβθχᵊᵻ]"
# After the opening slash: IPA's own signs, or the ' and : that are typed for stress and length.
SURELY_IPA = rf"(?=[^/\n]{{0,400}}?{IPA_SIGN}|[a-z ]{{0,60}}(?:'[a-z]|[aeiou]:)[a-z': ]{{0,60}}/)"
_NOT_WORDS = regex.compile(r"[^\w\s'’-]")


def in_slashes(spoken: str) -> str | None:
    """The IPA of a pronunciation that is written /so/."""
    return spoken[1:-1].strip() if regex.fullmatch(r"/[^/]*[^/\s][^/]*/", spoken) else None


def plain_words(written: str, ipa: str, span: Span) -> MappedText:
    """What was written, less any mark at which a sentence could end or a rule could begin.

    Bare phonemes have no written word, so they are shown in the nearest letters.
    """
    if len(ipa) > LONGEST:
        raise BadInput(f"input: a word's phonemes may be {LONGEST} symbols at most.", param="input")
    words = " ".join(_NOT_WORDS.sub(" ", written).split())
    words = words.title() if words.isupper() else words  # Or it would be spelt.
    plain = regex.sub("[^a-z]", "", unicodedata.normalize("NFKD", ipa.translate(_NEAREST_LETTER)))
    return MappedText.standing_for(words or plain or "a", span)


_NEAREST_LETTER = str.maketrans("əɐʌɑæɛɜɪʊɔɒɹɾʈɖɳŋʃʒɟɡʋθðAIOWYQ", "aaaaaeeiuoorrtdnnsjjgvtdeiouoo")


class GivenSpans:
    """Those of one text, by their places in it as it was written."""

    def __init__(self) -> None:
        self._waiting: list[GivenPhonemes] = []
        self.were_lost = False

    def add(self, span: Span, ipa: str) -> None:
        if not self.has(span):  # A tag in the text has come first, and overrides a pronunciation.
            insort(self._waiting, GivenPhonemes(*span, ipa))

    def has(self, span: Span) -> bool:
        place = bisect_left(self._waiting, (span.start,))
        near = self._waiting[max(0, place - 1) : place + 1]
        return any(each.start < span.end and span.start < each.end for each in near)

    def placed_in(self, segment: Segment) -> Segment:
        spoken, placed = segment.spoken, []
        reached = spoken.span(0, len(spoken)).end
        while self._waiting and self._waiting[0].start < reached:
            given = self._waiting.pop(0)
            start, end = spoken.places_of(Span(given.start, given.end))
            if start < end:
                placed.append(GivenPhonemes(start, end, given.ipa))
            else:  # A rule has read it together with its neighbour, as in an amount.
                self.were_lost = True
        return replace(segment, phonemes=tuple(placed)) if placed else segment
