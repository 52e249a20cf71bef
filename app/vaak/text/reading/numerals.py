"""Integers in words, over two libraries and around their faults."""

from __future__ import annotations

from functools import lru_cache

from vaak.text.languages import Language, languages
from vaak.text.reading.joining import attach, with_end_changed
from vaak.text.spelling import canonical

CRORE = 10**7
MOST_DIGITS = 14


def cardinal(number: int, language: Language) -> str:
    return _cardinal(number, language.code)


@lru_cache(maxsize=4096)
def _cardinal(number: int, code: str) -> str:
    language = languages()[code]
    if number >= 100 * CRORE:  # The libraries stop at 99 crore.
        crores, rest = divmod(number, CRORE)
        words = f"{cardinal(crores, language)} {scale_word(7, language)}"
        return f"{words} {cardinal(rest, language)}" if rest else words
    words = f" {' '.join(_library_words(number, language.numbers))} "
    for wrong, right in language.respell.items():
        words = words.replace(f" {wrong} ", f" {right} ")
    *leading, last = words.split()
    return " ".join([*(with_end_changed(w, language.joining.within_number) for w in leading), last])


def scale_word(power: int, language: Language) -> str:
    return next(word for word, its_power in language.scales.items() if its_power == power)


def _library_words(number: int, code: str) -> tuple[str, ...]:
    import indic_numtowords  # Slow to import, and most sentences have no number.
    import num_to_words

    if code == "kn":  # indic-numtowords reads 83 as 82, and 110 as a fragment.
        words = num_to_words.num_to_word(number, "kn", separator=" ")
    else:
        words = indic_numtowords.num2words(number, lang=code)
    return tuple(canonical(words).replace("\u200c", "").replace("\u200d", "").split())


def digit_by_digit(digits: str, language: Language) -> str:
    words = {digit: cardinal(int(digit), language) for digit in set(digits) if digit.isdigit()}
    return " ".join(words[digit] for digit in digits if digit in words)


def number(written: str, language: Language) -> str:
    """Digits with any grouping commas and decimal point."""
    whole, _, fraction = written.replace(",", "").partition(".")
    if len(whole) > MOST_DIGITS or (whole.startswith("0") and len(whole) > 1):
        words = digit_by_digit(whole, language)
    else:
        words = cardinal(int(whole or 0), language)
    if fraction:
        words += f" {language.patterns.point} {digit_by_digit(fraction, language)}"
    return words


def ordinal(value: int, suffix: str, language: Language) -> str:
    rules = language.ordinals
    spoken_suffix = rules.suffixes.get(suffix, suffix)
    if irregular := rules.irregular.get(f"{value}{spoken_suffix}") or rules.irregular.get(
        f"{value}{suffix}"
    ):
        return irregular
    if suffix not in rules.suffixes and 1 <= value <= len(rules.first):
        return rules.first[value - 1]
    head, space, last = cardinal(value, language).rpartition(" ")
    ending = rules.suffixes.get(suffix) or next(iter(rules.suffixes.values()))
    return (
        head
        + space
        + (rules.last_words.get(last) or attach(last, ending, language.joining, rules.joins))
    )


def year(value: int, language: Language) -> str:
    """In hundreds where the language does so: nineteen forty-seven, उन्नीस सौ सैंतालीस."""
    is_recent = language.code == "en" and 2010 <= value < 2100
    if language.patterns.year and (1100 <= value < 2000 or is_recent):
        return in_hundreds(value, language)
    return cardinal(value, language)


def in_hundreds(value: int, language: Language) -> str:
    patterns, (hundreds, rest) = language.patterns, divmod(value, 100)
    pattern = patterns.year or "{} {}"
    if rest < 10:
        pattern = (patterns.early_year if rest else patterns.round_year) or pattern
    tail = cardinal(rest, language) if rest else ""
    return pattern.format(cardinal(hundreds, language), tail).strip()
