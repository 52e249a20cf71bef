"""Dates, years and decades."""

from __future__ import annotations

import calendar

from vaak.text.reading import cldr
from vaak.text.reading.context import Context
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import WORD_END, WORD_START, Wording, any_of

DATE = "date"
MONTHS = {
    form: number
    for number, name in enumerate(cldr.months("en"), start=1)
    for short in (name, name[:3], name[: 4 if number == 9 else 3])
    for form in (short, short.upper())
}
# The shorter names are also everyday words, when they have no capital.
MONTHS |= {name.lower(): number for name, number in MONTHS.items() if len(name) > 6}
_MONTH = rf"{WORD_START}(?P<name>{any_of(MONTHS)}){WORD_END}(?:\.(?!$))?"
_WEEKDAYS = {name[:length]: name for name in calendar.day_name for length in (3, 4, 5, 9)}
_NAMES = _WEEKDAYS | {form: calendar.month_name[number] for form, number in MONTHS.items()}
ANY_NAME = any_of(_NAMES)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?P<nth>«english_ordinals»)?"
_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)(?!\d|[.,]\d)"


def say_date(day: int, month: int, year: str | None, wording: Wording) -> str | None:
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
    return words.strip()


def _year(written: str, wording: Wording) -> str:
    """Two digits leave the century open, but "June five" would sound like a day."""
    return wording.year(int(written) + (2000 if int(written) < 10 else 0))


@rule(r"""(?<![\d/.]|\d।)(?:
    (?P<year>\d{4})(?P<mark>[-/.।])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:T(?=\d\d:))?
  | (?P<day>\d\d?)(?P<mark>[-/.।])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4})
  | (?P<day>\d\d?)(?P<mark>[-/।])(?P<month>\d\d?)(?P=mark)(?P<year>\d\d)(?!-\d)
  | (?P<day>\d\d?)(?P<dot>\.)(?P<month>\d\d?)\.(?P<year>\d\d)
)(?:(?<=T)|(?![/.।]?\d))""")
def numeric_date(found: Match, context: Context) -> Proposal | None:
    if found["mark"] == "।" and context.wording.language.calendar:
        return None  # Dandas mark a date of the language's own calendar.
    words = say_date(int(found["day"]), int(found["month"]), found["year"], context.wording)
    if words is None:
        return None
    if found["dot"]:
        is_padded = len(found["day"]) == 2 and found["month"][0] == "0"
        return Proposal(words, found.end(), facts(padded=is_padded), "dotted_date", DATE)
    return Proposal(words + "," * found[0].endswith("T"), found.end(), measure=DATE)


def around_slash(found: Match, context: Context) -> list[Proposal]:
    """For `pairs.around_slash`: a day and its month, or a month and its year."""
    wording, top, bottom = context.wording, found["top"], found["bottom"]
    if not top.isdigit() or len(top) > 2 or not found[0][-1].isdigit():
        return []
    proposals = []
    if len(bottom) <= 2 and (words := say_date(int(top), int(bottom), None, wording)):
        seen = facts(
            padded="0" in (top[0], bottom[0]),
            everyday_fraction=int(top) < int(bottom) <= 4 or found[0] == "24/7",
        )
        proposals.append(Proposal(words, found.end(), seen, "day_and_month", DATE))
    year = int(bottom) + (2000 if len(bottom) == 2 else 0)
    if 1 <= int(top) <= 12 and (1900 <= year <= 2000 or 2012 < year < 2100 or len(bottom) == 4):
        words = f"{wording.month(int(top))} {wording.year(year)}"
        seen = facts(in_full=len(top) == 2 and len(bottom) == 4 and 1900 <= year < 2100)
        proposals.append(Proposal(words, found.end(), seen, "month_and_year", DATE))
    return proposals


@rule(rf"""(?<![\d:.]){_DAY}(?:[ ]«of»)?[ .-]?{_MONTH}
    (?:[ -]?{_YEAR}|(?:-|(?<=\p{{L}})'?|[ ]')(?P<year>\d\d)(?!\d))?
  | {_MONTH}[ ]?{_DAY}(?![\w%]|[.,:]\d)(?:,?[ ]{_YEAR})?
  | {_MONTH}(?P<mark>[-/]){_DAY}(?P=mark)(?P<year>\d{{4}}|\d\d)(?!\d)
  | (?<![\d:.])(?P<year>\d{{4}})(?P<mark>[-/]){_MONTH}(?P=mark){_DAY}(?!\d)""")
def named_date(found: Match, context: Context) -> Proposal | None:
    words = say_date(int(found["day"]), MONTHS[found["name"]], found["year"], context.wording)
    is_month_first = found.start("name") < found.start("day")
    seen = facts(
        with_a_year=found["year"],
        with_an_ordinal=found["nth"],
        counts_something=is_month_first
        and not context.cues_after(found.end()).isdisjoint(("counted", "scale", "period")),
    )
    return Proposal(words, found.end(), seen, measure=DATE) if words else None


@rule(rf"""(?<![\d:.]){_DAY}[ ]?[-–][ ]?{_DAY}[ ]{_MONTH}
  | {_MONTH}[ ]{_DAY}[-–]{_DAY}(?![\w%]|[.,:]\d)""")
def days_of_month(found: Match, context: Context) -> Proposal | None:
    """24-25 August."""
    wording, (first, last) = context.wording, map(int, found.captures("day"))
    start = wording.ordinal(first) if "{nth}" in wording.patterns.date else wording.number(first)
    words = f"{wording.range_start(start)} {say_date(last, MONTHS[found['name']], None, wording)}"
    return Proposal(words, found.end()) if first < last else None


@rule(rf"""{WORD_START}(?P<name>{ANY_NAME})\.?(?:[ ]?[-–][ ]?|[ ]«to»[ ])
    (?P<name>{ANY_NAME}){WORD_END}""")
def range_of_names(found: Match, context: Context) -> str:
    """Mon-Fri, or Jan-Mar."""
    first, last = (_NAMES[name] for name in found.captures("name"))
    return f"{context.wording.range_start(first)} {last}"


@rule(r"""(?<![\d/.])(?:
    (?P<year>2[01]\d\d)(?P<mark>[-/.।])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)
  | (?P<day>\d\d?)(?P<mark>[-/.।])(?P<month>\d\d?)(?P=mark)(?P<year>2[01]\d\d)
)(?![/.]?\d)""")
def own_calendar(found: Match, context: Context) -> Proposal | None:
    wording, day, month = context.wording, int(found["day"]), int(found["month"])
    own = wording.language.calendar
    if own is None or not (1 <= day <= 32 and 1 <= month <= len(own.months)):
        return None
    around = found.string[max(0, found.start() - 30) : found.end() + 8]
    seen = facts(
        in_its_years=int(found["year"]) >= own.first_year,
        marked=found["mark"] not in "-/." or any(mark in around for mark in own.marks),
    )
    words = f"{wording.number(found['year'])} {own.months[month - 1]} {wording.number(day)}"
    return Proposal(words, found.end(), seen, measure=DATE)


@rule(rf"{_MONTH}(?=[ ](?:19|20)\d\d(?!\d))")
def month_before_year(found: Match, context: Context) -> str:
    return context.wording.month(MONTHS[found["name"]])


@rule(r"""(?P<year>(?:1\d|20)?\d0)
    (?:'?s?(?:[ ]?[-–/][ ]?|[ ](?P<word>«to»|«alternatives»)[ ])
       '?(?P<last>(?:1\d|20)?\d0))?'?s\b""")
def decade(found: Match, context: Context) -> Proposal:
    wording = context.wording
    words = wording.decade(int(found["year"]))
    if found["last"]:
        words = f"{words} {found['word']}" if found["word"] else wording.range_start(words)
        words = f"{words} {wording.decade(int(found['last']))}"
    has_apostrophe = "'" in found.string[max(0, found.start() - 1) : found.end()]
    seen = facts(four_digits=len(found["year"]) == 4, with_an_apostrophe=has_apostrophe)
    return Proposal(words, found.end(), seen)


@rule(r"(?<![\w.,])(?:1[1-9]\d\d|20\d\d)(?![.,]?\d|[A-Za-z])")
def year(found: Match, context: Context) -> Proposal:
    value = int(found[0])
    seen = facts(since_1800=value >= 1800, since_1990=1990 <= value < 2040)
    return Proposal(context.wording.year(value), found.end(), seen, measure="number", value=value)


@rule(r"(?<![\w.,])(?P<year>(?:1[1-9]|20|0)\d\d)[-–/](?P<to>0?\d\d)(?![-/.,]?\d)")
def year_span(found: Match, context: Context) -> Proposal | None:
    """A financial year, as 2023-24."""
    wording, first, last = context.wording, int(found["year"]), int(found["to"])
    if (last or 100) <= first % 100:
        return None
    end = wording.number(last) if last else wording.year(first + 100 - first % 100)
    seen = facts(one_year=(last or 100) == first % 100 + 1, since_1800=first >= 1800)
    return Proposal(
        f"{wording.range_start(wording.year(first))} {end}", found.end(), seen, "", DATE
    )


@rule(r"(?<![\w.,])0[1-9]\d(?![.,]?\d)")
def short_year(found: Match, context: Context) -> str | None:
    """2072 of a language's own calendar, as 072."""
    return context.wording.number(int(found[0])) if context.wording.language.calendar else None
