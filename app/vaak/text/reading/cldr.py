"""The names of months, units and currencies, from the Unicode CLDR."""

from __future__ import annotations

import tomllib
from functools import cache
from typing import Any

import regex

from vaak.files import asset, read_text
from vaak.text.languages import Language, languages
from vaak.text.spelling import canonical

_INVISIBLE = regex.compile(r"[\u200b-\u200d\[\]]")
_MANY = 100


@cache
def symbols(kind: str) -> dict[str, str]:
    """CLDR's name for each written symbol of the "units" or the "currencies"."""
    table = tomllib.loads(read_text(asset("symbols.toml")))[kind]
    return {symbol: name for name, written in table.items() for symbol in written}


@cache
def months(code: str) -> tuple[str, ...]:
    names = _locale(languages()[code]).months["format"]["wide"]
    return tuple(_tidy(names[number]) for number in range(1, 13))


@cache
def unit_name(unit: str, code: str) -> str:
    """As "one|many", with {} for the number."""
    language = languages()[code]
    if unit in language.unit_names:
        return language.unit_names[unit]
    from babel.units import UnknownUnitError, format_unit

    locale = _locale(language)
    try:
        # Babel takes a string for a singular, and a plural needs a number.
        one = _tidy(format_unit("{0}", unit, locale=locale))
        many = _tidy(format_unit(_MANY, unit, format="0", locale=locale).replace(str(_MANY), "{0}"))
    except UnknownUnitError:
        one = many = ""
    return _usable(one, many, language) or unit_name(unit, language.like or "en")


@cache
def currency_name(currency: str, code: str) -> str:
    """In full, as "Japanese yen"."""
    language = languages()[code]
    from babel.numbers import get_currency_name

    names = (get_currency_name(currency, count, _locale(language)) for count in (1, _MANY))
    one, many = (_tidy(name).replace(".", " ") for name in names)
    return _usable(one, many, language) or currency_name(currency, language.like or "en")


def _locale(language: Language) -> Any:
    from babel import Locale  # Slow to import, and most sentences need none of it.

    return Locale.parse(language.locale)


def _tidy(name: str) -> str:
    return " ".join(_INVISIBLE.sub("", canonical(name)).replace("{0}", " {} ").split())


def _usable(one: str, many: str, language: Language) -> str | None:
    """Where a language has no name, CLDR gives a symbol, or Hindi's name with English letters."""
    words = rf"[\p{{{language.script}}}\p{{M}} {{}}’'-]+"
    if language.code != "en" and not all(regex.fullmatch(words, form) for form in (one, many)):
        return None
    return one if language.counts_in_singular else f"{one}|{many}"
