"""Tells a cell that can be spoken from one that is empty, or that a spreadsheet has damaged."""

from __future__ import annotations

import regex

from vaak.batch.columns import names_a_date, names_an_identifier
from vaak.batch.dates import plain_date
from vaak.errors import BadInput

_LONGEST_QUOTE = 40
# How people keep a spreadsheet from taking digits for a number.
_KEPT_AS_TEXT = regex.compile(r'="(?P<text>[^"]*)"|\'(?P<text>[+\d][^\']*)')
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
# Nan and Na are names.
_NULL = regex.compile(
    r"[(<\[]?(?:(?i:null|none|undefined|n/a|n\.a\.?|blank|empty|tb[ad])|NA|NaN|NAN|nan|NaT|\\N)[)>\]]?"
)
# A spreadsheet keeps 15 digits of a number, and writes zeros for the rest.
_ROUNDED = regex.compile(r"[1-9]\d{14}0+")
_LONG_NUMBER = regex.compile(r"\d{16,}")
_FORMATTED_NUMBER = regex.compile(r"(?P<whole>\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.0+)?")
_FRACTION_OR_NEGATIVE = regex.compile(r"[\d,]+\.\d+|-[\d,.]+")
_AS_TEXT = "Make the column text, and enter it again"
_AS_UTF8 = "Save the original sheet as CSV UTF-8"
_CURRENCY = r"(?:\p{Sc}|Rs\.?|INR)?\ ?"
_AFTER_FIRST_BYTE = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# Each pattern is searched for in a cell. Its words follow the cell in a message.
_DAMAGE = {
    regex.compile(pattern, regex.VERBOSE): cause
    for pattern, cause in {
        r"""(?i) \#(?:N/A | (?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY
          |UNKNOWN|PYTHON|ERROR)! | NAME\? | GETTING_DATA) | ^Err:\d{3}$ | ^\#{3,}$
          | ^-?inf$ | \[object\ Object\]""": "is an error in the place of a value",
        rf"(?i) ^[+-]?{_CURRENCY}\d(?:[.,]\d+E[+-]?|E[+-])\d+$": (
            f"is a number that has lost its digits. {_AS_TEXT}"
        ),
        r"^\+?\d{10,}\.0$": f"is a long number that was given a decimal point. {_AS_TEXT}",
        rf"^-?{_CURRENCY}[\d,]+\.(?=\d{{10}})\d*(?:0{{6}}|9{{6}})\d{{1,3}}$": (
            "is a number that was not rounded. Round it"
        ),
        rf"^-?{_CURRENCY}(?:\d+|\d{{1,3}}(?:[.\s]\d{{3}})+),\d\d?\s?[%\p{{Sc}}]?$": (
            "seems to have a decimal comma. Write it with a point, as in 1200.50"
        ),
        r"""(?i) ^(?:00?[-/](?:0?1|jan)[-/](?:19)?00 | 0?1/00?/1900 | 1900-01-00 | 1899-12-3[01]
          | (?:30[-/]12|12/30)[-/]1899 | 0000-00-00)\b""": "is what an empty date turns into",
        r"\ufffd | (?<![\w?])\?{2,} | (?<!\w)\?\ ?\d": f"has lost characters. {_AS_UTF8}",
        rf"[ÂÃ]{_AFTER_FIRST_BYTE} | [àâ]{_AFTER_FIRST_BYTE}{{2}} | à[¤-·]": (
            f"was read in the wrong encoding. {_AS_UTF8}"
        ),
        r"^\{?=. | ^[+@-](?:[A-Z][A-Z.]+\( | \$?[A-Z]{1,2}\$?\d+[*/+&-])": (
            "is a formula. Save the sheet with its values"
        ),
        r"\{\{[^{}]+\}\}": "is a placeholder that was never filled",
    }.items()
}


def is_empty(cell: str) -> bool:
    cell = _unwrapped(cell)
    return not _LETTER_OR_DIGIT.search(cell) or _NULL.fullmatch(cell) is not None


def has_all_its_digits(cell: str) -> bool:
    """Whether it is a number that would look different if a spreadsheet had rounded it."""
    return _LONG_NUMBER.fullmatch(cell) is not None and not _ROUNDED.fullmatch(cell)


def value_of(cell: str, column: str, may_be_rounded: bool = True) -> str:
    """Raises BadInput, with the cause, for a cell that must not be spoken."""
    value = _unwrapped(cell)
    cause = next((cause for pattern, cause in _DAMAGE.items() if pattern.search(value)), None)
    if may_be_rounded and _ROUNDED.fullmatch(cell):
        cause = f"seems to have been rounded to 15 digits. {_AS_TEXT}"
    if cause:
        raise BadInput(f"{column}: {cell[:_LONGEST_QUOTE]!r} {cause}.")
    if is_empty(value):
        held = f" ({cell[:_LONGEST_QUOTE]!r})" if cell else ""
        raise BadInput(f"{column}: the cell is empty{held}.")
    try:
        if names_a_date(column):
            return plain_date(value)
        return _plain_identifier(value) if names_an_identifier(column) else value
    except BadInput as error:
        raise BadInput(f"{column}: {cell[:_LONGEST_QUOTE]!r} {error}.") from None


def _plain_identifier(value: str) -> str:
    if number := _FORMATTED_NUMBER.fullmatch(value):
        return number["whole"].replace(",", "")
    if _FRACTION_OR_NEGATIVE.fullmatch(value):
        raise BadInput(f"is a quantity, in a column of identifiers. {_AS_TEXT}")
    return value


def _unwrapped(cell: str) -> str:
    wrapped = _KEPT_AS_TEXT.fullmatch(cell)
    return wrapped["text"].strip() if wrapped else cell
