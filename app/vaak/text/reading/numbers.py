"""Ordinals, fractions, versions and plain numbers: the digits that no other rule claims."""

from __future__ import annotations

import regex

from vaak.text.reading.quantities import (
    AMOUNT,
    fraction,
    number_at,
    quantity_at,
    with_rate,
    with_unit,
)
from vaak.text.reading.rule import Match, Reading, after, follows, near, precedes, rule
from vaak.text.reading.wording import WORD_END, Wording

_PER_UNIT = rf"/(?:«units»|day|month|year){WORD_END}"
_AFTER_A_NAME = regex.compile(r"(?<=[\p{L}\p{M}]-)")  # Chandrayaan-1.
_NOUN_NEXT = rf"[ ](?!«not_nouns»|«endings»{WORD_END})\p{{L}}"


@rule(
    rf"(?<![\d.,])(?P<value>[1-9]\d?(?:,\d{{2,3}}){{1,2}}|\d{{1,9}})"
    rf"(?:-?(?P<suffix>(?i:st|nd|rd|th))|[ ]?-?[ ]?(?P<suffix>«ordinal_suffixes»)){WORD_END}"
)
def ordinal(found: Match, wording: Wording) -> str | None:
    value, suffix = int(found["value"].replace(",", "")), found["suffix"]
    rules = wording.language.ordinals
    is_known = suffix in rules.suffixes or suffix in rules.marks or suffix.isascii()
    if not is_known and f"{value}{suffix}" not in rules.irregular:
        return None  # The ला of Marathi's 1ला is a case ending in 25ला.
    if (
        " " in found[0]
        and (suffix.isascii() or len(suffix) < 3)
        and not wording.language.joining.drop
        and suffix not in rules.spaced
    ):
        return None  # Hindi's वे is also a word.
    return wording.ordinal(value, suffix)


@rule(r"""(?<![\w.-])(?P<base>\d(?:\.\d++)?)
    [eE](?:(?P<negative>[-−])|\+)(?P<power>\d{1,3})(?![\w-])""")
def scientific(found: Match, wording: Wording) -> Reading:
    """As programs print it: 1.5e-05."""
    sign = [wording.patterns.minus] if found["negative"] else []
    times_ten = [wording.number(found["base"]), wording.patterns.times, wording.number(10)]
    words = " ".join([*times_ten, wording.symbol("^"), *sign, wording.number(int(found["power"]))])
    return Reading(*with_unit(words, found.string, found.end(), wording))


@rule(r"(?<![\d.])\d++(?:\.\d++){2,}+")
def version(found: Match, wording: Wording) -> str:
    return f" {wording.patterns.point} ".join(map(wording.number, found[0].split(".")))


@rule(rf"(?<![\d/.])(?P<top>{AMOUNT})[ ]?[/⁄][ ]?(?P<bottom>\d{{1,9}}+)(?:th|rd)?(?![/.]\d)")
def slashed(found: Match, wording: Wording) -> Reading:
    return Reading(*with_unit(_slashed(found, wording), found.string, found.end(), wording))


def _slashed(found: Match, wording: Wording) -> str:
    """A score, a house number or a fraction."""
    top, bottom = wording.number(found["top"]), wording.number(found["bottom"])
    if follows(found, wording, "address", "number"):
        return wording.patterns.fraction.format(top, bottom)
    is_scored = near(found, wording, "score") or precedes(found, wording, "score")
    if (
        is_scored
        or "." in found["top"]
        or (wording.is_english and found["bottom"] in ("10", "100"))
    ):
        return wording.fill(wording.patterns.out_of, top, bottom)
    if not found["top"].isdigit() or len(found["top"]) > 9:
        return wording.patterns.fraction.format(top, bottom)
    return fraction(int(found["top"]), int(found["bottom"]), wording)


@rule(r"(?<![\d.,:-])0(?P<digit>[1-9])(?![.,:]?\d)")
def padded_count(found: Match, wording: Wording) -> str | None:
    """As in "01 जनवरी", "05 days" and "Chapter 03"."""
    counts = regex.match(r" \p{L}", after(found)) and not follows(found, wording, "code", "number")
    return wording.number(found["digit"]) if counts or follows(found, wording, "series") else None


@rule(AMOUNT)
def number(found: Match, wording: Wording) -> Reading:
    amount = quantity_at(found.string, found.start(), wording)
    if amount and amount.ending:  # The scale word stays as it was written.
        amount = number_at(found.string, found.start(), wording)
    assert amount
    words = amount.words
    counts = wording.pattern(_NOUN_NEXT).match(found.string, amount.end)
    is_in_a_name = _AFTER_A_NAME.match(found.string, found.start())
    if counts and not is_in_a_name and not follows(found, wording, "number"):
        words = wording.before_noun(words)
    if wording.pattern(_PER_UNIT).match(found.string, amount.end):
        return Reading(*with_rate(words, found.string, amount.end, wording))
    return Reading(words, amount.end, "number", amount.value)
