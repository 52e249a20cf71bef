"""Amounts with units: 5 kg, 60 km/hr, 2h 30m, 5'8", 10x12; and shorthand such as 5L and 2Cr."""

from __future__ import annotations

import regex

from vaak.text.reading.quantities import AMOUNT, quantity_at, with_rate
from vaak.text.reading.rule import Match, Reading, after, before, follows, near, rule
from vaak.text.reading.wording import WORD_END, Wording

_UNIT = rf"""[ -]?(?P<unit>«units»)(?:(?<=[%‰°]|[^\x00-\x7f]\.)|{WORD_END}(?!\d))
    (?:(?<=[a-z]{{2}})\.(?=[ ]\p{{Ll}}|,))?"""
_DURATIONS = {
    "d": "duration-day",
    "h": "duration-hour",
    "m": "duration-minute",
    "s": "duration-second",
}
_DURATION = r"(\d{1,3})[ ]?(d|h(?:rs?)?|m(?:ins?)?|s(?:ecs?)?)(?![A-Za-z])"
_RESOLUTION = regex.compile(r" ?(?i:TV|video|display|screen|resolution|UHD|HDR|monitor|camera)")
_COMPASS = {"N": "north", "S": "south", "E": "east", "W": "west"}


@rule(rf"(?:{_DURATION}[ ]?){{1,3}}{_DURATION}")
def duration(found: Match, wording: Wording) -> str | None:
    parts = [(number, unit[0]) for number, unit in regex.findall(_DURATION, found[0])]
    if len({unit for _, unit in parts}) < len(parts):
        return None  # "5m 10m" are lengths.
    said = (wording.measured(wording.number(int(n)), _DURATIONS[u], int(n) == 1) for n, u in parts)
    return " ".join(said)


@rule(r"""(?P<feet>\d\d?)['′][ ]?(?P<inches>\d\d?(?:\.\d)?)(?:["″]|''|(?![\w']))""")
def feet_and_inches(found: Match, wording: Wording) -> str:
    parts = ((found["feet"], "length-foot"), (found["inches"], "length-inch"))
    return " ".join(wording.measured(wording.number(n), unit, n == "1") for n, unit in parts)


@rule(rf"(?P<side>{AMOUNT})[ ]?[xX](?=[ ]?\d)(?<!\b0x)(?![ ]?\d++[A-Z]{{1,3}}\d)")
def dimension(found: Match, wording: Wording) -> str:
    return f"{wording.number(found['side'])} {wording.symbol('x')}"


@rule(rf"""(?P<part>\d{{1,3}})[ ]?°[ ]?(?P<part>{AMOUNT})[ ]?['′]
    (?:[ ]?(?P<part>{AMOUNT})[ ]?(?:["″]|''|′′))?(?:[ ]?(?P<point>[NSEW])\b)?""")
def angle(found: Match, wording: Wording) -> str:
    parts = zip(
        found.captures("part"), ("angle-degree", _DURATIONS["m"], _DURATIONS["s"]), strict=False
    )
    said = [
        wording.measured(wording.number(n.lstrip("0") or "0"), unit, n == "1") for n, unit in parts
    ]
    return " ".join([*said, _COMPASS.get(found["point"], "")])


@rule(rf"(?P<generation>[2-6])g{WORD_END}(?![ ]of\b)")
def network(found: Match, wording: Wording) -> str | None:
    around = f"{before(found)} {after(found)}"
    if not (wording.cue("network").search(around) or regex.search(r"\b[2-6]G\b", around)):
        return None
    return f"{wording.number(found['generation'])} {wording.letters('G')}"


@rule(rf"(?P<amount>{AMOUNT})[ ]?°[ ]?(?P<point>[NSEW])\b")
def coordinate(found: Match, wording: Wording) -> str:
    degrees = wording.measured(
        wording.number(found["amount"]), "angle-degree", found["amount"] == "1"
    )
    return f"{degrees} {_COMPASS[found['point']]}"


@rule(rf"{AMOUNT}(?:(?P<letter>[kKMB])|[ ]?(?P<letter>L)(?P<yearly>PA)?){WORD_END}(?!\d)")
def shorthand(found: Match, wording: Wording) -> Reading | None:
    letter, is_money = found["letter"], near(found, wording, "amount")
    if follows(found, wording, "address", "number") or _RESOLUTION.match(after(found)):
        return None
    if letter == "L" and not found["yearly"]:
        is_money = is_money or wording.cue("amount").search(after(found, 20)) is not None
        if not is_money or wording.cue("liquid").search(after(found, 12)):
            return None
    if letter == "B" and not is_money and "." not in found[0]:
        return None
    amount = quantity_at(found[0].removesuffix("PA"), 0, wording, letter)
    assert amount
    words, end = with_rate(amount.words, found.string, found.end("letter"), wording)
    return Reading(words, end, "number", amount.value)


@rule(r"(?=\.?\d)")
def measure(found: Match, wording: Wording) -> Reading | None:
    amount = quantity_at(found.string, found.start(), wording)
    written = amount and wording.pattern(_UNIT).match(found.string, amount.end)
    if not amount or not written:
        return None
    symbol = written["unit"]
    if len(symbol) == 1 and symbol.isalpha() and follows(found, wording, "address", "number"):
        return None  # Flat 5L.
    unit = wording.units[symbol]
    if symbol == "%" and found.string.startswith(f" {wording.unit_alone(unit)}", written.end()):
        return Reading(amount.words, written.end())  # The writer has the word too.
    words = wording.measured(amount.words, unit, amount.is_one or written[0].startswith("-"))
    words, end = with_rate(words, found.string, written.end(), wording)
    return Reading(words, end, unit, amount.value)


@rule(rf"{AMOUNT}(?=(?i:«scales»){WORD_END}|[ -]\d\d?[/⁄]\d)")
def scaled(found: Match, wording: Wording) -> Reading | None:
    """2Cr and 2 1/2, before they are taken for a code or for two numbers."""
    amount = quantity_at(found.string, found.start(), wording)
    if amount is None or amount.end == found.end():
        return None
    return Reading(amount.words, amount.end, "number", amount.value)
