"""Noises and clipped words, which espeak-ng would spell."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from functools import cache

import regex

from vaak.files import asset, read_text


@cache
def _table() -> tuple[regex.Pattern[str], list[str]]:
    table = tomllib.loads(read_text(asset("interjections.toml")))
    shapes = "|".join(f"({shape})" for shape in table)
    return regex.compile(rf"(?<!\w'?)(?:{shapes})(?!\w)"), list(table.values())


def interjections_in(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """The place of each, with its American sounds."""
    pattern, sounds = _table()
    for found in pattern.finditer(text):
        yield found.span(), sounds[(found.lastindex or 0) - 1]
