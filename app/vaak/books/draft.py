"""A book's text while a reader writes it. This is the only way in for a document's words."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise

import regex

from vaak.books.book import Omission, Reason
from vaak.text.markup.escapes import escaped
from vaak.text.markup.latex import LONGEST, UNREADABLE, delimited, inert

LINE, PARAGRAPH = "\n", "\n\n"
VERSE_BREAK = "<br>"
_SPACES = regex.compile(r"\s+")
# It holds an equation's place among the words while they are escaped.
_EQUATION = "\ufdd0"
_PUNCTUATED = regex.compile(r"""[,;:.!?।॥…]["'”’]* ?\Z""", regex.REVERSE)
_ESCAPE = regex.compile(r"\\.")
_BARE_PIPE = regex.compile(r"\\.(*SKIP)(*FAIL)|\|")


class Draft:
    """Words are escaped a line or a cell at a time, so that no two pieces join into markup.

    Breaks and markup wait for the next words, so that nothing is written for an empty block.
    `anchors` and `left_out` have their positions once `finish` has been called.
    """

    def __init__(self) -> None:
        self.anchors: dict[Hashable, int] = {}
        self.left_out: list[Omission] = []
        self._parts: list[str] = []
        self._length = 0
        self._gap = self._opening = ""
        self._is_row = self._breaks_line = False
        self._line_start = 0
        self._waiting_anchors: list[Hashable] = []
        # The words that are not yet escaped, and what was left out at offsets among them.
        self._words: list[str] = []
        self._words_length = 0
        self._omissions: list[tuple[int, Omission]] = []
        self._equations: list[str] = []

    @property
    def last_character(self) -> str:
        return self._words[-1][-1] if self._words else " "

    @property
    def last_words(self) -> str:
        return "".join(words[-20:] for words in self._words[-3:])

    @property
    def follows_equation(self) -> bool:
        return self.last_character == _EQUATION

    def write(self, words: str) -> None:
        self._add(_SPACES.sub(" ", words).replace(_EQUATION, ""))

    def equation(self, latex: str) -> None:
        """Writes an equation, which is given without its dollar signs."""
        latex = inert(latex)
        if len(latex) > LONGEST:
            self.unread_equation(Omission(Reason.EQUATION, latex))
        elif latex:
            self._equations.append(latex)
            self._add(_EQUATION)

    def unread_equation(self, omission: Omission) -> None:
        """The voice says that an equation stands here, and `omission` lists what is known of it."""
        self.omit(omission)
        self.equation(UNREADABLE)

    def _add(self, words: str) -> None:
        if self.last_character == " ":
            words = words.lstrip()
        if not words:
            return
        if not self._words:
            self._begin_words()
        for key in self._waiting_anchors:
            self.anchors.setdefault(key, self._line_start)
        self._waiting_anchors.clear()
        self._words.append(words)
        self._words_length += len(words)

    def end(self, gap: str) -> None:
        """Ends the line or the paragraph."""
        self._end_words()
        if self._is_row:
            self._append(" |")
        self._gap, self._is_row = max(self._gap, gap), False

    def end_verse(self) -> None:
        """Ends a line that must not run on into the next, even if it has no punctuation."""
        self._breaks_line |= bool(self._words) and not self._is_punctuated()
        self.end(LINE)

    def punctuate(self, mark: str) -> None:
        """Puts a mark straight after the last word, unless that has one."""
        if self._words and not self._is_punctuated():
            last = self._words.pop()
            self._words_length -= len(last)
            self._words.append(last.rstrip() + mark)
            self._words_length += len(self._words[-1])
        self.write(" ")

    def _is_punctuated(self) -> bool:
        return bool(_PUNCTUATED.search("".join(self._words[-3:])))

    def open_with(self, markup: str) -> None:
        """Sets what the next line begins with, such as the mark of a heading."""
        self._opening = markup

    def open_cell(self) -> None:
        self._end_words()
        self._opening = "| "

    def anchor(self, key: Hashable) -> None:
        """Finds the start of the line that the next words are in."""
        self._waiting_anchors.append(key)

    def omit(self, omission: Omission) -> None:
        self._omissions.append((self._words_length, omission))

    def finish(self) -> str:
        self.end("")
        return "".join(self._parts)

    def _begin_words(self) -> None:
        if self._is_row:
            self._append(" ")
        else:
            self._append(VERSE_BREAK if self._breaks_line and self._gap == LINE else "")
            self._append(self._gap if self._length else "")
            self._line_start = self._length
        self._append(self._opening)
        self._is_row = self._opening == "| "
        self._gap = self._opening = ""
        self._breaks_line = False

    def _end_words(self) -> None:
        script = escaped("".join(self._words).rstrip())
        if self._is_row:
            script = _BARE_PIPE.sub(r"\\|", script)
        escapes = [found.start() - n for n, found in enumerate(_ESCAPE.finditer(script))]
        equations = self._delimited_in(script) if self._equations else []
        for offset, omission in self._omissions:
            end = min(offset + bisect_left(escapes, offset), len(script))
            earlier = equations[: script.count(_EQUATION, 0, end)] if equations else []
            place = self._length + end + sum(len(each) - 1 for each in earlier)
            self.left_out.append(replace(omission, span=(place, place)))
        for words, equation in zip(script.split(_EQUATION), [*equations, ""], strict=True):
            self._append(words + equation)
        self._words, self._words_length, self._omissions, self._equations = [], 0, [], []

    def _delimited_in(self, script: str) -> list[str]:
        around = pairwise(script.split(_EQUATION))
        written = []
        for number, (latex, (before, after)) in enumerate(
            zip(self._equations, around, strict=True)
        ):
            gap = " " if number and not before else ""  # Two equations' dollar signs must not meet.
            written.append(gap + delimited(latex, before[-4:], after[:4]))
        return written

    def _append(self, script: str) -> None:
        self._parts.append(script)
        self._length += len(script)
