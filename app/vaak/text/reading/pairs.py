"""A number, a sign and a number: range, score, date, time, verse, fraction, each or minus.

Where the evidence favours none of them, both numbers are said with a pause between.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import regex

from vaak.text.reading import dates, symbols
from vaak.text.reading.choice import AS_WRITTEN
from vaak.text.reading.context import Context
from vaak.text.reading.quantities import AMOUNT, USUAL_DENOMINATORS, fraction, with_unit
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import Wording

NUMBER = "number"
_WICKETS = 10
_FAR_APART = 20
_FULL_MARKS = (10, 100)
_AMOUNT = regex.compile(AMOUNT)
_DIGIT = regex.compile(r"\d")
_SIXTIETHS = regex.compile(r"[0-5]\d(?:\.\d+)?")
_WHOLE = regex.compile(r"\d{1,3}")


class Sides(NamedTuple):
    """The readings on either side of a dash, which may be of any kind, and where they start."""

    left_start: int
    left: Proposal
    right_start: int
    right: Proposal


def around_dash(sides: Sides, context: Context) -> list[Proposal]:
    """Each has the words for the left side and the dash."""
    wording, left, right = context.wording, sides.left, sides.right
    first, end = left.words.strip(), right.end
    is_spaced = " " in context.text[left.end : sides.right_start]
    are_numbers = bool(left.measure and right.measure)
    has_digits = _DIGIT.search(context.text, sides.left_start, left.end)
    pause = (
        "," if is_spaced or (has_digits and _DIGIT.match(context.text, sides.right_start)) else ""
    )
    proposals = [Proposal(first + pause, end, kind=AS_WRITTEN)]
    is_in_a_sum = symbols.is_in_a_sum(context.text, left.end, sides.right_start)
    if is_in_a_sum or (is_spaced and are_numbers):
        words = f"{first} {wording.patterns.minus}"
        proposals.append(Proposal(words, end, facts(in_a_sum=is_in_a_sum), "subtraction"))
    if are_numbers and left.measure in (NUMBER, right.measure):
        proposals.append(_range(sides, context))
    if left.measure == NUMBER and _is_repeated(sides, context.text):
        is_counted = not context.text[end - 1].isdigit()
        proposals.append(Proposal(first, end, facts(with_a_scale=is_counted), "each"))
    if _are_small_and_whole(sides, context.text):
        proposals += _scores(sides, wording)
    return proposals


def _is_repeated(sides: Sides, text: str) -> bool:
    """As in "5-5 lakh", which is five lakh each."""
    second = _AMOUNT.match(text, sides.right_start)
    return second is not None and second[0] == text[sides.left_start : sides.left.end]


def _range(sides: Sides, context: Context) -> Proposal:
    wording, left, right = context.wording, sides.left, sides.right
    seen = facts(
        same_number=left.measure == NUMBER and _is_repeated(sides, context.text),
        with_a_unit=right.measure != NUMBER,
        with_a_scale=not context.text[right.end - 1].isdigit(),
        years=left.kind == right.kind == "year",
    )
    if left.value is not None and right.value is not None:
        seen += facts(
            ascending=left.value < right.value,
            not_ascending=left.value >= right.value,
            far_apart=0 < left.value * _FAR_APART < right.value,
            round=left.value % 10 == right.value % 10 == 0,
        )
    first, between = left.words.strip(), wording.patterns.between
    if between and "between" in context.cues_before(sides.left_start):
        return Proposal(between.format(first), right.end, seen, "range")
    return Proposal(wording.range_start(first), right.end, seen, "range")


def _are_small_and_whole(sides: Sides, text: str) -> bool:
    if sides.left.measure != NUMBER or sides.right.measure != NUMBER:
        return False
    left = _WHOLE.fullmatch(text, sides.left_start, sides.left.end)
    right = _WHOLE.match(text, sides.right_start)
    return left is not None and right is not None and sides.right.value == int(right[0])


def _scores(sides: Sides, wording: Wording) -> Iterator[Proposal]:
    first, end = sides.left.words.strip(), sides.right.end
    values = sorted((sides.left.value or 0, sides.right.value or 0))
    # "Twenty one nineteen" is clear, but "twenty, five" needs its pause.
    pause = "," if (sides.left.value or 0) >= 20 else ""
    yield Proposal(first + pause, end, kind="score")
    if wording.patterns.wickets and values[0] <= _WICKETS < values[1]:
        yield Proposal(wording.patterns.wickets.format(first, "").strip(), end, kind="wickets")


@rule(rf"""(?<![\d/.])(?P<top>{AMOUNT})[ ]?[/⁄][ ]?(?P<bottom>\d{{1,6}}+)«english_ordinals»?
    (?![/.]\d)""")
def around_slash(found: Match, context: Context) -> list[Proposal]:
    if len(found["bottom"]) > 5 or (len(found["top"]) > 6 and not found["top"].endswith("000")):
        return []  # A telephone number, and another.
    proposals = [
        Proposal(*with_unit(words, found.string, found.end(), context.wording), seen, kind)
        for kind, words, seen in _slashed(found, context)
    ]
    return proposals + dates.around_slash(found, context)


def _slashed(found: Match, context: Context) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """The kind, the words and the facts of each reading."""
    wording, top, bottom = context.wording, found["top"], found["bottom"]
    patterns, first, second = wording.patterns, wording.number(top), wording.number(bottom)
    low, high = float(top.replace(",", "")), int(bottom)
    is_whole = top.isdigit()
    is_date_like = is_whole and 0 < low <= 31 and high in (11, 12)
    is_cricket_like = is_whole and high <= _WICKETS and 30 < low < 1000
    is_cricket_like &= context.word_before(found.start())[:1].isalpha()
    seen = facts(like_a_date=is_date_like, like_runs_and_wickets=is_cricket_like)
    yield "stroke", patterns.fraction.format(first, second), seen
    if low <= high:
        seen = facts(decimal=not is_whole, full_marks=high in _FULL_MARKS and wording.is_english)
        yield "marks", wording.fill(patterns.out_of, first, second), seen
    if not is_whole:
        return
    if 0 < low < high and high in USUAL_DENOMINATORS:
        yield "fraction", fraction(int(top), high, wording), ()
    if min(low, high) <= _WICKETS < max(low, high):
        words = (patterns.wickets or "{}, {}").format(first, second)
        yield "wickets", words, facts(like_runs_and_wickets=is_cricket_like)
    if low == high and not wording.is_english:
        yield "each", f"{first} {second}", ()
    if patterns.roughly and 1 < low < high <= low + max(1, low / 2):
        yield "roughly", patterns.roughly.format(first, second), ()


@rule(r"(?P<term>\d{1,7}(?:\.\d{1,3})?)(?::(?P<term>\d{1,7}(?:,\d{3})*+(?:\.\d{1,3})?)){1,5}(?!\d)")
def around_colon(found: Match, context: Context) -> list[Proposal]:
    """A time of day has a rule of its own, since it need not have a colon."""
    wording, written, end = context.wording, found.captures("term"), found.end()
    terms = [wording.number(term.lstrip("0") or "0") for term in written]
    ratio = reduce(lambda left, right: wording.fill(wording.patterns.ratio, left, right), terms)
    last = float(written[-1].replace(",", ""))
    is_padded = any(term[0] == "0" and term[1:2].isdigit() for term in written)
    is_like_a_time = len(written) <= 3 and all(map(_SIXTIETHS.fullmatch, written[1:]))
    proposals = [
        Proposal(ratio, end, facts(padded=is_padded, like_a_time=is_like_a_time), "ratio"),
        Proposal(", ".join(terms), end, kind="verse", measure=NUMBER, value=last),
    ]
    if is_like_a_time:
        proposals += _timer(written, end, wording)
    return proposals


@rule(r"(?<![\d.])(?P<chapter>\d\d?)\.(?P<verse>\d{1,3})(?![.,]?\d)")
def dotted_verse(found: Match, context: Context) -> str:
    return ", ".join(context.wording.number(int(part)) for part in found.groups())


def _timer(written: list[str], end: int, wording: Wording) -> list[Proposal]:
    if not written[0].isdigit():
        return []
    units = ("duration-hour", "duration-minute", "duration-second")[-len(written) :]
    parts = [(n.lstrip("0"), unit) for n, unit in zip(written, units, strict=True) if float(n)]
    said = (
        wording.measured(wording.number(n), u, n == "1") for n, u in parts or [("0", units[-1])]
    )
    seen = facts(no_hours=len(written) == 3 and not int(written[0]), decimal="." in written[-1])
    return [Proposal(" ".join(said), end, seen, "timer")]
