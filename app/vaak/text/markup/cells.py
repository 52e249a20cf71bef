"""Keeps the cells of a filled template from being taken for markup, or for a part of any.

The scanner is shown a mask in the place of each of their characters, and they are put back in what
it gives. So the template's own markup works around a cell, and `₹` and `1,200` are one amount.
"""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import regex

from vaak.errors import BadInput
from vaak.text.mapped import MappedText, Span
from vaak.text.markup import asterisks
from vaak.text.markup.events import Event, SayAs, Sounded

# A letter and a digit of the Osmanya script, which no construct names and no voice reads.
_LETTER, _DIGIT = "\U00010480", "\U000104a0"
_MASK = regex.compile(f"[{_LETTER}{_DIGIT}]")
# An engine would take these for one of its own tags, such as <laugh>.
_IN_ANGLES = rf"[^<>\s]*{_MASK.pattern}[^<>\s]*"
_ANGLES_AROUND_MASK = regex.compile(rf"<(?={_IN_ANGLES}>)|(?<=<{_IN_ANGLES})>")

_STYLED = regex.compile(r"[\uff01-\uff5e\u2460-\u24e9\ufb00-\ufb06\U0001d400-\U0001d7ff]")
_HIDDEN_DIGITS = regex.compile(r"(?:\*{3,}+|•{2,}+)(?=[ -]?[\d*•])")
_INVISIBLE = regex.compile(
    r"\x1b\[[\d;]*[A-Za-z]|(?![\u200c\u200d\s])[\p{C}\p{Variation_Selector}\u20e3]"
    r"|(?<![\p{L}\p{M}])\u200d"
)
_SOUNDLESS = regex.compile(
    r"""(?x) [\[\]{}`\\•\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]
    | (?:</?|/?>)(?!=?\ ?\p{Sc}?\d) | \*++(?!\d) | (?<!\w)_++ | _++(?!\w)"""
)


def as_plain_words(cell: str) -> str:
    """On one line, without the signs that have no sound, or a terminal's colour codes."""
    cell = _STYLED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), cell)
    cell = _HIDDEN_DIGITS.sub(asterisks.MASK, _INVISIBLE.sub("", cell))
    return " ".join(_SOUNDLESS.sub(" ", cell).split())


class CellMask:
    """Serves one reading of `text`, whose `cells` are in order and hold only plain words."""

    def __init__(self, text: str, cells: Sequence[Span]) -> None:
        self._text = text
        self._places = [place for cell in cells for place in range(*cell)]
        self._next = self._restored = 0

    def masked(self) -> str:
        characters = list(self._text)
        for place in self._places:
            characters[place] = _DIGIT if characters[place].isdecimal() else _LETTER
        return "".join(characters)

    def restored(self, event: Event) -> Event:
        if isinstance(event, MappedText):
            return self._unmasked(event.sub(_ANGLES_AROUND_MASK, ""))
        if isinstance(event, SayAs):
            return replace(event, text=self._unmasked(event.text))
        if isinstance(event, Sounded):
            written = MappedText.standing_for(event.written, event.span)
            return replace(event, written=self._unmasked(written).text)
        return event

    def check_all_restored(self) -> None:
        if self._restored < len(self._places):
            raise inside_markup()

    def _unmasked(self, words: MappedText) -> MappedText:
        characters = list(words.text)
        for mask in _MASK.finditer(words.text):
            start, end = words.span(*mask.span())
            index = bisect_left(self._places, start, lo=self._next)
            if index < len(self._places) and self._places[index] < end:
                characters[mask.start()] = self._text[self._places[index]]
                self._next = index + 1
                self._restored += 1
        return words.respelt("".join(characters))


def has_mask(text: str) -> bool:
    return _MASK.search(text) is not None


def inside_markup() -> BadInput:
    return BadInput(
        "template: a column stands inside a tag, a link or other markup, where it would not be "
        "spoken. A cell is only ever text. For a voice, use --voice-column.",
        param="template",
    )
