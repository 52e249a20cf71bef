"""Dates, years and decades."""

from __future__ import annotations

import calendar

import regex

from vaak.text.reading import cldr
from vaak.text.reading.codes import is_quantity
from vaak.text.reading.rule import Match, Reading, after, before, follows, near, precedes, rule
from vaak.text.reading.wording import WORD_END, WORD_START, Wording, any_of

MONTHS = {
    form: number
    for number, name in enumerate(cldr.months("en"), start=1)
    for form in (name, name[:3], name.upper(), name[:3].upper())
} | {"Sept": 9}
_MONTH = rf"{WORD_START}(?P<name>{any_of(MONTHS)}){WORD_END}(?:\.(?!$))?"
_WEEKDAYS = {name[:length]: name for name in calendar.day_name for length in (3, 4, 5, 9)}
_NAMES = _WEEKDAYS | {form: calendar.month_name[number] for form, number in MONTHS.items()}
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_BEFORE_DECADE = regex.compile(
    r"(?i)(?:\b(?:the|early|late|mid|his|her|their|my|your|and)[ -]|')\Z"
)
_BEFORE_YEAR = regex.compile(r"(?i)\b(?:in|since|year|of|वर्ष|साल) \Z")


def say_date(day: int, month: int, year: str | None, end: int, wording: Wording) -> Reading | None:
    if month > 12 >= day:  # Only month first makes sense of it.
        day, month = month, day
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return None
    words = wording.patterns.date.format(
        day=wording.number(day),
        nth=wording.ordinal(day),
        month=wording.month(month),
        year=_year(year, wording) if year else "",
    )
    return Reading(words.strip(), end, "date")


def _year(written: str, wording: Wording) -> str:
    """Two digits leave the century open, but "June five" would sound like a day."""
    return wording.year(int(written) + (2000 if int(written) < 10 else 0))


@rule(r"""(?<![\d/.])(?:
    (?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:T(?=\d\d:))?
  | (?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4})
  | (?P<day>\d\d?)(?P<mark>[-/])(?P<month>\d\d?)(?P=mark)(?P<year>\d\d)(?!-\d)
  | (?P<day>\d\d)\.(?P<month>0\d)\.(?P<year>\d\d)
)(?:(?<=T)|(?![/.]?\d))""")
def numeric_date(found: Match, wording: Wording) -> Reading | None:
    return say_date(int(found["day"]), int(found["month"]), found["year"], found.end(), wording)


@rule(r"(?<![\d/.])(?P<month>0?[1-9]|1[0-2])/(?P<year>(?:19|20)?\d\d)(?![/.]?\d)")
def month_and_year(found: Match, wording: Wording) -> Reading | None:
    year = int(found["year"])
    if year < 100:
        expires = near(found, wording, "expiry") or precedes(found, wording, "expiry")
        if not expires or year <= 12:
            return None
        year += 2000
    elif len(found["month"]) == 1 and not near(found, wording, "expiry", "date"):
        return None
    return Reading(
        f"{wording.month(int(found['month']))} {wording.year(year)}", found.end(), "date"
    )


@rule(r"(?<![\d/.])(?P<day>\d\d?)/(?P<month>\d\d?)(?![/.]?\d)")
def day_and_month(found: Match, wording: Wording) -> Reading | None:
    is_padded = "0" in (found["day"][0], found["month"][0])
    cued = follows(found, wording, "date") or near(found, wording, "expiry")
    cued = cued or (not wording.is_english and precedes(found, wording, "date"))
    is_part = found[0] in ("1/2", "1/3", "1/4", "2/3", "3/4", "24/7") or after(found, 4) == " of "
    if not (is_padded or cued) or is_part or follows(found, wording, "address", "number"):
        return None
    return say_date(int(found["day"]), int(found["month"]), None, found.end(), wording)


@rule(rf"""(?<![\d:.]){_DAY}(?:[ ]of)?[ -]?{_MONTH}
    (?:,?[ -]?(?P<year>\d{{4}})(?!\d)|(?:-|(?<=\p{{L}}))(?P<year>\d\d)(?!\d))?
  | {_MONTH}[ ]{_DAY}(?![\w:%]|[.,]\d)(?:,?[ ](?P<year>\d{{4}})(?!\d))?
  | {_MONTH}(?P<mark>[-/]){_DAY}(?P=mark)(?P<year>\d{{4}}|\d\d)(?!\d)
  | (?<![\d:.])(?P<year>\d{{4}})(?P<mark>[-/]){_MONTH}(?P=mark){_DAY}(?!\d)""")
def named_date(found: Match, wording: Wording) -> Reading | None:
    return say_date(int(found["day"]), MONTHS[found["name"]], found["year"], found.end(), wording)


@rule(rf"""{WORD_START}(?P<name>{any_of(_NAMES)})\.?(?:[ ]?[-–][ ]?|[ ]to[ ])
    (?P<name>{any_of(_NAMES)}){WORD_END}""")
def range_of_names(found: Match, wording: Wording) -> str:
    """Mon-Fri, or Jan-Mar."""
    first, last = (_NAMES[name] for name in found.captures("name"))
    return f"{wording.range_start(first)} {last}"


@rule(r"""(?<![\d/.])(?:
    (?P<year>2[01]\d\d)(?P<mark>[-/.।])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)
  | (?P<day>\d\d?)(?P<mark>[-/.।])(?P<month>\d\d?)(?P=mark)(?P<year>2[01]\d\d)
)(?![/.]?\d)""")
def own_calendar(found: Match, wording: Wording) -> Reading | None:
    own, day, month = wording.language.calendar, int(found["day"]), int(found["month"])
    if own is None or not (1 <= day <= 32 and 1 <= month <= len(own.months)):
        return None
    is_marked = any(mark in before(found) + after(found, 8) for mark in own.marks)
    if int(found["year"]) < own.first_year and not is_marked:
        return None
    words = f"{wording.number(found['year'])} {own.months[month - 1]} {wording.number(day)}"
    return Reading(words, found.end(), "date")


@rule(rf"{_MONTH}(?=,?[ ](?:19|20)\d\d(?!\d))")
def month_before_year(found: Match, wording: Wording) -> str:
    return wording.month(MONTHS[found["name"]])


@rule(r"""(?P<year>(?:1\d|20)?\d0)
    (?:'?s?(?:[ ]?[-–/][ ]?|[ ](?P<word>to|and|or)[ ])'?(?P<last>(?:1\d|20)?\d0))?'?s\b""")
def decade(found: Match, wording: Wording) -> str | None:
    if len(found["year"]) == 2 and "'" not in found[0] and not _BEFORE_DECADE.search(before(found)):
        return None  # "Wait 30s."
    words = _decade(found["year"], wording)
    if found["last"]:
        words = f"{words} {found['word']}" if found["word"] else wording.range_start(words)
        return f"{words} {_decade(found['last'], wording)}"
    return words


def _decade(written: str, wording: Wording) -> str:
    words = wording.year(int(written))
    if not wording.is_english:
        return words
    return words[:-1] + "ies" if words.endswith("y") else words + "s"


@rule(r"(?<![\w.,])(?P<year>1[1-9]\d\d|20\d\d)(?![.,]?\d)(?:[-–/](?P<to>\d\d)(?![-/.,]?\d))?")
def year(found: Match, wording: Wording) -> Reading | None:
    value = int(found["year"])
    is_dated = follows(found, wording, "year") or precedes(found, wording, "year")
    if not (is_dated or _BEFORE_YEAR.search(before(found))) and (
        value < 1800 or is_quantity(found, wording)
    ):
        return None
    if precedes(found, wording, "counted"):
        return None
    if found["to"] and int(found["to"]) > value % 100:  # A financial year, as 2023-24.
        return Reading(
            f"{wording.range_start(wording.year(value))} {wording.number(int(found['to']))}",
            found.end(),
            "date",
        )
    return Reading(wording.year(value), found.end("year"), "number", value)
