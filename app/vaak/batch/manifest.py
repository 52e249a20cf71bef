"""manifest.csv, which lists each row's file, spoken text and result."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from vaak.batch.sheet import Row, column_key
from vaak.errors import BadInput

MANIFEST = "manifest.csv"
_COLUMNS = ("row", "file", "result", "voice", "spoken_text", "note")
# Excel takes a file that has no such mark for Windows-1252.
_BOM = "\ufeff"
# A spreadsheet that splits lines at another separator begins a cell there too.
_STARTS_FORMULA = re.compile(r"(?:\A|(?<=;))(?=[ \"]*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"[+-][0-9][0-9,.]*")

Result = Literal["done", "skipped", "failed", "pending"]


class Outcome(NamedTuple):
    result: Result
    file: str = ""
    voice: str = ""
    spoken_text: str = ""
    note: str = ""


class Manifest:
    """Rows are added in order. The sheet's `copied` columns follow the manifest's own."""

    def __init__(self, file: BinaryIO, copied: Sequence[str]) -> None:
        self.results: Counter[Result] = Counter()
        self._file = file
        self._copied = copied
        file.write(_BOM.encode())
        taken = set(map(column_key, _COLUMNS))
        names = (f"sheet_{name}" if column_key(name) in taken else name for name in copied)
        self._write([*_COLUMNS, *names])
        file.flush()  # The draft that a kill leaves is cleared away only if it is not empty.

    def add(self, row: Row, outcome: Outcome) -> None:
        result, file, *details = outcome
        self._write(
            [str(row.number), file, result, *details, *map(row.cells.__getitem__, self._copied)]
        )
        self.results[result] += 1

    def _write(self, cells: Iterable[str]) -> None:
        line = io.StringIO()
        csv.writer(line).writerow(map(_as_text, cells))
        self._file.write(line.getvalue().encode(errors="replace"))


def check_is_ours(path: Path) -> None:
    """A file of that name which a batch did not write is somebody's work."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        header = file.readline(200)
    if not re.search(r"\W+".join(_COLUMNS).encode(), header):
        raise BadInput(f"{path} was not written by `vaak batch`. Move it, or name another folder.")


def _as_text(cell: str) -> str:
    """On one line, and with an apostrophe before anything that a spreadsheet would compute."""
    cell = " ".join(cell.split())
    return cell if _SIGNED_NUMBER.fullmatch(cell) else _STARTS_FORMULA.sub("'", cell)
