"""The names of a markdown table's columns, which are said again before each value."""

from __future__ import annotations

_LONGEST_NAME, _MOST_COLUMNS = 80, 100


class Columns:
    """A row is a header only if a rule such as |---|---| follows it."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._cells: list[str] = []
        self._rows = 0
        self._is_named = False

    def begin_line(self, is_row: bool) -> None:
        self._cells, self._is_named = [""] if is_row else [], False
        self._rows = self._rows + 1 if is_row else 0
        if not is_row:
            self._names = []

    def rule(self, signs: str) -> None:
        """A row that has only signs in its cells looks like a rule too."""
        if "|" not in signs:
            self.begin_line(is_row=False)
        elif self._rows == 1 and "-" in signs:
            names = [cell.strip(" :") if len(cell) <= _LONGEST_NAME else "" for cell in self._cells]
            self._names = names if any(names[1:]) else []
        self._cells = []

    def next_cell(self) -> None:
        if 0 < len(self._cells) <= _MOST_COLUMNS:
            self._cells.append("")
            self._is_named = False

    def note(self, words: str) -> None:
        if self._cells and len(self._cells[-1]) <= _LONGEST_NAME:
            self._cells[-1] += words

    def name_before_value(self) -> str:
        """It is given once for each cell, so an empty cell is not named."""
        if self._is_named or not 0 < len(self._cells) <= len(self._names):
            return ""
        self._is_named = True
        name = self._names[len(self._cells) - 1]
        return f"{name}: " if name else ""
