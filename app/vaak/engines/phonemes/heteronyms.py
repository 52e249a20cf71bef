"""English words that are said in two ways, told apart by the words around them."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from vaak.files import asset, read_text

_WORD = regex.compile(r"(?<![\w'])[A-Za-z]++(?!'|\w)")
_REACH = 80


class _Reading(NamedTuple):
    ipa: str
    before: regex.Pattern[str]
    after: regex.Pattern[str]


@cache
def _table() -> dict[str, dict[str, object]]:
    return tomllib.loads(read_text(asset("heteronyms.toml")))


@cache
def _readings(word: str) -> list[_Reading]:
    def compiled(context: str | None, frame: str) -> regex.Pattern[str]:
        filled = regex.sub(
            r"«(\w+)»", lambda name: str(_table()["contexts"][name[1]]), context or ""
        )
        return regex.compile(frame.format(filled) if context else "", regex.IGNORECASE)

    readings = _table()["words"][word]
    assert isinstance(readings, list)
    return [
        _Reading(
            each["ipa"],
            compiled(each.get("before"), r"(?<![\w']){} \Z"),
            compiled(each.get("after"), r"[ -]?{}(?!\w)"),
        )
        for each in readings
    ]


def heteronyms_in(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """The place of each, with its American sounds."""
    for word in _WORD.finditer(text):
        if word[0].lower() in _table()["words"]:
            before = text[max(0, word.start() - _REACH) : word.start()]
            after = regex.split("[.!?]", text[word.end() : word.end() + _REACH])[0]
            for reading in _readings(word[0].lower()):
                if reading.before.search(before) and reading.after.match(after):
                    yield word.span(), reading.ipa
                    break
