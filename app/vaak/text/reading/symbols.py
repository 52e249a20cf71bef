"""Signs that stand for words."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.reading.money import currency_name
from vaak.text.reading.quantities import with_unit
from vaak.text.reading.rule import Match, Reading, follows, rule
from vaak.text.reading.wording import Wording

COMPARISON = "comparison"


@rule(r"(?:(?<![\w)%/.-]|\d[ ])[-–](?!\d{6}\b)(?=\p{Sc}?\.?\d)|−)")
def minus(found: Match, wording: Wording) -> str:
    return " " if follows(found, wording, "series", "address", "number") else wording.patterns.minus


# "Settings > Privacy" is a path through menus, and "well<laugh>" has a tag.
@rule(r"""(?: [≤≥] | [<>]= | [<>](?=[ ]?[-\p{Sc}]?\d) | (?<=[ ])(?:<(?=[ ]\w)|>(?=[ ]\w\b))
    | (?<=[\w)])<(?=\w)(?!\w+>) | (?<=\b\p{Ll}\w*[ ])>(?=[ ]\p{Ll})
    | (?<=(?<![\w<])\p{Ll}\w*)>(?=\p{Ll}) )[ ]?""")
def comparison(found: Match, wording: Wording) -> Reading:
    """Its words have {} for what follows, which comes first in an Indian language."""
    patterns = wording.patterns
    sign = found[0].strip().replace("<=", "≤").replace(">=", "≥")
    words = {
        "<": patterns.less,
        ">": patterns.greater,
        "≤": patterns.at_most,
        "≥": patterns.at_least,
    }
    return Reading(words[sign], found.end(), COMPARISON)


@rule(r"(?:\#|№[ ]?|(?<!\w)(?i:no)\.[ ]?)(?=\d)")
def number_sign(found: Match, wording: Wording) -> str:
    return wording.symbol("№")


@rule(r"""(?P<raised>(?P<negative>⁻)?⁺?(?P<digits>[⁰¹²³⁴-⁹]+))
    | \^(?:(?P<digits>[23])|\(?(?P<negative>[-−])(?P<digits>\d{1,3})\)?)(?!\.?\d)""")
def superscript(found: Match, wording: Wording) -> Reading | str:
    words = _power(found, wording)
    if words and found.string.endswith("10", 0, found.start()):
        return Reading(*with_unit(words, found.string, found.end(), wording))
    return words


def _power(found: Match, wording: Wording) -> str:
    """After a number or a variable. Anywhere else it is a footnote's mark."""
    digits = unicodedata.normalize("NFKC", found["digits"])
    if found["negative"]:
        return f"{wording.symbol('^')} {wording.patterns.minus} {wording.number(digits)}"
    base = found.string[max(0, found.start() - 5) : found.start()]
    if found["raised"] and not regex.search(r"(?:\b\d{1,3}|(?<!\p{L})[A-Za-z]{1,2}|\))\Z", base):
        return ""
    if wording.is_english and digits in ("2", "3"):
        return wording.symbol("²" if digits == "2" else "³")
    return f"{wording.symbol('^')} {wording.number(digits)}"


@rule(r"(?<!\p{Greek})\p{Greek}(?!\p{Greek})")
def greek_letter(found: Match, wording: Wording) -> str | None:
    name = unicodedata.name(found[0], "")
    return name.split()[-1].lower().replace("lamda", "lambda") if "LETTER" in name else None


@rule(r"(?<=[\p{L}\p{M}\d][ ]?)/(?=[ ]?[\p{L}\d])|(?<=[ ])[<>](?=[ ])")
def separator(found: Match, wording: Wording) -> str:
    if found[0] != "/":
        return ","  # Settings > Privacy.
    touches_digit = regex.search(r"\d", found.string[found.start() - 1 : found.end() + 1])
    return wording.symbol("/") if touches_digit else " "


@rule(r"""[&=×÷±≠≈√∞^%@\#*№] | (?!\$[({])\p{Sc}  # $( and ${ are a shell's, and not money.
    | ~(?=[ ]?\p{Sc}?\d)
    | (?<=[\w ])\+(?=[\w ]) | (?<=\d)\+ | \+(?=\p{Sc}?\d)""")
def sign(found: Match, wording: Wording) -> str | None:
    patterns, written = wording.patterns, found[0]
    if written in wording.currencies:
        return currency_name(written, wording).rpartition("|")[2]
    if written == "%":
        return wording.measured("", "concentr-percent", is_one=False)
    if written == "*" and regex.fullmatch(
        r"\d \* \d", found.string[found.start() - 2 : found.end() + 2]
    ):
        return patterns.times
    words = {
        "&": patterns.ampersand,
        "=": patterns.equals,
        "+": patterns.plus,
        "×": patterns.times,
        "±": f"{patterns.plus} {patterns.minus}",
        "≈": wording.symbol("~"),
    }
    return words.get(written) or (
        wording.symbol(written) if written in wording.english.symbols else None
    )
