"""A message with columns in braces, and the text that a row makes of it."""

from __future__ import annotations

from collections.abc import Mapping

import regex

from vaak.core import Span
from vaak.errors import BadInput
from vaak.synthesis.source import FilledText, check_text
from vaak.text.markup.cells import as_plain_words
from vaak.text.segment import Passage, Reuse

# Mail-merge tools write two braces, and Python writes one.
_COLUMN = regex.compile(r"(?|\{\{([^{}]*)\}\}|\{([^{}]*)\})")
_RUPEES = r"(?:₹|\b(?i:rs\.?|inr)|रु\.?)"
_ENDS_IN_CURRENCY = regex.compile(rf"(?:(?P<rupees>{_RUPEES})|(?P<sign>\p{{Sc}})) ?\Z")
_RUPEES_FIRST = regex.compile(rf"\A(-?){_RUPEES} ?(?=-?\d)")
# Another currency, or the brackets that accounts put around a negative amount.
_NO_PLAIN_AMOUNT = regex.compile(r"\A-?\p{Sc}|\A\(.*\d\)\Z")
_SPACED_THOUSANDS = regex.compile(r"-?\d{1,3}(?:[ '’]\d{2,3})*[ '’]\d{3}(?:\.\d+)?")


class Template:
    def __init__(self, text: str) -> None:
        parts = _COLUMN.split(text)
        self._fixed: list[str] = parts[::2]
        self.columns: list[str] = [name.strip() for name in parts[1::2]]
        if any(brace in part for part in self._fixed for brace in "{}"):
            raise _refusal("a brace has no partner")
        if not self.columns:
            raise _refusal("it names no column, so every row would say the same")
        if not all(self.columns):
            raise _refusal("a pair of braces names no column")

    def filled(self, values: Mapping[str, str]) -> FilledText:
        text, cells = self._fixed[0], []
        for column, after in zip(self.columns, self._fixed[1:], strict=True):
            words = _fitted(as_plain_words(values[column]), text, after)
            cells.append(Span(len(text), len(text) + len(words)))
            text += words + after
        check_text(text)
        return FilledText(text, cells)


class TemplateRecurrence:
    """Which sentences recur is known from the first row on, so each is made only once."""

    def __init__(self, text: FilledText) -> None:
        self._cells = text.cells

    def reuse_of(self, passage: Passage) -> Reuse:
        start, end = passage.text.span(0, len(passage.text))
        has_cell = any(cell.start < end and start < cell.end for cell in self._cells)
        return Reuse.POSSIBLE if has_cell else Reuse.RECURRING

    def end(self) -> None:
        pass


def _fitted(words: str, before: str, after: str) -> str:
    """A column that is formatted as money or a percentage has the template's sign once more."""
    if currency := _ENDS_IN_CURRENCY.search(before):
        if currency["rupees"]:
            words = _RUPEES_FIRST.sub(r"\1", words)
        else:
            words = words.removeprefix(currency["sign"]).lstrip()
        if _NO_PLAIN_AMOUNT.search(words):
            raise BadInput(f"{words[:40]!r} is not an amount in {currency[0].strip()}.")
        if _SPACED_THOUSANDS.fullmatch(words):
            words = regex.sub("[ '’]", ",", words)
    return words.removesuffix("%").rstrip() if after.startswith("%") else words


def _refusal(cause: str) -> BadInput:
    return BadInput(f"template: {cause}. Write a column as {{name}}.", param="template")
