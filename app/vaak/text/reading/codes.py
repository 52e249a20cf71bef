"""Numbers that name something and count nothing: phones, orders, cards, vehicles, PINs."""

from __future__ import annotations

import regex

from vaak.text.acronyms import is_spelt
from vaak.text.reading.context import Context
from vaak.text.reading.proper_names import PRODUCT
from vaak.text.reading.quantities import fraction
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import Wording

_LONGEST_MASK = 4
_LONGEST_LABEL_NUMBER = 4
_CARRIER = regex.compile(r"\b(?:(?:[A-Z]{2}|\d[A-Z])[ -]|[A-Z]-)\Z", regex.REVERSE)
_RUNS = regex.compile(r"\d+(?:\.\d+)?|(?:\b[a-z][A-Z]|[A-Z])?[a-z]+|[A-Z]+(?![a-z])")
_AFTER_INDIAS_CODE = regex.compile(r"(?<=\A\+91)(?=\d{10}\Z)")
_OVER_A_SMALL_NUMBER = regex.compile(r"(?<=000|\b\d{1,4})/\d{1,3}\b")
_SMALL_NUMBERS = regex.compile(r"[1-9]?\d(?:-[1-9]?\d){3}")
_NAME_AND_YEAR = regex.compile(r"[A-Za-z]{3,}-?(?:19|20)\d\d")
_HOUSE = regex.compile(r"\d+[A-CEF]")
_MIXED = r"""(?<![A-Za-z\d])(?=[A-Za-z]{1,40}\d|\d{1,40}[A-Za-z])[A-Za-z\d]{2,200}+"""


@rule(r"(?<![\d.,])(?:\d{3}[ -]\d{3}(?=\D|$)|\d{3,}+)(?![.,]?\d)")
def code(found: Match, context: Context) -> Proposal:
    digits, text, start = found[0], found.string, found.start()
    is_year = len(digits) == 4 and digits.startswith(("19", "20"))
    is_after_initials = not is_year and _CARRIER.search(text, max(0, start - 4), start)
    seen = facts(
        in_two_parts=not digits.isdigit(),
        second_part_padded=digits[3:5] in (" 0", "-0") and not digits.endswith("000"),
        three_digits=len(digits) == 3 and context.wording.is_english and not is_after_initials,
        four_to_eight_digits=4 <= len(digits) <= 8,
        six_digits_or_more=len(digits) >= 6 and digits.isdigit(),
        ten_digits_or_more=len(digits) >= 10,
        ends_in_00=digits.endswith("00"),
        ends_in_000=digits.endswith("000"),
        like_a_numerator=_OVER_A_SMALL_NUMBER.match(text, found.end()),
        repeated=digits in context.memory.codes,
        masked=text.endswith("…", 0, start),
        after_initials=is_after_initials,
    )
    return Proposal(context.wording.spell(digits), found.end(), seen)


@rule(r"""(?<![\w+])(?:
    \+\d(?:[ ().-]{0,2}\d){7,12}
  | \(?0\d{2,4}\)?[ -]?\d{3,4}[ -]?\d{3,4}
  | (?:1-)?\(?\d{3}\)?[ .-]?\d{3}[.-]\d{4} | [6-9]\d\d[ ]\d{3}[ ]\d{4}
  | 1-?8[06]0[ -]\d{2,4}[ -]\d{3,4} | \d{4}(?:[ -]\d{4}){2,3}
  | (?=[\d-]{8})\d{1,12}(?:-\d{1,12}){2,6}
  | (?P<first>\d{3,5})[ -](?P<second>\d{4,8}) | (?P<first>\d\d)-(?P<second>\d{6,8})
)(?!\d|[.,]\d)""")
def telephone(found: Match, context: Context) -> Proposal:
    """In two parts it may be two numbers, or a range."""
    wording, first, second = context.wording, found["first"], found["second"]
    if _SMALL_NUMBERS.fullmatch(found[0]):  # A bowler's figures, and no telephone.
        words = ", ".join(map(wording.number, found[0].split("-")))
        return Proposal(words, found.end())
    plus = f"{wording.patterns.plus} " if found[0].startswith("+") else ""
    seen = first and facts(
        in_two_parts=True,
        ten_digits=len(first + second) in (10, 11),
        round=first.endswith("0") and second.endswith("0"),
        ends_in_000=second.endswith("000"),
        years=all(len(part) == 4 and part.startswith(("1", "20")) for part in (first, second)),
        spaced=" " in found[0] and len(first) != len(second),
    )
    return Proposal(
        plus + wording.spell(_AFTER_INDIAS_CODE.sub(" ", found[0])), found.end(), seen or ()
    )


@rule(r"(?<=\d{4}[ ]?)/(?=[ ]?\+?\d{4}[ -]?\d{3})")
def another_telephone(found: Match, context: Context) -> str:
    return context.wording.symbol("or")


@rule(r"\*\d{1,6}(?:\*\d{1,12}){0,6}\#")
def dial_code(found: Match, context: Context) -> str:
    wording, keys = context.wording, regex.findall(r"\d+|.", found[0])
    return " ".join(wording.digits(key) if key.isdigit() else wording.symbol(key) for key in keys)


@rule(r"(?<!\w)(?:[A-Z]{2}[ -]?\d\d?[ -]?[A-Z]{1,3}|\d\d[ -]?BH)[ -]?\d{4}(?:[A-Z]{1,2})?(?!\w)")
def vehicle(found: Match, context: Context) -> str:
    return context.wording.spell(found[0])


@rule(r"(?<!\w)(?:\d{1,6}[ -]?){0,2}(?:[Xx][Xx*]{1,15}[ -]?){1,4}\d{2,8}(?!\w)")
def masked(found: Match, context: Context) -> str:
    crossed = found[0].replace("*", "X")
    shortened = regex.sub(r"[Xx][Xx -]*", lambda mask: mask[0][:_LONGEST_MASK], crossed)
    return context.wording.spell(shortened)


@rule(rf"{_MIXED}(?:[-/](?=[A-Z]*\d)[A-Z\d]{{1,40}}+){{0,6}}(?!\.\d)")
def mixed_code(found: Match, context: Context) -> Proposal | None:
    """Letters and digits, to be written down one by one."""
    wording, runs = context.wording, _RUNS.findall(found[0])
    if _lacks_only_a_space(runs):
        return None

    def say(run: str) -> str:
        if run.isdigit():
            return wording.digits(run)
        return run if _is_a_word(run, wording) and not run.isupper() else wording.letters(run)

    numbers = [run for run in runs if run.isdigit()]
    seen = facts(
        long_number=max(map(len, numbers)) >= _LONGEST_LABEL_NUMBER,
        many_digits=len("".join(numbers)) > _LONGEST_LABEL_NUMBER,
        many_parts=len(runs) > 4,
        padded=any(number[0] == "0" for number in numbers),
        masked=runs[0] in ("x", "X") and len(found[0]) > 3,
        ends_in_a_year=_NAME_AND_YEAR.fullmatch(found[0]),
        short=len(found[0]) <= 3,
    )
    return Proposal(", ".join(map(say, runs)), found.end(), seen)


@rule(rf"{_MIXED}(?:(?<=[A-Za-z]\d)\.\d\d?(?![.\d]))?(?!\.\d)")
def label(found: Match, context: Context) -> str | None:
    """MP3 and 12B, whose numbers are said as numbers. All but a house's are said in English."""
    runs = _RUNS.findall(found[0])
    if _lacks_only_a_space(runs):
        return None
    wording, name = context.wording, context.name_at(found.start())
    is_an_address = name != PRODUCT and bool(name or _HOUSE.fullmatch(found[0]))
    if not (wording.is_english or name) and found[0][0].isdigit():
        is_an_address |= "near law" in context.clues(*found.span())
    english = context.in_english(found.end()) if runs[-1].isdigit() else wording.in_english
    numbers = wording if is_an_address else english

    def say(run: str) -> str:
        if run[0].isdigit():
            is_short = len(run) <= _LONGEST_LABEL_NUMBER or "." in run
            return numbers.model_number(run) if is_short else wording.digits(run)
        is_word = _is_a_word(run, wording) and not (run.isupper() and is_spelt(run))
        return run if is_word else wording.letters(run)

    return " ".join(map(say, runs))


@rule(r"(?<![\w-])(?P<letter>[A-Z])[-–](?P<number>\d\d?)(?![\d/-]|[.,]\d)")
def hyphenated_label(found: Match, context: Context) -> str | None:
    """G-20, among the words of an Indian language."""
    if context.wording.is_english:
        return None
    number = context.in_english(found.end()).number(found["number"])
    return f"{context.wording.letters(found['letter'])} {number}"


def _is_a_word(run: str, wording: Wording) -> bool:
    return len(run) > 2 or (run.islower() and "copula" in wording.cues.of(run))


def _lacks_only_a_space(runs: list[str]) -> bool:
    """As "500rupees" does."""
    return len(runs) == 2 and runs[0].isdigit() and runs[1].islower() and len(runs[1]) > 2


@rule(r"(?<!\w)[A-Z]{2,5}(?:[-/][A-Z\d]{1,12}){0,4}[-/](?P<last>\d{3,20})(?!\w)")
def prefixed_code(found: Match, context: Context) -> Proposal:
    """A year after one word is an event's, as in IPL-2024."""
    is_event = _NAME_AND_YEAR.fullmatch(found[0])
    return Proposal(context.wording.spell(found[0]), found.end(), facts(ends_in_a_year=is_event))


@rule(r"""(?<![\d/.-])(?P<part>1[/⁄]2|\d)(?:[ ]?[-–+][ ]?(?P<part>1[/⁄]2|\d)){2,3}
    (?![\d/⁄]|\.\d|[ ]?[-+=])""")
def dose(found: Match, context: Context) -> str | None:
    """Morning, noon and night, as 1-0-1. A team's 4-4-2 is said in the same way."""
    if "+" in found[0] and "0" not in found[0]:
        return None
    wording, parts = context.wording, found.captures("part")
    return ", ".join(wording.number(p) if p.isdigit() else fraction(1, 2, wording) for p in parts)
