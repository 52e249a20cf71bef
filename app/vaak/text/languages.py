"""Each language's script, words and sounds, from its file in `assets/languages/`."""

from __future__ import annotations

import tomllib
import unicodedata
from collections import Counter
from functools import cache
from typing import Annotated, Any, Literal

import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vaak.errors import BadInput
from vaak.files import asset, read_text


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
    early_year: str | None = None
    round_year: str | None = None
    per: str
    credit: str = "{} credit"
    debit: str = "{} debit"
    out_of: str
    ratio: str
    mixed: str
    less: str
    greater: str
    at_most: str
    at_least: str
    between: str | None = None
    wickets: str | None = None
    roughly: str | None = None
    parts: str | None = None
    monarch: str = "{}"


class Joining(_Table):
    """How case endings attach, and the forms that a number takes before another word."""

    endings: list[str] = []
    attaches: str = "(?!)"
    links: list[str] = []
    drop: str = ""
    glide: str = ""
    oblique: dict[str, str] = {}
    joins: dict[str, str] = {}
    before_consonant: dict[str, str] = {}
    before_noun: dict[str, str] = {}
    not_nouns: list[str] = []
    within_number: dict[str, str] = {}


class Ordinals(_Table):
    first: list[str] = []
    marks: list[str] = []
    spaced: list[str] = []
    suffixes: dict[str, str]
    joins: dict[str, str] = {}
    last_words: dict[str, str] = {}
    irregular: dict[str, str] = {}


class Calendar(_Table):
    """A calendar of its own. A date is in it from `first_year`, or beside one of its `marks`."""

    first_year: int
    marks: list[str]
    months: list[str]


class Phonology(_Table):
    """How Kokoro's Hindi speakers say a language."""

    drops: Literal["none", "final", "medial"]
    drops_after_clusters: bool
    stress: Literal["first", "heaviest"]
    anusvara: str
    nasals: dict[str, str] = {}
    letters: dict[str, str]
    espeak: str | None = None
    model: str | None = None
    vowel_model: str | None = None
    respell: list[tuple[str, str]] = []
    changes: list[tuple[str, str]] = []
    exceptions: list[Annotated[str, Field(pattern=r"^[^()]*\(.?>.?\)[^()]*$")]] = []
    said_as: dict[str, str] = {}


class Language(_Table):
    """docs/languages.md explains each key. "one|many" is a singular and a plural."""

    code: str
    like: str | None = None
    name: str
    native_name: str
    script: str
    leads_its_script: bool = False
    tags: list[str] = []
    telltales: list[str] = []
    legacy_fonts: list[str] = []
    sample: str
    listening: list[str]
    listening_words: list[str]
    full_stop: str
    left_out: str
    sentence_marks: str = ""
    numbers: str
    respell: dict[str, str] = {}
    locale: str
    counts_in_singular: bool = False
    scales: dict[str, int]
    letters: list[str]
    needs_own_voice: bool = False
    rupee_marks: list[str]
    hour_words: list[str]
    spoken_hour_words: dict[str, str] = {}
    minutes_after: dict[str, str] = {}
    initials: list[str]
    abbreviations: dict[str, str]
    before_number: dict[str, str] = {}
    after_number: dict[str, str] = {}
    short_words: list[str] | None = None
    phrases: dict[str, str] = {}
    calendar: Calendar | None = None
    closing_abbreviations: dict[str, str] = {}
    patterns: Patterns
    money: dict[str, str]
    short_forms: dict[str, str] = {}
    symbols: dict[str, str]
    fractions: dict[str, str]
    fraction_marks: dict[str, str] = {}
    decades: dict[str, str] = {}
    compass: dict[str, str] = {}
    number_words: dict[str, str] = {}
    doubtful_forms: dict[str, str] = {}
    teams: dict[str, str] = {}
    streets: dict[str, str] = {}
    titles: dict[str, str] = {}
    periods: dict[str, str] = {}
    rates: dict[str, str] = {}
    plural: str = ""
    units: dict[str, str] = {}
    unit_names: dict[str, str]
    cues: dict[str, list[str]]
    joining: Joining = Joining()
    ordinals: Ordinals
    phonology: Phonology | None = None


_LEARNT = ("model", "vowel_model")  # From one language's words, so no other inherits them.
_NOT_INHERITED = ("leads_its_script", "tags", "telltales", "legacy_fonts")


@cache
def languages() -> dict[str, Language]:
    tables = {
        path.stem: tomllib.loads(unicodedata.normalize("NFC", read_text(path)))
        for path in sorted(asset("languages").glob("*.toml"))
    }
    return {code: _build(code, tables) for code in tables}


def _build(code: str, tables: dict[str, dict[str, Any]]) -> Language:
    own = tables[code]
    base = tables.get(own.get("like", ""), {})
    table = {key: value for key, value in base.items() if key not in _NOT_INHERITED}
    for key, value in own.items():
        merges = isinstance(value, dict) and key not in ("ordinals", "joining", "scales")
        table[key] = {**table.get(key, {}), **value} if merges else value
    table |= {"code": code, "phonology": _phonology(code, tables) or None}
    try:
        return Language.model_validate(table)
    except ValidationError as error:
        raise BadInput.from_validation(error.errors(), f"languages/{code}.toml") from None


def _phonology(code: str, tables: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """A language may sound like another than the one whose words it shares."""
    own = dict(tables[code].get("phonology", {}))
    like = own.pop("like", tables[code].get("like"))
    if like not in tables:
        return own
    base = _phonology(like, tables)
    base = {key: value for key, value in base.items() if key not in _LEARNT}
    return base | own | {"letters": base["letters"] | own.get("letters", {})} if base else own


@cache
def sentence_marks() -> str:
    """Those that scripts have of their own, such as the danda. Each always ends a sentence."""
    marks = "".join(each.sentence_marks + each.full_stop for each in languages().values())
    return "".join(sorted({mark for mark in marks if not mark.isascii()}))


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
            import langcodes  # Slow to import, and seldom needed.

            tagged = langcodes.tag_is_valid(wanted)
            wanted = (langcodes.get(wanted) if tagged else langcodes.find(wanted)).language or ""
        return known[wanted]
    except (LookupError, ValueError):
        raise BadInput(
            f"language: {name!r} is not known. Use {', '.join(languages())}.", param="language"
        ) from None


@cache
def _scripts() -> regex.Pattern[str]:
    scripts = {each.script for each in languages().values()} - {"Latin"}
    return regex.compile("|".join(rf"(?P<{script}>\p{{{script}}}+)" for script in sorted(scripts)))


def language_of_script(text: str) -> Language | None:
    """The language that an Indian script in `text` suggests, if it is more than a quoted word.

    It is the one that leads that script, unless the text has more telltales of another.
    """
    text = text[:2000]
    letters: Counter[str] = Counter()
    for run in _scripts().finditer(text):
        letters[str(run.lastgroup)] += len(run[0])
    if not letters or 5 * letters.total() < len(regex.findall("[A-Za-z]", text)):
        return None

    def likelihood(language: Language) -> tuple[int, bool]:
        found = _telltales(language.code).findall(text) if language.telltales else ()
        return len(found), language.leads_its_script

    script = letters.most_common(1)[0][0]
    return max((each for each in languages().values() if each.script == script), key=likelihood)


@cache
def _telltales(code: str) -> regex.Pattern[str]:
    words = "|".join(word.replace("*", r"\w*") for word in languages()[code].telltales)
    return regex.compile(rf"(?<!\w)(?:{words})(?!\w)")
