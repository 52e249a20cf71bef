"""What a column's name says of its cells."""

from __future__ import annotations

import regex

_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+")
_DATE = regex.compile(r"\b(?:(?:due)?date|dob|deadline|expiry|due (?:on|by))$|^date\b")
_CODE = "account|acct|acc|a c|ref|reference|phone|telephone|mobile|pin|otp|utr|aadhaa?r"
_NUMBERED = "loan|policy|card|order|customer|invoice|ticket|contact|application|txn|transaction|ac"
_IDENTIFIER = regex.compile(
    rf"\b(?:id|code|{_CODE}|(?:{_CODE}|{_NUMBERED}) ?(?:no|num|number|id|code))$"
)
_MONEY = regex.compile(r"\b(?:amount|amt|balance|price)\b")
_QUANTITY = regex.compile(
    r"\b(?:amount|amt|balance|price|fees?|charges?|fine|penalty|interest|tax|gst|discount|emi|paid"
    r"|total|rate|days|dpd|months|tenure|age|count|qty|quantity|points|score|percent)\b"
)
_WORDS = regex.compile(
    r"\b(?:remarks?|notes?|comments?|name|status|city|address|voice|language|lang|message)$"
)
_SERIAL = regex.compile(r"^(?:(?:s|sr|sl|serial)? ?(?:no|number)?|row|index)$")
_PERSON = regex.compile(r"\b(?:name|customer|borrower)$")


def names_a_date(column: str) -> bool:
    return _has(_DATE, column) and not _has(_MONEY, column)


def names_an_identifier(column: str) -> bool:
    return _has(_IDENTIFIER, column) and not _has(_MONEY, column)


def names_a_quantity(column: str) -> bool:
    return _has(_QUANTITY, column) and not names_no_number(column)


def names_no_number(column: str) -> bool:
    return _has(_WORDS, column) or names_a_date(column)


def names_a_serial_number(column: str) -> bool:
    return column.isascii() and _has(_SERIAL, column)


def names_a_person(column: str) -> bool:
    return _has(_PERSON, column)


def _has(pattern: regex.Pattern[str], column: str) -> bool:
    return pattern.search(" ".join(_WORD.findall(column)).lower()) is not None
