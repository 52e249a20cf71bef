"""The cells of a column of dates, as databases and spreadsheets export them."""

from __future__ import annotations

from contextlib import suppress
from datetime import date

import regex

from vaak.errors import BadInput

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*"
_ZONE = r" ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)"
_MIDNIGHT = regex.compile(
    rf"(?i)(?<=\d)[T ](?:00?:00(?::00(?:\.0+)?)?|12:00(?::00)? ?AM)(?:{_ZONE}| IST)?$"
)
# 18:30 in UTC is the next day in India.
_TIME_IN_UTC = regex.compile(r"(?i)\d:\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|\+00(?::?00)?)$")
_PACKED = regex.compile(r"^((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d)$")
_NUMBER = regex.compile(r"\d{5,}(?:\.\d+)?")
_MONTH_AND_NUMBER = regex.compile(rf"(?i){_MONTH}[-/]\d\d")
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = tuple(
    regex.compile(rf"(?i){form}(?![\d:])")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
        rf"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}",
        rf"{_DAY}[-/ ]?{_MONTH}(?:[-/, ]+{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
    )
)
_STAND_INS = (date(1970, 1, 1), date(1900, 1, 1), date(1753, 1, 1), date.min, date.max)
_LEAP_YEAR = "2000"


def plain_date(cell: str) -> str:
    """Raises BadInput with words that follow the cell in a message."""
    value = _PACKED.sub(r"\1-\2-\3", _MIDNIGHT.sub("", cell))
    if _NUMBER.fullmatch(value):
        raise BadInput(
            "seems to be a date that has turned into a number. Format the column as dates"
        )
    if _MONTH_AND_NUMBER.fullmatch(value):
        raise BadInput("may end in a day or in a year. Write it as 15 Jan 2027")
    if _TIME_IN_UTC.search(value):
        raise BadInput("is a time in UTC, so its day is in doubt. Write the local date")
    readings = [_date_of(found) for form in _FORMS if (found := form.match(value))]
    if readings and not any(readings):
        raise BadInput("is not a day of the calendar")
    if any(each in _STAND_INS for each in readings):
        raise BadInput("is what an empty date turns into")
    return value


def _date_of(found: regex.Match[str]) -> date | None:
    parts = found.groupdict()
    month = int(parts["month"]) if "month" in parts else _MONTHS.index(parts["name"].lower()) + 1
    year = parts["year"] or _LEAP_YEAR
    with suppress(ValueError):
        return date(int(year if len(year) == 4 else f"20{year}"), month, int(parts["day"]))
    return None
