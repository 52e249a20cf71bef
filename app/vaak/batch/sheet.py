"""Reads a CSV file as people save it. The columns that are wanted show where its header is."""

from __future__ import annotations

import csv
import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from vaak.batch.cells import has_all_its_digits
from vaak.batch.columns import names_a_person
from vaak.batch.split_amounts import SplitAmounts
from vaak.decoding import decode_text
from vaak.errors import BadInput

_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # XLSX or ODS, and XLS.
_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 100
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NAMED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?[,;\t ]*[\r\n]')
_BETWEEN_WORDS = re.compile(r"[\s_\-\u200b\ufeff]+")
# "Pune Total" and "Total for Pune" are sums, but "Total Gas Ltd" is a customer.
_TOTAL = re.compile(
    r"(?i)\W*(?:(?:\S+ ){0,3}(?:grand|sub-?)?totals?|कुल(?: योग)?)"
    r"(?:\W*| ?[:(].*| (?:for|of|-) .*| (?:amount|dues?|outstanding)\W*)"
)


@dataclass(frozen=True)
class Row:
    """`number` counts from 1, and only rows that have data. `cells` are the wanted columns'.

    A row that has a `fault` cannot be trusted, whatever its cells hold.
    """

    number: int
    cells: dict[str, str]
    fault: str | None = None


class _Header(NamedTuple):
    names: list[str]
    separator: str
    last_line: int


def column_key(name: str) -> str:
    """`Due Date`, `due_date` and `DueDate` are one column."""
    return _BETWEEN_WORDS.sub("", unicodedata.normalize("NFKC", name).casefold())


class Sheet:
    """All that is wrong with the file as a whole is refused when it is made."""

    def __init__(self, data: bytes, name: str, columns: Sequence[str]) -> None:
        if data.startswith(_WORKBOOKS):
            raise BadInput(f"{name} is not a CSV file. Save the sheet as CSV UTF-8.")
        self._text, self._name = decode_text(data, name), name
        self._header = self._find_header(columns)
        self._keys = [column_key(each) for each in self._header.names]
        self._places = {column: self._place_of(column) for column in columns}
        self.row_count = 0
        # Those in which some long number is whole, so that no spreadsheet has rounded the column.
        self.unrounded_columns: set[str] = set()
        self._width = len(self._keys)
        self._split_amounts = SplitAmounts(self._header.names)
        self._people = [place for name, place in self._places.items() if names_a_person(name)]
        self._survey()

    def rows(self) -> Iterator[Row]:
        for number, record in enumerate(self._records(), start=1):
            yield Row(number, self._wanted(record), self._fault_of(record))

    def _survey(self) -> None:
        widths = set()
        for record in self._records():
            self.row_count += 1
            widths.add(len(record))
            self._split_amounts.survey(record)
            cells = self._wanted(record).items()
            self.unrounded_columns.update(name for name, cell in cells if has_all_its_digits(cell))
        if not widths:
            raise BadInput(f"{self._name} has no rows under its header.")
        self._width = max(self._width, min(widths))  # Some programs end each row with a separator.

    def _wanted(self, record: list[str]) -> dict[str, str]:
        places = self._places.items()
        return {column: record[place] if place < len(record) else "" for column, place in places}

    def _fault_of(self, record: list[str]) -> str | None:
        if len(record) > self._width or any(record[len(self._keys) :]):
            return (
                f"It has {len(record)} cells, and the header has {len(self._keys)}. "
                f"Put quotes around a cell that holds {self._header.separator!r}."
            )
        people = (record[place] for place in self._people if place < len(record))
        if any(map(_TOTAL.fullmatch, [next(filter(None, record)), *people])):
            return "It is a total of other rows. Delete it."
        if self._header.separator != ",":
            return None
        return self._split_amounts.fault_of(record, max(self._places.values()))

    def _lines(self) -> Iterator[str]:
        return (line[0] for line in _LINE.finditer(self._text))

    def _records(self) -> Iterator[list[str]]:
        """Strictly, because a quote that is never closed would swallow the rows after it."""
        _, separator, above = self._header
        lines = islice(self._lines(), above, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        line = above + 1
        try:
            for cells in reader:
                line = above + reader.line_num + 1
                record = [cell.strip() for cell in cells]
                if any(record) and not self._repeats_header(record):
                    yield record
        except csv.Error as error:
            raise BadInput(
                f"{self._name}, line {line}: a quote is not closed where its cell ends ({error}). "
                'Inside quotes, write a quote as "".'
            ) from None

    def _repeats_header(self, record: list[str]) -> bool:
        """As it does where files were joined."""
        pairs = zip(record, self._keys, strict=False)
        return len(record) == len(self._keys) and all(column_key(a) == b for a, b in pairs)

    def _find_header(self, columns: Sequence[str]) -> _Header:
        """The first of the widest rows that have most of these columns."""
        wanted = set(map(column_key, columns))

        def likeness(header: _Header) -> tuple[int, int, int]:
            found = wanted.intersection(map(column_key, header.names))
            width = len(header.names) if found else sum(map(bool, header.names))
            return len(found), width, -header.last_line

        header = max(self._possible_headers(), key=likeness, default=None)
        if header is None:
            raise BadInput(f"{self._name} is empty.")
        return header

    def _possible_headers(self) -> Iterator[_Header]:
        named = _NAMED_SEPARATOR.match(self._text)
        above = 1 if named else 0
        lines = list(islice(self._lines(), above, _MOST_LINES_ABOVE_HEADER))
        for separator in named[1] if named else _SEPARATORS:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            try:
                for cells in reader:
                    if any(names := [cell.strip() for cell in cells]):
                        yield _Header(names, separator, above + reader.line_num)
            except csv.Error:  # With the wrong separator, a cell may be of any length.
                continue

    def _place_of(self, column: str) -> int:
        key, names = column_key(column), self._header.names
        places = [place for place, each in enumerate(self._keys) if each == key]
        if len(places) > 1:
            places = [place for place in places if names[place] == column] or places
        if len(places) > 1:
            raise BadInput(f"{self._name} has {len(places)} columns named {column!r}. Rename one.")
        if places:
            return places[0]
        near = difflib.get_close_matches(key, self._keys, n=1)
        hint = f" Did you mean {names[self._keys.index(near[0])]!r}?" if near else ""
        listed = ", ".join(repr(name[:40]) for name in names[:30] if name)
        raise BadInput(f"{self._name} has no column {column!r}.{hint} Its columns are {listed}.")
