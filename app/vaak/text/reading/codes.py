"""Numbers that name something and count nothing: phones, orders, cards, vehicles, PINs."""

from __future__ import annotations

import regex

from vaak.text.reading.letters import is_spelt
from vaak.text.reading.quantities import fraction
from vaak.text.reading.rule import Match, after, before, follows, near, precedes, rule
from vaak.text.reading.wording import Wording

LONG_NUMBER = 6
_LONGEST_MASK = 4
_PLURAL_NOUN = regex.compile(r" (?!(?:is|was|has|does|its|as|this|plus|\w+ss)\b)[a-z]{2,}s\b")
# In "train 12951 leaves", what looks like a plural is a verb.
_VERB = regex.compile(
    r" (?:leaves|arrives|departs|runs|stops|reaches|ships|expires|needs|shows|starts|ends"
    r"|belongs|remains|goes|comes|lands|boards|contains|includes|takes|works|gets|says)\b"
)
_SCALE_NEXT = r"[ ]?(?i:«scales»)(?![A-Za-z])"
_COPULA = regex.compile(r" (?:is|was|hai|हैं?|आहे):? ?\Z")
_MONEY = regex.compile(r"(?:\p{Sc}|\b(?:Rs|INR|रु)\.?) ?\d[\d,]*(?:\.\d+)?")
_INTRODUCES = regex.compile(r"(?i) (?:is|as|aa?pk[aei]|tumhara|hai) ")
_CARRIER = regex.compile(r"\b(?:(?:[A-Z]{2}|\d[A-Z])[ -]|[A-Z]-)\Z")
_RUNS = regex.compile(r"\d+|(?:\b[a-z][A-Z]|[A-Z])?[a-z]+|[A-Z]+(?![a-z])")


def counts_something(found: Match, wording: Wording) -> bool:
    following = after(found)
    if precedes(found, wording, "counted") or wording.pattern(_SCALE_NEXT).match(following):
        return True
    return bool(_PLURAL_NOUN.match(following)) and not _VERB.match(following)


def is_quantity(found: Match, wording: Wording) -> bool:
    return counts_something(found, wording) or near(found, wording, "amount")


def _is_announced(found: Match, wording: Wording) -> bool:
    """By "order", "no." or "OTP is" before it, or by "is your code" after it."""
    if follows(found, wording, "code", "identifier", "number") and not follows(
        found, wording, "tally"
    ):
        return True
    lead = _MONEY.sub("", before(found, 60))
    if tallies := list(wording.cue("tally").finditer(lead)):
        # Such a word names a code after "account", and a count after "patients".
        named = " ".join(lead[: tallies[-1].start()].split()[-2:])
        return wording.cue("code", "identifier", "address").search(named) is not None
    if follows(found, wording, "address") or wording.cue("purpose").match(after(found).lstrip()):
        return len(found[0]) > 3
    cues = list(wording.cue("code", "number").finditer(lead))
    is_about_money = cues and wording.cue("amount").search(lead, cues[-1].end())
    if cues and (not is_about_money or (_MONEY.search(before(found, 60)) and _COPULA.search(lead))):
        between = lead[cues[-1].end() :]
        if _COPULA.fullmatch(between):
            return True
        is_code_word = wording.cue("code").fullmatch(cues[-1][0])
        ends_clause = not regex.match(r" \p{Ll}", after(found))
        if (
            is_code_word
            and not regex.search(r"\d", between)
            and (ends_clause or _COPULA.search(between))
        ):
            return True
    following = regex.split(r"[\d.,]|QR", after(found))[0]
    introduces = _INTRODUCES.match(following) is not None or not following.isascii()
    return (
        introduces
        and not near(found, wording, "amount")
        and bool(wording.cue("code").search(following))
    )


@rule(r"(?<![\d.,])(?:\d{3}[ -]\d{3}(?=\D|$)|\d{3,}+)(?![.,]?\d)")
def identifier(found: Match, wording: Wording) -> str | None:
    if counts_something(found, wording):
        return None
    if _is_announced(found, wording):
        return wording.spell(found[0])
    is_round = found[0].endswith("000") and len(found[0]) < 10
    if not found[0].isdigit() or is_round:
        return None
    if len(found[0]) >= 10:
        return wording.digits(found[0])
    is_year = regex.fullmatch(r"(?:19|20)\d\d", found[0])
    looks_like_one = len(found[0]) >= LONG_NUMBER or (
        _CARRIER.search(before(found)) and not is_year
    )
    return (
        wording.digits(found[0]) if looks_like_one and not near(found, wording, "amount") else None
    )


@rule(r"""(?<![\w+])(?:
    \+\d(?:[ ().-]{0,2}\d){7,12}
  | \(?0\d{2,4}\)?[ -]?\d{3,4}[ -]?\d{3,4}
  | (?!\d\d000[ -]\d\d000)[6-9]\d{4}[ -]\d{5}
  | (?:1-)?\(?\d{3}\)?[ .-]?\d{3}[.-]\d{4} | [6-9]\d\d[ ]\d{3}[ ]\d{4}
  | 1-?8[06]0[ -]\d{2,4}[ -]\d{3,4} | \d{4}(?:[ -]\d{4}){2,3}
  | (?!(?:1\d|20)\d\d[ -](?:1\d|20)\d\d|\d\d\d0[ -]\d\d\d0)\d{4}[ -]\d{4}
  | (?!\d\d0-\d{3}0)\d{3}-\d{4} | \d{2,5}-(?!\d+000\b)\d{6,8}
  | (?=[\d-]{8})\d{1,12}(?:-\d{1,12}){2,6}
)(?!\d|\.\d)""")
def telephone(found: Match, wording: Wording) -> str:
    plus = f"{wording.patterns.plus} " if found[0].startswith("+") else ""
    return plus + wording.spell(found[0])


@rule(r"\*\d{1,6}(?:\*\d{1,12}){0,6}\#")
def dial_code(found: Match, wording: Wording) -> str:
    keys = regex.findall(r"\d+|.", found[0])
    return " ".join(wording.digits(key) if key.isdigit() else wording.symbol(key) for key in keys)


@rule(r"(?<!\w)(?:[A-Z]{2}[ -]?\d\d?[ -]?[A-Z]{1,3}|\d\d[ -]?BH)[ -]?\d{4}(?:[A-Z]{1,2})?(?!\w)")
def vehicle(found: Match, wording: Wording) -> str:
    return wording.spell(found[0])


@rule(r"(?<!\w)(?:\d{1,6}[ -]?)?(?:[Xx]{2,16}[ -]?){1,4}\d{2,6}(?!\w)")
def masked(found: Match, wording: Wording) -> str:
    return wording.spell(regex.sub(r"[Xx][Xx -]*", lambda mask: mask[0][:_LONGEST_MASK], found[0]))


@rule(
    r"(?<![A-Za-z\d])(?=[A-Za-z]{1,40}\d|\d{1,40}[A-Za-z])[A-Za-z\d]{2,200}+(?:[-/](?=[A-Z]*\d)[A-Z\d]{1,40}+){0,6}(?!\.\d)"
)
def letters_and_digits(found: Match, wording: Wording) -> str | None:
    """MP3 and 12B have a number in them. A longer one is a code."""
    runs = _RUNS.findall(found[0])
    if len(runs) == 2 and runs[0].isdigit() and runs[1].islower() and len(runs[1]) > 2:
        return None  # "500rupees" lacks only a space.
    digits = "".join(run for run in runs if run.isdigit())
    is_short = len(digits) <= 2 and len(runs) <= 3

    def say(run: str) -> str:
        if run.isdigit():
            return wording.number(run) if is_short else wording.digits(run)
        is_word = len(run) > 2 and (not run.isupper() or (is_short and not is_spelt(run)))
        return run if is_word else wording.letters(run)

    return (" " if is_short else ", ").join(map(say, runs))


@rule(r"(?<!\w)[A-Z]{2,5}(?:[-/][A-Z\d]{1,12}){0,4}[-/]\d{3,20}(?!\w)")
def prefixed_code(found: Match, wording: Wording) -> str:
    return wording.spell(found[0])


@rule(r"""(?<![\d/.-])(?P<part>1[/⁄]2|\d)(?:[ ]?[-–+][ ]?(?P<part>1[/⁄]2|\d)){2,3}
    (?![\d/⁄]|\.\d|[ ]?[-+=])""")
def dose(found: Match, wording: Wording) -> str | None:
    """Morning, noon and night, as 1-0-1. A team's 4-4-2 is said in the same way."""
    if "+" in found[0] and "0" not in found[0]:
        return None
    parts = found.captures("part")
    return ", ".join(wording.number(p) if p.isdigit() else fraction(1, 2, wording) for p in parts)
