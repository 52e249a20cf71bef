"""Plain numbers, counts, ordinals and versions."""

from __future__ import annotations

import regex

from vaak.text.reading.context import Context
from vaak.text.reading.cues import FIGURE, LITTLE
from vaak.text.reading.proper_names import PRODUCT
from vaak.text.reading.quantities import (
    AMOUNT,
    Quantity,
    mixed_fraction,
    plain_number_at,
    quantity_at,
    with_rate,
    with_unit,
)
from vaak.text.reading.rule import Match, Proposal, rule
from vaak.text.reading.wording import WORD_END, Wording

_PER_UNIT = rf"/(?:«units»|«periods»){WORD_END}"
_AMONG_ENGLISH = regex.compile(r" [A-Za-z]|[,-] ?\d\d?[a-z]{2}|(?<=[A-Za-z]{2},? \w+)")
_MODEL_NUMBER = regex.compile(r"\d{3,4}")
_NOUN_NEXT = rf"[ ](?!«not_nouns»|«endings»{WORD_END})\p{{L}}"


@rule(rf"""(?<![\d.])(?P<value>[1-9]\d?(?:,\d\d)?,\d{{3}}|\d{{1,9}})(?:
    -?(?P<suffix>(?i:«english_ordinals»)){WORD_END}
  | [ ]?-?[ ]?(?P<suffix>«ordinal_suffixes»)(?P<rest>[\p{{L}}\p{{M}}]*+))""")
def ordinal(found: Match, context: Context) -> Proposal | None:
    wording, suffix, rest = context.wording, found["suffix"], found["rest"]
    value, end = int(found["value"].replace(",", "")), found.end()
    if suffix.isascii():
        words = wording.in_english if _AMONG_ENGLISH.match(found.string, end) else wording
        return Proposal(words.ordinal(value, suffix), end)
    if not _is_suffix(value, suffix, " " in found[0], wording):
        return None
    if not rest:
        return Proposal(wording.ordinal(value, suffix), end)
    if "date" in wording.cues.of(rest):  # The word for "date" is often written on.
        return Proposal(f"{wording.ordinal(value, suffix)} {rest}", end)
    takes_ending = wording.pattern("«endings»").match(rest) and " " not in found[0]
    return Proposal(wording.ordinal(value, suffix) + rest, end) if takes_ending else None


def _is_suffix(value: int, suffix: str, is_spaced: bool, wording: Wording) -> bool:
    rules = wording.language.ordinals
    if suffix not in (*rules.suffixes, *rules.marks) and f"{value}{suffix}" not in rules.irregular:
        return False  # It marks some small ordinal, and is a case ending on any other number.
    # A short suffix that stands apart may be a word of its own.
    is_doubtful = is_spaced and len(suffix) < 3 and not wording.language.joining.drop
    return not is_doubtful or suffix in rules.spaced


@rule(r"""(?<![\w.-])(?P<base>\d(?:\.\d++)?)
    [eE](?:(?P<negative>[-−])|\+)(?P<power>\d{1,3})(?![\w-])""")
def scientific(found: Match, context: Context) -> Proposal:
    """As programs print it: 1.5e-05."""
    wording = context.wording
    sign = [wording.patterns.minus] if found["negative"] else []
    times_ten = [wording.number(found["base"]), wording.patterns.times, wording.number(10)]
    words = " ".join([*times_ten, wording.symbol("^"), *sign, wording.number(int(found["power"]))])
    return Proposal(*with_unit(words, found.string, found.end(), wording))


@rule(r"(?<![\d.])\d++(?:\.\d++){2,}+")
def version(found: Match, context: Context) -> str:
    wording = context.wording
    return f" {wording.patterns.point} ".join(map(wording.number, found[0].split(".")))


@rule(r"(?<![\d.,])(?P<whole>[1-9][\d,]{2,20}+)\.00(?![\d.%])")
def whole_amount(found: Match, context: Context) -> str:
    """A statement prints a sum with no paise as 2500.00."""
    return context.wording.number(found["whole"])


@rule(r"(?<![\d.,:-])0(?P<digit>[1-9])(?![.,:]?\d)")
def padded_count(found: Match, context: Context) -> Proposal:
    """As in "05 days" and "Chapter 03"."""
    digit = int(found["digit"])
    return Proposal(context.wording.number(digit), found.end(), measure="number", value=digit)


@rule(r"(?<![\d.,।॥])(?P<whole>\d{1,3})(?P<mark>«fraction_marks»)(?=[ ]\p{L})")
def marked_fraction(found: Match, context: Context) -> str:
    """An older way to write a half or a quarter, with upright strokes."""
    top, bottom = map(int, context.wording.language.fraction_marks[found["mark"]].split("/"))
    return mixed_fraction(int(found["whole"]), top, bottom, context.wording)


@rule(AMOUNT)
def number(found: Match, context: Context) -> Proposal:
    wording = context.wording_for(found.start(), found.end())
    amount = _amount(found, context, wording)
    is_a_model = _MODEL_NUMBER.fullmatch(found[0]) and wording.is_english and not amount.power
    if is_a_model and context.name_at(found.start()) == PRODUCT:
        return Proposal(wording.model_number(found[0]), found.end())
    if wording.pattern(_PER_UNIT).match(found.string, amount.end):
        return Proposal(*with_rate(amount.words, found.string, amount.end, wording))
    return Proposal(amount.words, amount.end, measure="number", value=amount.value)


@rule(AMOUNT)
def count(found: Match, context: Context) -> Proposal | None:
    """In some languages a number has another form before its noun, and "one" becomes "a"."""
    wording = context.wording
    if not wording.language.joining.before_noun:
        return None
    amount = _amount(found, context, wording)
    words = wording.before_noun(amount.words)
    if words == amount.words or not wording.pattern(_NOUN_NEXT).match(found.string, amount.end):
        return None
    if not context.cues_after(amount.end).isdisjoint(LITTLE | {FIGURE}):
        return None
    kind = "article" if amount.value == 1 else "count"
    return Proposal(words, amount.end, kind=kind, measure="number", value=amount.value)


def _amount(found: Match, context: Context, wording: Wording) -> Quantity:
    """With its scale words. One that has an ending stays as it was written."""
    amount = quantity_at(found.string, found.start(), wording, fractions=False)
    assert amount
    if amount.ending or (amount.power and context.name_at(found.start())):
        return plain_number_at(found, wording)
    return amount
