"""A language's words for mathematics, from `assets/mathematics/`."""

from __future__ import annotations

import tomllib
import unicodedata
from dataclasses import dataclass, replace
from functools import cache

from vaak.files import asset, read_text
from vaak.text.languages import languages


@dataclass(frozen=True)
class Vocabulary:
    """docs/mathematics.md explains each table."""

    languages: list[str]
    patterns: dict[str, str]
    relations: dict[str, str]
    signs: dict[str, str]
    marks: dict[str, str]
    symbols: dict[str, str]
    accents: dict[str, str]
    operators: dict[str, str]
    functions: dict[str, str]
    greek: dict[str, str]


@cache
def vocabulary(code: str) -> Vocabulary:
    for path in sorted(asset("mathematics").glob("*.toml")):
        words = Vocabulary(**tomllib.loads(unicodedata.normalize("NFC", read_text(path))))
        if code in words.languages:
            return words
    return _with_english_terms(code)


def _with_english_terms(code: str) -> Vocabulary:
    """Arithmetic is in the language's own words, and the rest is as in an English classroom."""
    english, language = vocabulary("en"), languages()[code]
    own = language.patterns
    patterns = {"over": own.fraction, "times": own.times, "unreadable": language.left_out}
    signs = {"+": own.plus, "−": own.minus, "×": own.times, "⋅": own.times}
    orders = {"<": own.less, ">": own.greater, "≤": own.at_most, "≥": own.at_least}
    return replace(
        english,
        patterns=english.patterns | patterns,
        signs=english.signs | signs,
        relations=english.relations | orders | {"=": own.equals},
    )
