"""What a line break means. Most are a space, because prose is often wrapped."""

from __future__ import annotations

import regex

from vaak.text.markup.events import Boundary, Event, Heading
from vaak.text.markup.titles import LONGEST_TITLE, is_title

# Text is seldom wrapped as narrowly as this, so a shorter line was ended on purpose.
_SHORT_LINE = 45
_GOES_ON = regex.compile(
    r"""(?x) \b(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|but|that|then|when|as|is|was
      |और|कि|ने|से|को|का|की|के|में|पर|तो) \ *\Z""",
    regex.REVERSE,
)


class Lines:
    """`block` is the kind of line that is being read: start, heading, row, bullet or None."""

    def __init__(self) -> None:
        self.block: str | None = "start"
        self._first_line: str | None = None
        self._has_label = False

    def note(self, words: str) -> None:
        if self._first_line is not None and len(self._first_line) <= LONGEST_TITLE:
            self._first_line += words

    def begin(self, token: regex.Match[str]) -> list[str | Event]:
        """A line break ends a sentence only beside a heading, list item, table row or label."""
        before, number = self.block, token["number"]
        line, self._first_line = self._first_line, "" if before == "start" else None
        follows_title = is_title(line or "") and not token.string[token.end() :][:1].islower()
        is_field = bool(token["label"]) and (before == "start" or self._is_field(token))
        self._has_label = is_field
        if number and (before or int(number) == 1):
            self.block = "bullet"
            return [Boundary.LINE, f"{number}, "]
        self.block = next((kind for kind in ("heading", "row", "bullet") if token[kind]), None)
        if before == "bullet" and token["indent"] and not self.block:
            self.block = before
            return [Boundary.LINE] if is_field else []
        if token["heading"]:
            return [Boundary.PARAGRAPH, Heading(token["heading"].count("#"))]
        if before == "heading":
            return [Boundary.PARAGRAPH]
        if self.block or (before != "start" and (before or is_field)) or follows_title:
            return [Boundary.LINE]
        # A wrapped line that happens to begin with a number and a stop.
        return [f"{number}{token['dot'][0]} "] if number else []

    def _is_field(self, token: regex.Match[str]) -> bool:
        """Whether the words before a colon are a label, and not the rest of a wrapped sentence."""
        label, start = token["label"], token.start()
        above = token.string[max(0, start - _SHORT_LINE) : start]
        is_short = "\n" in above
        if self._has_label and is_short:
            return True
        if _GOES_ON.search(above):
            return False
        if label[0].islower():
            return bool(token["amount"]) and (is_short or self._has_label)
        return is_short or self._has_label or bool(token["amount"]) or label.istitle()
