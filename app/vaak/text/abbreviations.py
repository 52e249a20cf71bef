"""Abbreviations, in the ways that people type them, and what is said for each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

import regex

from vaak.text.languages import Language, languages
from vaak.text.mapped import MappedText

_STOPS = ".॰०:ः\u0983\u0b03"
_INNER_STOP = regex.compile(r"\.(?=\p{L})")


def as_typed(table: Mapping[str, str]) -> dict[str, str]:
    return {form: said for short, said in table.items() for form in _forms(short)} | dict(table)


def _forms(short: str) -> Iterator[str]:
    """In an Indian script, the parts of one may be spaced, and its last stop left out."""
    if short.removesuffix(".") in languages()["en"].cues["title"]:
        yield short.upper()
    if not short.isascii() and _INNER_STOP.search(short):
        for form in (short, _INNER_STOP.sub(". ", short)):
            yield from (form.removesuffix("."), form.removesuffix(".") + ".")


@cache
def _expansions(code: str) -> tuple[regex.Pattern[str], dict[str, str], dict[str, str]]:
    english, own = languages()["en"], languages()[code]
    table: dict[str, str] = {}
    for language in (english, own):
        listed = as_typed(language.abbreviations | language.closing_abbreviations)
        table |= {short: full for short, full in listed.items() if full}
    table |= english.short_forms | own.short_forms
    listed = as_typed(english.before_number | own.before_number)
    before, after = {short: full for short, full in listed.items() if full}, own.after_number
    pattern = rf"""(?<![\w@/-]|(?<![^\x00-\x7f])\.)(?:
        (?P<numbered>\L<before>(?=[ ]?\d)|(?<=\d[ ])\L<after>(?![\w-]|\.|[ ]\w{{1,3}}\.))
      | (?<!\.)(?![^\x00-\x7f]\.\w{{1,4}}\.(?<!\L<short>))  # One of a row of initials.
        \L<short>(?:(?<=[{_STOPS}])|(?![\w@/]|\.\w)))"""
    compiled = regex.compile(
        pattern, regex.VERBOSE, short=list(table), before=[*before, "\0"], after=[*after, "\0"]
    )
    return compiled, table, before | after


def expand(text: MappedText, language: Language) -> MappedText:
    pattern, table, numbered = _expansions(language.code)

    def say(found: regex.Match[str]) -> str:
        space = "" if found.string.startswith(" ", found.end()) else " "
        if found["numbered"]:
            return numbered[found[0]] + space
        if found[0][-1] not in _STOPS:
            return table[found[0]]
        return table[found[0]] + ("." if found.end() == len(found.string) else space)

    return text.sub(pattern, say)


@cache
def _phrases(code: str) -> regex.Pattern[str]:
    return regex.compile(r"(?<!\w)\L<phrases>", phrases=list(languages()[code].phrases))


def with_set_phrases(text: MappedText, language: Language) -> MappedText:
    """For numbers that have a word of their own before some noun."""
    if not language.phrases:
        return text
    return text.sub(_phrases(language.code), lambda found: language.phrases[found[0]])
