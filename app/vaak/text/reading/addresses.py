"""Emails, UPI ids, hosts, files and street addresses."""

from __future__ import annotations

import regex

from vaak.text.acronyms import is_spelt, listed
from vaak.text.reading.context import Context
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import Wording, any_of
from vaak.text.urls import EMAIL, HOST

_PARTS = regex.compile(r"\d+|[A-Za-z]+|[-._/@+]")
_FILE_KINDS = any_of(listed()["file_kinds"])
_SPELT = listed()["in_addresses"] | listed()["banks"]
_AROUND_A_Y = regex.compile(r"[^aeiouy]y[^aeiouy]")
_RUN_TOGETHER = regex.compile(
    r"(?P<piece>\L<known>){1,4}(?P<piece>(?<=\L<letters>)[a-z]{4,})?"
    r"|(?P<piece>\L<known>)?(?P<piece>[b-df-hj-np-tv-xz]{2,5})(?P<piece>bank)",
    known=listed()["banks"] | listed()["beside_banks"],
    letters=[each for each in listed()["banks"] if len(each) > 3 or each == "sbi"],
)
# A name follows, and no name or number comes before.
_ONLY_A_TITLE = regex.compile(r"(?<![\p{Lu}\d]\w* )\w+\.? ?\p{Lu}\p{Ll}{2}")
_HOUSE_AND_NAME = regex.compile(r"\b\d{1,5}[A-Za-z]{0,2},? (?:\p{Lu}\w+ ){1,2}\Z", regex.REVERSE)


def say_address(address: str, wording: Wording) -> str:
    def say(part: str) -> str:
        if part.isdigit():
            return wording.digits(part)
        if not part.isalpha():
            return wording.patterns.plus if part == "+" else wording.symbol(part)
        has_no_vowel = not regex.search("(?i)[aeiouy]", part)
        is_letters = len(part) == 1 or has_no_vowel or part in _SPELT or _is_small_acronym(part)
        is_acronym = part.isupper() and is_spelt(part)
        return wording.letters(part) if is_letters or is_acronym else part

    return " ".join(say(piece) for part in _PARTS.findall(address) for piece in _pieces(part))


def _is_small_acronym(part: str) -> bool:
    """Such as kyc, but not gym."""
    if not _AROUND_A_Y.fullmatch(part):
        return False
    from vaak.text import names  # Its word lists are slow to import.

    return not names.is_english(part)


def _pieces(part: str) -> list[str]:
    """A bank's name is run together from letters and words, as in okhdfcbank."""
    found = _RUN_TOGETHER.fullmatch(part.lower())
    pieces = found.captures("piece") if found else []
    return pieces if len(pieces) > 1 else [part]


@rule(EMAIL)
def email_or_upi_id(found: Match, context: Context) -> str:
    return say_address(found[0], context.wording)


@rule(rf"(?<![\w.-]){HOST}(?:/[A-Za-z\d-]{{1,30}}){{0,3}}")
def host(found: Match, context: Context) -> str:
    return say_address(found[0], context.wording)


@rule(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
def ip_address(found: Match, context: Context) -> str:
    return say_address(found[0], context.wording)


@rule(rf"(?<![\w.-])[A-Za-z\d][A-Za-z\d_-]{{0,80}}+\.(?i:{_FILE_KINDS})(?!\w|\.\w)")
def file_name(found: Match, context: Context) -> str:
    return say_address(found[0], context.wording)


@rule(r"(?<![\w.])(?P<short>«streets»)\b(?:(?P<stop>\.)(?!$))?")
def street_or_title(found: Match, context: Context) -> list[Proposal]:
    """St is a street or a saint, and Dr a drive or a doctor."""
    english, short, start = context.wording.english, found["short"].title(), found.start()
    if found["short"].isupper() and not found["stop"]:
        return []  # An acronym, as in SC/ST.
    if _ONLY_A_TITLE.match(found.string, start) and short in english.titles:
        return [Proposal(english.titles[short], found.end(), kind="title_of_a_name")]
    has_house = _HOUSE_AND_NAME.search(found.string, max(0, start - 40), start)
    seen = facts(after_a_house_and_a_name=has_house, with_a_stop=found["stop"])
    senses = {"street": english.streets[short], "title": english.titles.get(short)}
    return [Proposal(words, found.end(), seen, kind) for kind, words in senses.items() if words]


@rule(r"(?<=\p{L}[ ]?)\((?P<point>[NSEW])\.?\)")
def compass_point(found: Match, context: Context) -> str:
    """The side of the railway that a suburb is on, as in Andheri (W)."""
    return context.wording.compass(found["point"]).title()
