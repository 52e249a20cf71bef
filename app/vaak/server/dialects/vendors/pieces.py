"""Puts back the spaces that clients add or lose when they cut a text into messages."""

from __future__ import annotations

import regex

from vaak.core import Stage
from vaak.text.languages import sentence_marks

_TAIL = 40
_ENDS_SENTENCE = regex.compile(rf"""[.!?…|{sentence_marks()}]["'”’)]*\Z""")
_OPENS_SENTENCE = regex.compile(r"""["'“‘(]*[\p{Lu}\p{Lo}\p{Sc}]""")
_SEVERAL_WORDS = regex.compile(r"\S\s+\S")
_CUT_NUMBER = regex.compile(r"\d[.,:-] \Z")
_CUT_AMOUNT = regex.compile(r"(?:\p{Sc}|\bRs\.?|\bINR) ?[\d,]*\d[.,] \Z")
# What can follow each mark inside a number.
_GOES_ON = {
    ",": regex.compile(r"\d{2,3}(?!\d)"),
    ".": regex.compile(r"\d"),
    ":": regex.compile(r"\d\d(?!\d)"),
    "-": regex.compile(r"\d"),
}


class PieceJoiner(Stage[str, str]):
    """ElevenLabs' SDK `pads_marks`: it sends "1,250" as "1, " and "250", and a true space apart.

    Other clients' spaces are trusted, except inside an amount of money.
    """

    def __init__(self, pads_marks: bool = False) -> None:
        self._is_cut = _CUT_NUMBER if pads_marks else _CUT_AMOUNT
        self._tail = ""
        self._was_several_words = self._holds_space = False

    def push(self, piece: str) -> str:
        if not piece:
            return ""
        text = self._gap_before(piece) + piece
        self._was_several_words = _SEVERAL_WORDS.search(piece) is not None
        self._tail = (self._tail + text)[-_TAIL:]
        self._holds_space = piece != " " and self._is_cut.search(self._tail) is not None
        if self._holds_space:
            self._tail, text = self._tail[:-1], text[:-1]
        return text

    def flush(self) -> str:
        """What follows a flush is a new word."""
        is_unspaced = bool(self._tail[-1:].strip())
        self._tail, self._holds_space = "", False
        return " " if is_unspaced else ""

    def _gap_before(self, piece: str) -> str:
        if self._holds_space:
            return "" if _GOES_ON[self._tail[-1]].match(piece) else " "
        if piece[0].isspace() or not self._tail[-1:].strip():
            return ""
        are_phrases = self._was_several_words and _SEVERAL_WORDS.search(piece) is not None
        if _ENDS_SENTENCE.search(self._tail):
            is_new = _OPENS_SENTENCE.match(piece) and not regex.search(r"\b\p{Lu}\.\Z", self._tail)
            return " " if are_phrases or is_new else ""
        return " " if are_phrases and piece[0].isupper() and not self._tail[-1].isupper() else ""
