"""Money, as one phrase: sign, amounts, scales, "per" and ending."""

from __future__ import annotations

from dataclasses import replace

import regex

from vaak.text.reading import cldr
from vaak.text.reading.context import Context
from vaak.text.reading.joining import without_final_signs
from vaak.text.reading.quantities import Quantity, number_at, quantity_at, with_rate
from vaak.text.reading.rule import Match, Proposal, facts, rule
from vaak.text.reading.wording import WORD_END, WORD_START, Wording

# The currencies that each language names for itself, by the keys of its table `money`.
_OWN_NAMES = {
    "INR": ("rupee", "paisa"),
    "USD": ("dollar", "cent"),
    "EUR": ("euro", "cent"),
    "GBP": ("pound", "penny"),
}
_SCALE_LETTERS = "kKLMmBbT"
_UPPER_AMOUNT = r"(?P<gap>[ ]?)[-–][ ]?(?P<sign>«currencies»[ ]?)?(?=\d)"
_SIGN_AFTER = rf"[ ]?(?:/-|(?P<sign>«currencies»)(?<!\.$)(?:(?<=\.)|{WORD_END})(?!\.?[ ]?\d))"
_EXACTLY = regex.compile(r" ?/[-=]")
_MASK = regex.compile("[Xx]{2}")
_NEXT_WORD = regex.compile(r" ([\p{L}\p{M}]+)")
_COUNTED_NEXT = rf"[ ]?«units»{WORD_END}"
_ENTRY = r"[ ]?\(?(?i:(?P<credit>«credit»)|«debit»)\b(?:(?<=\(\w+)\)|\.(?!$))?"


@rule(rf"(?:{WORD_START}|(?=\p{{Sc}}))(?P<sign>«currencies»)[ ]?(?P<minus>[-−])?(?=\.?\d)")
def sign_then_amount(found: Match, context: Context) -> list[Proposal]:
    wording, text = context.wording, found.string
    amount = quantity_at(text, found.end(), wording, _SCALE_LETTERS)
    if amount is None or _MASK.match(text, amount.end):
        return []
    proposals = _proposals(_with_upper(amount, context), found.end(), found["sign"], context)
    minus = f"{wording.patterns.minus} " if found["minus"] else ""
    seen = facts(two_capitals=len(found["sign"]) == 2 and found["sign"].isupper())
    return [each._replace(words=minus + each.words, facts=each.facts + seen) for each in proposals]


@rule(r"(?=\.?\d)")
def amount_then_sign(found: Match, context: Context) -> Proposal | None:
    wording = context.wording
    amount = quantity_at(found.string, found.start(), wording, "kKL")
    sign = amount and wording.pattern(_SIGN_AFTER).match(found.string, amount.end)
    if not amount or not sign:
        return None
    return _say(replace(amount, end=sign.end()), sign["sign"] or "₹", context)


@rule(rf"(?<![\d.,])\d[\d,]*+\.\d\d(?={_ENTRY})")
def entry_with_no_sign(found: Match, context: Context) -> list[Proposal]:
    """As a statement prints it: 27000.00 CR."""
    amount = quantity_at(found.string, found.start(), context.wording)
    assert amount
    return _proposals(amount, found.start(), None, context)


@rule(r"(?<![\w.])(?i:(?P<credit>«credit»)|«debit»)\b\.?(?=[ :]{0,2}«currencies»[ ]?\d)")
def entry_before_amount(found: Match, context: Context) -> str:
    """Dr. INR 260 is no doctor."""
    patterns = context.wording.patterns
    return (patterns.credit if found["credit"] else patterns.debit).format("").strip()


_LEDGER_TITLE = r"[ ,]{1,3}(?:[^.\d]{0,60}\b(?i:«ledger»)[ ,]{1,3})?"


@rule(rf"""(?<![\w.])(?: «debit»\b\.?(?={_LEDGER_TITLE}«credit»\b)
    | (?<=\b(?i:«ledger»)[ .…]{{1,9}})«debit»\b\.?(?=[ ]?(?:\d|(?i:«to»)\b|$))
    | (?<=\b«debit»\.?{_LEDGER_TITLE})(?P<credit>«credit»)\b(?:\.(?!$))? )""")
def side_of_a_ledger(found: Match, context: Context) -> str:
    patterns = context.wording.patterns
    return (patterns.credit if found["credit"] else patterns.debit).format("").strip()


def _proposals(amount: Quantity, start: int, sign: str | None, context: Context) -> list[Proposal]:
    """After a sum, "Cr" is a credit or crores. In doubt, its letters are said."""
    wording = context.wording
    bare = number_at(context.text, start, wording)
    entry = bare and wording.pattern(_ENTRY).match(context.text, bare.end)
    if not bare or not entry:
        return [_say(amount, sign, context)]
    sum_of_money = _say(bare, sign, context)
    pattern = wording.patterns.credit if entry["credit"] else wording.patterns.debit
    is_said_next = context.text.startswith(pattern.format(""), entry.end())
    words = sum_of_money.words if is_said_next else pattern.format(sum_of_money.words)
    decimals = bare.written.partition(".")[2]
    seen = facts(
        with_paise=len(decimals) == 2,
        with_decimals=decimals,
        no_paise=decimals == "00",
        a_hundred_or_more=bare.value >= 100,
        small_and_whole=bare.value < 100 and not decimals,
        bracketed="(" in entry[0],
    )
    if not entry["credit"]:
        return [Proposal(words, entry.end(), seen, "debit"), sum_of_money]
    figure = (
        wording.counted(bare.words, currency_name(sign, wording), False) if sign else bare.words
    )
    literal = f"{figure} {wording.letters(entry['credit'])}"
    return [
        Proposal(words, entry.end(), seen, "credit"),
        _say(amount, sign, context)._replace(kind="crores"),
        Proposal(literal, entry.end(), kind="money_as_written"),
    ]


def _with_upper(low: Quantity, context: Context) -> Quantity:
    """A range ascends, and "₹19 - 28 days" is a price and then a period."""
    wording, text = context.wording, context.text
    dash = wording.pattern(_UPPER_AMOUNT).match(text, low.end)
    high = dash and quantity_at(text, dash.end(), wording, _SCALE_LETTERS)
    if not dash or not high:
        return low
    if high.written == low.written and not (low.power or dash["gap"]):
        return replace(high, written="", words=f"{low.words} {high.words}")  # So much each.
    if high.value <= low.value:
        return low
    is_period = not context.cues_after(high.end).isdisjoint(("period", "date", "month"))
    if not dash["sign"] and (is_period or wording.pattern(_COUNTED_NEXT).match(text, high.end)):
        return low
    is_between = "near between" in context.clues(low.end, high.end) and wording.patterns.between
    start = is_between.format(low.words) if is_between else wording.range_start(low.words)
    return replace(high, written="", words=f"{start} {high.words}")


def _say(amount: Quantity, sign: str | None, context: Context) -> Proposal:
    if sign is None:
        return Proposal(amount.words, amount.end, kind="money")
    wording, text = context.wording, context.text
    currency, name = wording.currencies[sign], currency_name(sign, wording)
    exactly = _EXACTLY.match(text, amount.end)
    end = exactly.end() if exactly else amount.end
    whole, _, decimals = amount.written.partition(".")
    has_change = currency in _OWN_NAMES and len(decimals) in (1, 2) and not amount.power
    repeated = _NEXT_WORD.match(text, end)
    if repeated and _names_it(repeated[1], name, currency, wording):
        if not has_change:  # The writer's own word has the right ending already.
            return Proposal(wording.before_noun(amount.words), end, kind="money")
        end = repeated.end()
    if has_change:
        words = _with_change(whole, decimals, currency, wording)
    else:
        words = wording.counted(amount.words, name, amount.is_one)
    words, end = with_rate(wording.attach(words, amount.ending), text, end, wording)
    return Proposal(words, end, kind="money", measure=currency, value=amount.value)


def currency_name(sign: str, wording: Wording) -> str:
    currency = wording.currencies[sign]
    if currency in _OWN_NAMES:
        return wording.language.money[_OWN_NAMES[currency][0]]
    name = cldr.currency_name(currency, wording.language.code)
    # A bare sign names no country: ¥ is "yen".
    return "|".join(form.split()[-1] for form in name.split("|")) if len(sign) == 1 else name


def _names_it(word: str, name: str, currency: str, wording: Wording) -> bool:
    english = wording.english.money[_OWN_NAMES[currency][0]] if currency in _OWN_NAMES else name
    stems = (without_final_signs(form.split()[-1]) for form in f"{name}|{english}".split("|"))
    return word.lower().startswith(tuple(stems)) or "rupees" in wording.cues.of(word)


def _with_change(whole: str, decimals: str, currency: str, wording: Wording) -> str:
    whole, change = whole.lstrip("0"), decimals.ljust(2, "0").lstrip("0")
    large, small = _OWN_NAMES[currency]
    parts = [(whole or "0", large)] if whole or not change else []
    if change:
        parts.append((change, small))
    names = wording.language.money
    return " ".join(wording.counted(wording.number(n), names[name], n == "1") for n, name in parts)
