"""Units that are made of others, such as kg/m³ and m s⁻¹."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.mapped import MappedText
from vaak.text.reading import cldr
from vaak.text.reading.symbols import power_of
from vaak.text.reading.wording import Wording

_FACTOR = regex.compile(r"(?P<per>/)?[ ⋅·]*(?P<symbol>[\p{L}°]+)(?P<power>⁻?[¹²³⁴])?[ ⋅·]*")
_SYMBOL = r"[A-Za-zµμΩ°]{1,4}+(?:⁻?[¹²³⁴])?+"
_DIVIDES = regex.compile(r"/[^/]*[²³]|⁻")
_COMPOUND = regex.compile(
    rf"(?<![\p{{L}}/]){_SYMBOL}(?:(?:[ ⋅·]| ?/ ?){_SYMBOL}){{0,4}}(?![\p{{L}}\p{{N}}])"
)
_HAS_POWER = regex.compile("[¹²³⁴]")
_AMOUNT_BEFORE = regex.compile(r"(?P<amount>[\d.]*\p{N})(?P<space> ?)\Z", regex.REVERSE)
# With no amount before them, other single letters are more likely to be variables.
_UNMISTAKABLE = regex.compile(r"\p{L}{2}|m ?/ ?s|m s|[NW] ?/ ?m")
_RATE = regex.compile(
    r"""(?x)(?:(?<=(?P<amount>[\d.]*\p{N})[ ]?)|(?<![\w/]))
    (?P<top>[A-Za-z]{1,12}+)/(?P<bottom>[A-Za-z]{1,3}+(?:/[A-Za-z]{1,3}+)?+)(?![\w/]|\.\w)"""
)
_METRE_SECOND = regex.compile(r"\bms(?=⁻[¹²])")


def in_units(number: str, written: str, wording: Wording, is_one: bool) -> str | None:
    """None unless all that is `written` is units."""
    if written in wording.units:
        return wording.measured(number, wording.units[written], is_one).strip()
    known = wording.units | cldr.symbols("science_units")
    written = _METRE_SECOND.sub("m s", written)
    factors = list(_FACTOR.finditer(written))
    if "".join(each[0] for each in factors) != written or not factors:
        return None
    if any(each["symbol"] not in known for each in factors):
        return None
    divisors: list[tuple[str, str]] = []
    others: list[tuple[str, str]] = []
    is_divided = False
    for each in factors:
        is_divided |= bool(each["per"])
        power = each["power"] or ""
        factor = each["symbol"], power.lstrip("⁻¹")
        (divisors if is_divided != power.startswith("⁻") else others).append(factor)
    names = [
        _named(*factor, known, wording, is_one or place < len(others))
        for place, factor in enumerate(others, start=1)
    ]
    words = " ".join([number, *names])
    for factor in divisors:
        words = wording.fill(wording.patterns.per, words, _named(*factor, known, wording, True))
    return words.strip()


def _named(symbol: str, power: str, known: dict[str, str], wording: Wording, is_one: bool) -> str:
    if symbol + power in known:
        return wording.measured("", known[symbol + power], is_one).strip()
    raised = power_of(unicodedata.normalize("NFKC", power), wording)
    return f"{wording.measured('', known[symbol], is_one).strip()} {raised}"


def with_compound_units(sentence: MappedText, wording: Wording) -> MappedText:
    """Writes out those that divide by a power, where the stroke or the minus means "per"."""
    text, edits, position = sentence.text, [], 0
    if not _HAS_POWER.search(text):
        return sentence
    while found := _COMPOUND.search(text, position):
        start, position = found.start(), found.start() + 1
        amount = _AMOUNT_BEFORE.search(text, max(0, start - 20), start)
        for end in reversed([each.end() for each in _FACTOR.finditer(found[0])]):
            written = found[0][:end].rstrip(" ⋅·")
            is_unit = (amount and amount["space"]) or _UNMISTAKABLE.search(written)
            is_one = bool(amount and amount["amount"] == "1")
            is_whole = _DIVIDES.search(written) and _HAS_POWER.match(written[-1])
            if is_unit and is_whole and (words := in_units("", written, wording, is_one)):
                position = start + len(written)
                edits.append((start, position, f" {words}" if amount else words))
                break
    return sentence.replace(edits)


def with_rates(sentence: MappedText, wording: Wording) -> MappedText:
    """Such as J/kg and "90 beats/min". `measures.py` reads those that begin with a usual unit."""

    def said(found: regex.Match[str]) -> str:
        top, bottom, amount = found["top"], found["bottom"], found["amount"]
        space = " " * found.string[: found.start()][-1:].isalnum()
        if top in wording.units or (bottom.isupper() and bottom != "K"):
            return found[0]
        is_unit = amount or len(top + bottom) > 2
        if is_unit and (words := in_units("", found[0], wording, amount == "1")):
            return space + words
        is_counted = amount and not space and regex.fullmatch("[a-z]{2,}s", top)
        if is_counted and bottom in wording.units:
            return wording.fill(
                wording.patterns.per, top, wording.unit_alone(wording.units[bottom])
            )
        return found[0]

    return sentence.sub(_RATE, said) if "/" in sentence.text else sentence
