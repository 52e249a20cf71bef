"""The words that each language reads numbers and symbols with, from `assets/languages/`."""

from __future__ import annotations

import tomllib
import unicodedata
from collections import Counter
from functools import cache
from typing import Any, Literal

import langcodes
import regex
from pydantic import BaseModel, ConfigDict, ValidationError

from vaak.errors import BadInput
from vaak.files import asset, read_text

Cue = Literal[
    "code",
    "identifier",
    "number",
    "amount",
    "counted",
    "expiry",
    "date",
    "score",
    "series",
    "liquid",
    "address",
    "ratio",
    "monarch",
    "lettered",
]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Patterns(_Table):
    point: str
    minus: str
    plus: str
    times: str
    equals: str
    ampersand: str
    range: str
    fraction: str
    hour: str
    hour_minute: str
    hour_small_minute: str | None = None
    seconds: str
    am: str
    pm: str
    date: str
    year: str | None = None
    per: str
    out_of: str
    ratio: str
    mixed: str
    less: str
    greater: str
    at_most: str
    at_least: str


class Joining(_Table):
    """How case endings attach, and the forms that a number takes before another word."""

    endings: list[str] = []
    links: list[str] = []
    drop: str = ""
    glide: str = ""
    oblique: dict[str, str] = {}
    joins: dict[str, str] = {}
    before_noun: dict[str, str] = {}
    not_nouns: list[str] = []
    within_number: dict[str, str] = {}


class Ordinals(_Table):
    first: list[str] = []
    marks: list[str] = []
    suffixes: dict[str, str]
    joins: dict[str, str] = {}
    last_words: dict[str, str] = {}
    irregular: dict[str, str] = {}


class Language(_Table):
    """docs/languages.md explains each key. "one|many" is a singular and a plural."""

    code: str
    like: str | None = None
    name: str
    native_name: str
    script: str
    tags: list[str] = []
    telltales: list[str] = []
    sample: str
    listening: list[str]
    listening_words: list[str]
    full_stop: str
    numbers: str
    respell: dict[str, str] = {}
    locale: str
    counts_in_singular: bool = False
    scales: dict[str, int]
    letters: list[str]
    rupee_marks: list[str]
    hour_words: list[str]
    initials: list[str]
    abbreviations: dict[str, str]
    closing_abbreviations: dict[str, str] = {}
    patterns: Patterns
    money: dict[str, str]
    short_forms: dict[str, str] = {}
    symbols: dict[str, str]
    fractions: dict[str, str]
    units: dict[str, str] = {}
    unit_names: dict[str, str]
    cues: dict[Cue, list[str]]
    joining: Joining = Joining()
    ordinals: Ordinals


@cache
def languages() -> dict[str, Language]:
    tables = {
        path.stem: tomllib.loads(unicodedata.normalize("NFC", read_text(path)))
        for path in sorted(asset("languages").glob("*.toml"))
    }
    return {code: _build(code, tables) for code in tables}


def _build(code: str, tables: dict[str, dict[str, Any]]) -> Language:
    own = tables[code]
    table = {**tables.get(own.get("like", ""), {}), "code": code}
    for key, value in own.items():
        merges = isinstance(value, dict) and key not in ("ordinals", "joining", "scales")
        table[key] = {**table.get(key, {}), **value} if merges else value
    try:
        return Language.model_validate(table)
    except ValidationError as error:
        raise BadInput.from_validation(error.errors(), f"languages/{code}.toml") from None


def find_language(name: str) -> Language:
    """By code, by tag (`hi-IN`, `bho`, `hin`) or by name in any language."""
    known = {
        key.casefold(): language
        for language in languages().values()
        for key in (language.code, language.name, language.native_name, *language.tags)
    }
    wanted = name.strip().casefold()
    try:
        if wanted not in known:
            tagged = langcodes.tag_is_valid(wanted)
            wanted = (langcodes.get(wanted) if tagged else langcodes.find(wanted)).language or ""
        return known[wanted]
    except (LookupError, ValueError):
        raise BadInput(
            f"language: {name!r} is not known. Use {', '.join(languages())}.", param="language"
        ) from None


# The most spoken language of each script.
_SCRIPT_LANGUAGES = ("hi", "bn", "pa", "gu", "ta", "te", "kn", "ml")
_ASSAMESE_LETTERS = regex.compile("[ৰৱ]")


@cache
def _scripts() -> regex.Pattern[str]:
    groups = (rf"(?P<{code}>\p{{{languages()[code].script}}}+)" for code in _SCRIPT_LANGUAGES)
    return regex.compile("|".join(groups))


def language_of_script(text: str) -> Language | None:
    """The language that an Indian script in `text` suggests, if it is more than a quoted word."""
    text = text[:2000]
    letters: Counter[str] = Counter()
    for run in _scripts().finditer(text):
        letters[str(run.lastgroup)] += len(run[0])
    if not letters or 5 * letters.total() < len(regex.findall("[A-Za-z]", text)):
        return None
    code = letters.most_common(1)[0][0]
    if code == "hi":
        return _language_of_devanagari(text)
    return languages()["as" if code == "bn" and _ASSAMESE_LETTERS.search(text) else code]


@cache
def _telltales(code: str) -> regex.Pattern[str]:
    words = "|".join(word.replace("*", r"\w*") for word in languages()[code].telltales)
    return regex.compile(rf"(?<!\w)(?:{words})(?!\w)")


def _language_of_devanagari(text: str) -> Language:
    """Hindi, unless the words that only another language has are more than Hindi's own."""
    return languages()[
        max(("hi", "mr", "ne"), key=lambda code: len(_telltales(code).findall(text)))
    ]
