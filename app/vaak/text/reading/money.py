"""Money, as one phrase: sign, amounts, scales, "per" and ending."""

from __future__ import annotations

from dataclasses import replace

import regex

from vaak.text.reading import cldr
from vaak.text.reading.joining import without_final_signs
from vaak.text.reading.quantities import Quantity, entry_after, quantity_at, with_rate
from vaak.text.reading.rule import Match, Reading, rule
from vaak.text.reading.wording import WORD_END, WORD_START, Wording

# The currencies that each language names for itself, with their small change.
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
_NEXT_WORD = regex.compile(r" ([\p{L}\p{M}]+)")
_COUNTED_NEXT = rf"[ ]?(?:«units»|days?|months?|years?|दिन|महीन\w*|साल|तारीख){WORD_END}"


@rule(rf"(?:{WORD_START}|(?=\p{{Sc}}))(?P<sign>«currencies»)[ ]?(?P<minus>[-−])?(?=\.?\d)")
def sign_then_amount(found: Match, wording: Wording) -> Reading | None:
    amount = quantity_at(found.string, found.end(), wording, _SCALE_LETTERS)
    if amount is None:
        return None
    phrase = _say(_with_upper(amount, found.string, wording), found["sign"], found.string, wording)
    minus = f"{wording.patterns.minus} " if found["minus"] else ""
    return replace(phrase, words=minus + phrase.words)


@rule(r"(?=\.?\d)")
def amount_then_sign(found: Match, wording: Wording) -> Reading | None:
    amount = quantity_at(found.string, found.start(), wording, "kKL")
    sign = amount and wording.pattern(_SIGN_AFTER).match(found.string, amount.end)
    if not amount or not sign:
        return None
    return _say(replace(amount, end=sign.end()), sign["sign"] or "₹", found.string, wording)


def _with_upper(low: Quantity, text: str, wording: Wording) -> Quantity:
    """A range ascends, and "₹19 - 28 days" is a price and then a period."""
    dash = wording.pattern(_UPPER_AMOUNT).match(text, low.end)
    high = dash and quantity_at(text, dash.end(), wording, _SCALE_LETTERS)
    if not dash or not high or high.value <= low.value:
        return low
    if not dash["sign"] and wording.pattern(_COUNTED_NEXT).match(text, high.end):
        return low
    words = f"{wording.range_start(low.words)} {high.words}"
    return replace(high, written="", words=words)


def _say(amount: Quantity, sign: str, text: str, wording: Wording) -> Reading:
    currency = wording.currencies[sign]
    name = currency_name(sign, wording)
    exactly = _EXACTLY.match(text, amount.end)
    end = exactly.end() if exactly else amount.end
    whole, _, decimals = amount.written.partition(".")
    has_change = currency in _OWN_NAMES and len(decimals) in (1, 2) and not amount.power
    repeated = _NEXT_WORD.match(text, end)
    if repeated and _names_it(repeated[1], name, currency, wording):
        if not has_change:  # The writer's own word has the right ending already.
            return Reading(wording.before_noun(amount.words), end)
        end = repeated.end()
    if has_change:
        words = _with_change(whole, decimals, currency, wording)
    else:
        words = wording.counted(amount.words, name, amount.is_one)
    if entry := entry_after(amount, text, wording):
        pattern = wording.patterns.credit if entry["side"] in "cC" else wording.patterns.debit
        is_said_next = text.startswith(pattern.format(""), entry.end())
        return Reading(words if is_said_next else pattern.format(words), entry.end())
    words, end = with_rate(wording.attach(words, amount.ending), text, end, wording)
    return Reading(words, end, currency, amount.value)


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
    return word.lower().startswith((*stems, "रुपए", "रूपय", "rupa", "rupy"))


def _with_change(whole: str, decimals: str, currency: str, wording: Wording) -> str:
    whole, change = whole.lstrip("0"), decimals.ljust(2, "0").lstrip("0")
    large, small = _OWN_NAMES[currency]
    parts = [(whole or "0", large)] if whole or not change else []
    if change:
        parts.append((change, small))
    names = wording.language.money
    return " ".join(wording.counted(wording.number(n), names[name], n == "1") for n, name in parts)
