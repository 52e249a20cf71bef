"""A message with columns in braces, and the text that a row makes of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import regex

from vaak.batch.columns import names_an_identifier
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
_STARTS_WITH_RUPEES = regex.compile(r"(?i) ?(?:rupees?\b|rs\b|inr\b|रुपय|रुपए)")
# It has no sign and no part of a paisa. Words may follow it, as in "1.255 lakh" or "500 a month".
_AMOUNT = regex.compile(
    r"(?i)(?:\d[\d,]*+(?:\.\d\d?0*+|\.\d++(?= ?(?:lakh|lac|crore|million)))?|\.\d\d?)"
    r"(?!\.?\d| ?-\Z)(?!.*(?<![a-z])(?:[dc]r|debit|credit)\b)"
)
_ZEROS_AFTER_PAISE = regex.compile(r"(?<=\.\d\d)0+\Z")
_CODE = regex.compile(r"((?<!\S)(?=\S*\d)[+(]?[A-Za-z\d][A-Za-z\d/()-]*(?=,?(?!\S)))")
_READING_IS_GIVEN = regex.compile(r"(?i)<(?:say-as|spell|sub|phoneme)\b[^<>]*>[^<>]*\Z")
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
            for opening, part, closing in _parts(words, _is_identifier(column, text)):
                text += opening
                cells.append(Span(len(text), len(text) + len(part)))
                text += part + closing
            text += after
        check_text(text)
        return FilledText(text, cells)

    def trial(self, cell: str) -> FilledText:
        """With this in every column, whether or not it suits the column."""
        text, cells = self._fixed[0], []
        for after in self._fixed[1:]:
            cells.append(Span(len(text), len(text) + len(cell)))
            text += cell + after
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
        words = _amount(words, currency[0].strip())
    elif _STARTS_WITH_RUPEES.match(after) and regex.search(r"\d", words):
        words = _amount(_RUPEES_FIRST.sub(r"\1", words), "rupees")
    return words.removesuffix("%").rstrip() if after.startswith("%") else words


def _amount(words: str, currency: str) -> str:
    if _SPACED_THOUSANDS.fullmatch(words):
        words = regex.sub("[ '’]", ",", words)
    if not _AMOUNT.match(words):
        raise BadInput(
            f"{words[:40]!r} is not an amount in {currency}. "
            "Write it as 1200.50, with no sign, Dr or Cr."
        )
    return _ZEROS_AFTER_PAISE.sub("", words)


def _is_identifier(column: str, before: str) -> bool:
    """What the template says of a cell counts for more than the column's name."""
    is_told = _ENDS_IN_CURRENCY.search(before) or _READING_IS_GIVEN.search(before)
    return names_an_identifier(column) and not is_told


def _parts(words: str, is_identifier: bool) -> Iterator[tuple[str, str, str]]:
    """Each between the tags that it needs. In "Savings 1234", only the number is spelt."""
    for index, part in enumerate(_CODE.split(words) if is_identifier else [words]):
        if index % 2:
            yield '<say-as interpret-as="digits">', part, "</say-as>"
        elif part:
            yield "", part, ""


def _refusal(cause: str) -> BadInput:
    return BadInput(f"template: {cause}. Write a column as {{name}}.", param="template")
