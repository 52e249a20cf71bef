"""Reads a sentence once, from left to right. At each place, the first rule that accepts it wins."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from vaak.text.languages import sentence_marks
from vaak.text.mapped import MappedText
from vaak.text.reading import (
    addresses,
    codes,
    dates,
    letters,
    measures,
    money,
    numbers,
    symbols,
    times,
)
from vaak.text.reading.rule import Reading, Rule
from vaak.text.reading.wording import WORD_END, WORD_START, Wording

# Each list has the most particular rule first.
_AT_A_DIGIT = (
    addresses.email_or_upi_id,
    addresses.host,
    addresses.file_name,
    dates.own_calendar,
    dates.numeric_date,
    codes.dose,
    addresses.ip_address,
    money.amount_then_sign,
    codes.telephone,
    codes.masked,
    codes.vehicle,
    times.time_of_day,
    times.ratio,
    dates.named_date,
    dates.month_and_year,
    dates.day_and_month,
    dates.decade,
    numbers.scientific,
    numbers.version,
    numbers.ordinal,
    measures.angle,
    measures.feet_and_inches,
    measures.duration,
    measures.dimension,
    measures.network,
    measures.coordinate,
    measures.shorthand,
    measures.measure,
    measures.scaled,
    codes.letters_and_digits,
    numbers.slashed,
    codes.identifier,
    dates.year,
    numbers.padded_count,
    numbers.number,
)
_AT_A_LETTER = (
    addresses.email_or_upi_id,
    addresses.host,
    addresses.file_name,
    money.sign_then_amount,
    dates.named_date,
    dates.range_of_names,
    dates.month_before_year,
    symbols.number_sign,
    codes.masked,
    codes.vehicle,
    codes.prefixed_code,
    codes.letters_and_digits,
    letters.roman_heading,
    letters.roman_numeral,
    letters.dotted_acronym,
    letters.acronym,
    addresses.street_or_saint,
    symbols.greek_letter,
)
_AT_A_SIGN = (
    money.sign_then_amount,
    codes.telephone,
    codes.dial_code,
    symbols.minus,
    symbols.comparison,
    symbols.number_sign,
    symbols.superscript,
    symbols.separator,
    symbols.sign,
)
# Plain words, which are nearly all of any text, are passed over without trying a rule.
_WORTH_TRYING = rf"""(?P<digit>\d|(?<![\w.])\.\d)
  | (?P<letter>{WORD_START}(?:[A-Z]|[a-z][A-Za-z_+-]{{0,63}}+(?:[\d@]|\.[ ]?\w)
      | (?=\p{{L}})«currencies») | \p{{Greek}})
  | (?P<sign>[^\p{{L}}\p{{M}} ,.!?{sentence_marks()}'"])"""
_RULES = {"digit": _AT_A_DIGIT, "letter": _AT_A_LETTER, "sign": _AT_A_SIGN}
# A listed ending may stand apart. One that touches its number need only begin as an ending does.
_ENDING = rf"""(?:[ ]?-?[ ]?(?P<ending>«endings»)(?!\.\p{{L}}{{1,2}}\p{{M}}?\.)
  | -?[\u200c\u200d]?(?P<ending>(?:\p{{M}}|«long_endings»)[\p{{L}}\p{{M}}\u200c\u200d]*+)
){WORD_END}"""
_DASH = regex.compile(r" ?[-–—] ?")
_OPERAND = regex.compile(r"[\p{L}\p{M}]*")
_TYPED_FOR = {"º": "°", "˚": "°", "ः": ":", "\u0983": ":"}
_REST_OF_A_SUM = regex.compile(r"[\d.,+×*/÷ -]{1,60}=")
_OTHER_FORMS = regex.compile(
    r"(?![0-9])\d|[¼-¾⅐-⅞\u3380-\u33df]|(?<=\d ?)[º˚]|(?<=\d)[ः\u0983](?=\d)"
)


def read(sentence: MappedText, wording: Wording) -> MappedText:
    """The sentence without digits or signs."""
    sentence = plain_forms(sentence)
    return sentence.replace(_edits(sentence.text, wording))


def plain_forms(text: MappedText) -> MappedText:
    """With ASCII digits, and with ½ and ㎡ written out as the rules expect them."""

    def plain(found: regex.Match[str]) -> str:
        if found[0].isdecimal():
            return str(unicodedata.decimal(found[0], 0))
        if found[0] in _TYPED_FOR:
            return _TYPED_FOR[found[0]]
        parts = unicodedata.normalize("NFKC", found[0]).replace("∕", "/")
        return (
            f" {parts}" if found.string[: found.start()][-1:].isdigit() and "⁄" in parts else parts
        )

    return text.sub(_OTHER_FORMS, plain)


def first_reading(
    rules: Sequence[Rule], text: str, position: int, wording: Wording
) -> Reading | None:
    return next(filter(None, (rule.read(text, position, wording) for rule in rules)), None)


def _edits(text: str, wording: Wording) -> Iterator[tuple[int, int, str]]:
    phrases = list(_phrases(text, wording))
    for (start, phrase), (next_start, following) in pairwise([*phrases, (len(text), None)]):
        assert phrase
        words, gap = phrase.words.strip(), text[phrase.end : next_start]
        if following and _DASH.fullmatch(gap):
            gap = ", " if " " in gap else " "
            if _REST_OF_A_SUM.match(text, next_start):
                gap = f" {wording.patterns.minus} "
            elif _is_range(phrase, following):
                words, gap = wording.range_start(words), " "
        elif (
            following
            and gap == " "
            and text[phrase.end - 1].isdigit()
            and text[next_start].isdigit()
        ):
            gap = ", "  # Or "2000 8" would be heard as one number.
        yield start, phrase.end, _spaced(words, text, start, phrase.end)
        if following:
            yield phrase.end, next_start, gap


def _phrases(text: str, wording: Wording) -> Iterator[tuple[int, Reading]]:
    position = 0
    while place := wording.pattern(_WORTH_TRYING).search(text, position):
        phrase = _phrase_at(place, wording)
        if phrase:
            yield place.start(), phrase
        position = phrase.end if phrase else place.start() + 1


def _phrase_at(place: regex.Match[str], wording: Wording) -> Reading | None:
    text = place.string
    phrase = first_reading(_RULES[str(place.lastgroup)], text, place.start(), wording)
    if phrase is None:
        return None
    if phrase.kind == symbols.COMPARISON:
        return _with_operand(phrase, text, wording)
    if phrase.words.strip() and (found := wording.pattern(_ENDING).match(text, phrase.end)):
        words = wording.attach(phrase.words, found["ending"])
        return Reading(words, found.end(), phrase.kind, phrase.value)
    return phrase


def _with_operand(comparison: Reading, text: str, wording: Wording) -> Reading:
    operand = None
    if not comparison.words.endswith("{}"):
        rules = (money.sign_then_amount, *_AT_A_DIGIT)
        word = _OPERAND.match(text, comparison.end)
        assert word
        operand = first_reading(rules, text, comparison.end, wording) or Reading(
            word[0], word.end()
        )
    if operand is None or not operand.words:
        return Reading(regex.sub(r"\{\}\S*", "", comparison.words), comparison.end)
    return replace(operand, words=wording.fill(comparison.words, operand.words), kind=None)


def _is_range(low: Reading, high: Reading) -> bool:
    if high.kind is None or low.kind not in ("number", high.kind):
        return False
    return low.value is None or high.value is None or low.value < high.value


def _spaced(words: str, text: str, start: int, end: int) -> str:
    """Parts a reading from letters that touched what it stands for."""

    def gap(neighbour: str) -> str:
        return " " if neighbour and unicodedata.category(neighbour)[0] in "LMNS" else ""

    trailing = (
        " " if text[end - 1] == " " or text.startswith("(", end) else gap(text[end : end + 1])
    )
    return gap(text[max(0, start - 1) : start]) + words + trailing if words else trailing
