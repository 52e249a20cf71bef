"""Amounts with units: 5 kg, 60 km/hr, 2h 30m, 5'8", 10x12; and shorthand such as 5L and 2Cr."""

from __future__ import annotations

import regex

from vaak.text.reading.context import Context
from vaak.text.reading.cues import LITTLE
from vaak.text.reading.quantities import AMOUNT, quantity_at, with_rate
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import WORD_END

_UNIT = rf"""[ -]?(?P<unit>«units»)(?:(?<=[%‰°]|[^\x00-\x7f]\.)|{WORD_END}(?!\d))
    (?:(?<=[a-z]{{2}})\.(?=[ ]\p{{Ll}}|,))?"""
_DURATIONS = {
    "d": "duration-day",
    "h": "duration-hour",
    "m": "duration-minute",
    "s": "duration-second",
}
_DURATION = r"(\d{1,3})[ ]?([dhms]|«clock_units»)(?![A-Za-z])"
_INITIALS_NEXT = regex.compile(r"\.\p{L}")
_TITLE_NEXT = regex.compile(r"[.:]? \p{Lu}")
_NETWORK = regex.compile(r"\b[2-6]G\b")
_OPEN_QUOTE = regex.compile(r"(?:^|[ (])'[^']*\Z", regex.REVERSE)
# The single letters that have a table of their own in assets/evidence.toml.
_LETTER_KINDS = {"m": "metres", "s": "seconds", "g": "grams", "l": "litres", "t": "tonnes"}
_SCALE_KINDS = {"k": "thousands", "l": "lakhs", "m": "millions", "b": "billions"}


@rule(rf"(?:{_DURATION}[ ]?){{1,3}}{_DURATION}")
def duration(found: Match, context: Context) -> str | None:
    wording = context.wording
    parts = [(n, unit[0]) for n, unit in wording.pattern(_DURATION).findall(found[0])]
    if len({unit for _, unit in parts}) < len(parts):
        return None  # "5m 10m" are lengths.
    said = (wording.measured(wording.number(int(n)), _DURATIONS[u], int(n) == 1) for n, u in parts)
    return " ".join(said)


@rule(
    r"""(?P<feet>\d\d?)['′](?P<gap>[ ])?(?P<inches>\d\d?(?:\.\d)?)(?:(?P<mark>["″]|'')|(?![\w']))"""
)
def feet_and_inches(found: Match, context: Context) -> Proposal:
    wording = context.wording
    parts = ((found["feet"], "length-foot"), (found["inches"], "length-inch"))
    words = " ".join(wording.measured(wording.number(n), unit, n == "1") for n, unit in parts)
    seen = facts(
        with_its_inch_mark=found["mark"],
        spaced=found["gap"],
        too_many_inches=float(found["inches"]) >= 12,
        closes_a_quotation=_is_quoted(found),
    )
    return Proposal(words, found.end(), seen)


@rule(r"""(?:\d\d?[/⁄]\d\d?|\d{1,3}(?:\.\d\d?)?)(?P<mark>["'′])(?![\w"'])""")
def foot_or_inch(found: Match, context: Context) -> Proposal | None:
    wording, mark, start = context.wording, found["mark"], found.start()
    amount = quantity_at(found.string, start, wording)
    if amount is None or amount.end != found.start("mark"):
        return None
    unit = "length-inch" if mark == '"' else "length-foot"
    is_one = amount.is_one or _describes_a_noun(start, found.end(), context)
    is_open = found.string.count('"', 0, start) % 2 if mark == '"' else _is_quoted(found)
    seen = facts(closes_a_quotation=is_open)
    return Proposal(wording.measured(amount.words, unit, is_one), found.end(), seen)


def _is_quoted(found: Match) -> bool:
    return _OPEN_QUOTE.search(found.string, max(0, found.start() - 80), found.start()) is not None


def _describes_a_noun(start: int, end: int, context: Context) -> bool:
    """A unit is singular in "a 9 W bulb"."""
    if not context.text.startswith(" ", end) or "article" not in context.cues_before(start):
        return False
    return context.cues_after(end).isdisjoint(LITTLE)


@rule(rf"(?P<side>{AMOUNT})[ ]?[xX](?=[ ]?\d)(?<!\b0x)(?![ ]?\d++[A-Z]{{1,3}}\d)")
def dimension(found: Match, context: Context) -> str:
    return f"{context.wording.number(found['side'])} {context.wording.symbol('x')}"


@rule(rf"""(?P<part>\d{{1,3}})[ ]?°[ ]?(?P<part>{AMOUNT})[ ]?['′]
    (?:[ ]?(?P<part>{AMOUNT})[ ]?(?:["″]|''|′′))?(?:[ ]?(?P<point>[NSEW])\b)?""")
def angle(found: Match, context: Context) -> str:
    wording, units = context.wording, ("angle-degree", _DURATIONS["m"], _DURATIONS["s"])
    said = [
        wording.measured(wording.number(n.lstrip("0") or "0"), unit, n == "1")
        for n, unit in zip(found.captures("part"), units, strict=False)
    ]
    return " ".join([*said, wording.compass(found["point"]) if found["point"] else ""])


@rule(rf"(?P<amount>{AMOUNT})[ ]?°[ ]?(?P<point>[NSEW])\b")
def coordinate(found: Match, context: Context) -> str:
    wording, amount = context.wording, found["amount"]
    degrees = wording.measured(wording.number(amount), "angle-degree", amount == "1")
    return f"{degrees} {wording.compass(found['point'])}"


@rule(rf"""(?P<amount>{AMOUNT})(?:(?P<letter>[kKMBm])|[ ]?(?P<letter>L)(?P<yearly>«yearly»)?)
    {WORD_END}(?!\d)""")
def shorthand(found: Match, context: Context) -> Proposal | None:
    wording, letter = context.wording, found["letter"]
    if letter == "B" and _numbers_a_section(found, context):
        return None
    amount = quantity_at(found.string[found.start() : found.end("letter")], 0, wording, letter)
    assert amount
    words, end = with_rate(amount.words, found.string, found.end("letter"), wording)
    seen = facts(
        decimal="." in found["amount"],
        yearly=found["yearly"],
        small_letter=letter == "m",
        like_a_resolution=letter == "K" and found["amount"] in ("2", "4", "8"),
        like_a_purity=letter in "kK" and found["amount"] in ("14", "18", "22", "24"),
        before_initials=_INITIALS_NEXT.match(found.string, found.end()),
    )
    return Proposal(words, end, seen, _SCALE_KINDS[letter.lower()], "number", amount.value)


def _numbers_a_section(found: Match, context: Context) -> bool:
    """As in "13.1B Classification" and "Figure 2.4B"."""
    has_title = _TITLE_NEXT.match(found.string, found.end()) is not None
    is_heading = has_title and context.opens_sentence(found.start())
    return is_heading or not context.cues_before(found.start()).isdisjoint(("series", "law"))


@rule(r"(?<!_)(?=\.?\d)")
def measure(found: Match, context: Context) -> Proposal | None:
    wording, text = context.wording, found.string
    amount = quantity_at(text, found.start(), wording)
    written = amount and wording.pattern(_UNIT).match(text, amount.end)
    if not amount or not written:
        return None
    symbol = written["unit"]
    unit = wording.units[symbol]
    if symbol == "%" and _has_word_for_percent(found.start(), written.end(), context):
        return Proposal(amount.words, written.end())
    is_adjective = written[0][0] == "-" or _describes_a_noun(found.start(), written.end(), context)
    words = wording.measured(amount.words, unit, amount.is_one or is_adjective)
    words, end = with_rate(words, text, written.end(), wording)
    if len(symbol) > 1 or not (symbol.isascii() and symbol.isalpha()):
        seen = facts(fraction="/" in amount.written)
        return Proposal(words, end, seen, measure=unit, value=amount.value)
    seen = facts(
        spaced=written[0][0] == " ",
        decimal="." in amount.written,
        with_a_rate=end > written.end(),
        like_a_network=amount.written in ("2", "3", "4", "5") and symbol == written[0],
        beside_a_network=_NETWORK.search(text, max(0, found.start() - 30), end + 30),
        before_initials=_INITIALS_NEXT.match(text, written.end()),
    )
    kind = _LETTER_KINDS.get(symbol.lower(), "letter_unit")
    return Proposal(words, end, seen, kind, unit, amount.value)


def _has_word_for_percent(start: int, end: int, context: Context) -> bool:
    return "percent" in context.cues_before(start) | context.cues_after(end)


@rule(rf"{AMOUNT}(?=(?i:«scales»){WORD_END}|[ -]\d\d?[/⁄]\d)")
def scaled(found: Match, context: Context) -> Proposal | None:
    """2Cr and 2 1/2, which could be taken for a label or for two numbers."""
    amount = quantity_at(found.string, found.start(), context.wording)
    if amount is None or amount.end == found.end():
        return None
    return Proposal(amount.words, amount.end, measure="number", value=amount.value)
