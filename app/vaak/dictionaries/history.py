"""Every version of a dictionary in one list, so that a version costs only what it changed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from vaak.dictionaries.entries import Entry

# Of entries that only earlier versions have. Beyond it, the oldest versions are forgotten.
MOST_RETIRED = 100_000


class Row(NamedTuple):
    """Its entry is in the versions from `since`, up to but not including `until`."""

    entry: Entry
    since: int
    until: int | None = None


def entries_in(rows: Sequence[Row], version: int) -> list[Entry]:
    return [row.entry for row in rows if row.since <= version < (row.until or version + 1)]


def with_version(rows: Sequence[Row], entries: Sequence[Entry], version: int) -> list[Row]:
    since = {row.entry: row.since for row in rows if row.until is None}
    kept = set(entries)
    retired = [row for row in rows if row.until]
    retired += [Row(entry, first, version) for entry, first in since.items() if entry not in kept]
    return retired + [Row(entry, since.get(entry, version)) for entry in entries]


def pruned(rows: Sequence[Row], oldest: int) -> tuple[list[Row], int]:
    """The rows that fit, and the oldest version that they still hold whole."""
    ends = sorted(row.until for row in rows if row.until)
    if len(ends) > MOST_RETIRED:
        oldest = ends[-MOST_RETIRED - 1]
    return [row for row in rows if row.until is None or row.until > oldest], oldest


def encode(rows: Sequence[Row]) -> bytes:
    """A line of JSON for each row. Unlike one long list, that lets other threads run meanwhile."""
    fields = (
        row._asdict() | {"entry": row.entry.model_dump(exclude_defaults=True)} for row in rows
    )
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in fields).encode()


def decode(data: bytes) -> list[Row]:
    lines = map(json.loads, data.splitlines())
    return [Row(Entry(**line["entry"]), line["since"], line["until"]) for line in lines]
