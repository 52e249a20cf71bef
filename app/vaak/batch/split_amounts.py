"""Finds an amount that a comma without quotes has split, in a row that is not too long."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import regex

from vaak.batch import columns

_HEAD = regex.compile(r"-?(?:\p{Sc}|Rs\.?|INR)? ?[1-9]\d{0,2}")
_TAIL = regex.compile(r"\d{2,3}(?:\.\d\d?)?(?:/-)?")
_SHORT_NUMBER = regex.compile(r"\d{1,4}(?:\.\d+)?")


class SplitAmounts:
    """It is shown every row first, to learn in which columns a short number is out of place."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._with_short_numbers: set[int] = set()
        self._with_other_cells: set[int] = set()

    def survey(self, record: list[str]) -> None:
        in_doubt = set(self._tails(record))
        for place, cell in enumerate(record):
            if place in in_doubt:
                continue
            if _SHORT_NUMBER.fullmatch(cell):
                self._with_short_numbers.add(place)
            else:
                self._with_other_cells.add(place)

    def fault_of(self, record: list[str], last_place: int) -> str | None:
        """A split after `last_place` moves no cell that is wanted."""
        for place in self._tails(record[: last_place + 2]):
            if self._is_out_of_place(place):
                amount = ",".join(record[place - 1 : place + 1])
                return (
                    f"{self._names[place - 1]}: a comma seems to have split {amount!r}, and put "
                    f"its end under {self._names[place]!r}. Put quotes around the amount."
                )
        return None

    def _tails(self, record: list[str]) -> Iterator[int]:
        for place, (head, tail) in enumerate(pairwise(record[: len(self._names)]), start=1):
            if _HEAD.fullmatch(head) and _TAIL.fullmatch(tail):
                yield place

    def _is_out_of_place(self, place: int) -> bool:
        before, name = self._names[place - 1 : place + 1]
        if columns.names_a_serial_number(before) or columns.names_an_identifier(before):
            return False
        if place in self._with_short_numbers or columns.names_a_quantity(name):
            return False
        return place in self._with_other_cells or columns.names_no_number(name) or not name
