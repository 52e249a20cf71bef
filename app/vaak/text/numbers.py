"""Reads out whatever is written with digits: dates, times, money, codes, measures, numbers.

The rules run in order, most particular first. Each leaves words, so no later rule sees its digits.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

import regex

from vaak.text import numerals
from vaak.text.languages import Language, languages
from vaak.text.mapped import MappedText

Match = regex.Match[str]

_DIGIT = regex.compile(r"\d")
_START = r"(?<!\d|\d[.,](?=\d{3}(?!\d)))"
_AMOUNT = r"(?:(?:[1-9]\d{0,2}(?:,\d{2,3}){0,6},\d{3}(?!\d)|\d++)(?:\.\d++)?|(?<![\w.])\.\d++)"
_WORD_START, _WORD_END = r"(?<![\p{L}\p{M}])", r"(?![\p{L}\p{M}])"
_MERIDIEM = rf"(?P<half>[AaPp])(?:\. ?[Mm](?:\.(?!$))?|[Mm]){_WORD_END}"
_CURRENCIES = {"$": "dollar", "US$": "dollar", "USD": "dollar", "€": "euro", "£": "pound"}
_CHANGE = {"rupee": "paisa", "dollar": "cent", "euro": "cent"}
_SHORT_SCALES = {"k": 0, "K": 0, "L": 1, "cr": 2, "Cr": 2}
_FRACTIONS = {"½": "1/2", "¼": "1/4", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
_NUMERAL_FORMS = regex.compile(r"(?![0-9])\d|[½¼¾⅓⅔]")


def _any_of(words: Iterable[str]) -> str:
    return "(?:" + ("|".join(map(regex.escape, sorted(words, key=len)[::-1])) or "(?!)") + ")"


def _inflect(forms: str, amount: str) -> str:
    """`amount` is as written; the result has `{}` where its words go."""
    one, _, many = forms.partition("|")
    form = one if amount == "1" or not many else many
    return form if "{}" in form else "{} " + form


class NumberReader:
    def __init__(self, language: Language) -> None:
        self._language, self._patterns = language, language.patterns
        english = languages()["en"]
        self._months = {
            form: index
            for index, name in enumerate(english.months)
            for form in (name, name[:3], name.upper(), name[:3].upper())
        } | {"Sept": 8}
        self._units = {**english.units, **language.units}
        month = rf"{_WORD_START}(?P<name>{_any_of(self._months)}){_WORD_END}(?:\.(?!$))?"
        day = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
        rupee_marks = _any_of({*english.rupee_marks, *language.rupee_marks})
        sign = rf"(?P<sign>₹|₨|{_any_of(_CURRENCIES)}|{_WORD_START}{rupee_marks}{_WORD_END})"
        scales = _any_of({*english.scales, *language.scales})
        amount = (
            rf"(?P<amount>{_AMOUNT})(?: ?[-–] ?(?:{sign} ?)?(?P<upper>{_AMOUNT}))?"
            rf"(?:(?: ?(?P<scale>(?i:{scales}))| ?(?P<short>{_any_of(_SHORT_SCALES)})){_WORD_END})?"
        )
        rupee_words = _any_of({*language.money["rupee"].split("|"), "rupees"})
        cue = rf"{_WORD_START}(?i:{_any_of({*english.code_cues, *language.code_cues})}){_WORD_END}"
        hour_word = rf"(?: {_any_of(language.hour_words)}{_WORD_END})?"
        hour = r"(?<![\d:.])(?P<hour>2[0-4]|[01]?\d)"
        clock = rf"\d{{1,2}}(?::\d\d)?(?: ?{_MERIDIEM})?"
        suffixes = _any_of({*language.ordinals.suffixes, *language.ordinals.marks})
        irregular = _any_of({key.lstrip("0123456789") for key in language.ordinals.irregular})
        rules: list[tuple[str, Callable[[Match], str]]] = [
            (r"(?<![\w)%/.-]|\d )[-−–](?=[₹$]?\.?\d)", lambda _: self._patterns.minus),
            (rf"{sign} ?{amount}(?: ?/[-=])?(?: {rupee_words}{_WORD_END})?", self._money),
            (rf"{_START}{amount} ?(?:/-|{sign}(?<!\.$))", self._money),
            (
                r"(?<![\d/.-])(?P<year>\d{4})([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)",
                self._date,
            ),
            (
                r"(?<![\d/.])(?P<day>\d\d?)(?:([-/.])(?P<month>\d\d?)\2(?P<year>\d{4})"
                r"|([-/])(?P<month>\d\d?)\5(?P<year>\d\d))(?![-/.]?\d)",
                self._date,
            ),
            (
                r"(?<![\w+])(?:\+\d(?:[ ()-]{0,2}\d){7,12}|\(?0\d{2,4}\)?[ -]?\d{3,4}[ -]?\d{3,4}"
                r"|(?!\d0000[ -]\d\d000)[6-9]\d{4}[ -]\d{5}"
                r"|\(?\d{3}\)?[ -]\d{3}-\d{4}|[6-9]\d\d \d{3} \d{4}"
                r"|18[06]0[ -]\d{2,4}[ -]\d{3,4}|\d{4}(?:[ -]\d{4}){2,3}|\d{10,}+)(?!\d|\.\d)",
                self._digits,
            ),
            (
                rf"(?<={cue}[^\d.,]{{0,25}})(?:\d{{3}}[ -]\d{{3}}|\d{{3,9}})(?![.,]?\d)"
                rf"(?:(?! \p{{Ll}})|(?<=(?:{cue}|is|:) [\d -]+))",  # But "code to get 500 points".
                self._digits,
            ),
            (
                rf"(?<![\d.,])\d{{4,8}}(?= [^\d.,]{{0,25}}{cue}(?![^\d.,]{{0,25}}\d{{3}}))",
                self._digits,
            ),
            (
                rf"(?<![\d.,:/-])(?P<low>{_AMOUNT}%?|{clock}) ?[-–] ?(?=(?:{_AMOUNT})(?![-/]?\d))",
                self._range,
            ),
            (rf"(?<![\d:.]){day}(?: of)?[ -]{month}(?:,?[ -](?P<year>\d{{4}})(?!\d))?", self._date),
            (rf"{month} {day}(?![\w:]|[.,]\d)(?:,? (?P<year>\d{{4}})(?!\d))?", self._date),
            (
                rf"{hour}(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?!\d)(?: ?{_MERIDIEM})?"
                rf"|(?:\.(?P<minute>[0-5]\d))? ?{_MERIDIEM}){hour_word}",
                self._time,
            ),
            (
                rf"{_START}(?P<amount>{_AMOUNT}) ?(?P<unit>{_any_of(self._units)})"
                rf"(?:(?<=%)|{_WORD_END})",
                self._measure,
            ),
            (
                rf"(?<![\d.,])(?P<value>\d{{1,9}})-?"
                rf"(?P<suffix>(?i:st|nd|rd|th)|{suffixes}|{irregular}){_WORD_END}",
                self._ordinal,
            ),
            (r"(?<![\d.])\d++(?:\.\d++){2,}+", self._version),
            (r"(?<![\d/.])(\d{1,3}) ?/ ?(\d{1,3})(?![\d/])", self._fraction),
            (
                r"(?<![\w.,])(?:1[89]\d\d|20\d\d|(?<=(?i:in|since|year|of|सन्?|वर्ष|साल) )1[1-7]\d\d)"
                r"(?![.,]?\d)(?P<decade>'?s\b)?",
                self._year,
            ),
            (_AMOUNT, lambda found: self._number(found[0])),
        ]
        self._rules = [(regex.compile(pattern), _spaced(read)) for pattern, read in rules]

    def read(self, text: MappedText) -> MappedText:
        """`text` without digits."""
        text = text.sub(_NUMERAL_FORMS, _plain_numeral)
        for pattern, read in self._rules:
            if not _DIGIT.search(text.text):
                break
            text = text.sub(pattern, read)
        return text

    def _number(self, written: str) -> str:
        return numerals.number(written, self._language)

    def _cardinal(self, digits: str) -> str:
        return numerals.cardinal(int(digits), self._language)

    def _digits(self, found: Match) -> str:
        plus = f"{self._patterns.plus} " if found[0].startswith("+") else ""
        return plus + numerals.digit_by_digit(found[0], self._language)

    def _range(self, found: Match) -> str:
        return f"{found['low']} {self._patterns.range}"

    def _money(self, found: Match) -> str:
        currency = _CURRENCIES.get(found["sign"], "rupee")
        names = {**languages()["en"].money, **self._language.money}
        amount, scale = found["amount"], found["scale"]
        if found["short"]:
            scale = self._language.scales[_SHORT_SCALES[found["short"]]]
        whole, _, fraction = amount.partition(".")
        if scale or found["upper"] or len(fraction) > 2 or (fraction and currency not in _CHANGE):
            upper = found["upper"] and f"{self._patterns.range} {self._number(found['upper'])}"
            words = " ".join(filter(None, [self._number(amount), upper, scale]))
            return _inflect(names[currency], "").format(words)
        whole, change = whole.lstrip("0"), fraction.ljust(2, "0").lstrip("0")
        parts = [(currency, whole or "0")] * bool(whole or not change)
        parts += [(_CHANGE[currency], change)] if change else []
        return " ".join(_inflect(names[name], n).format(self._number(n)) for name, n in parts)

    def _date(self, found: Match) -> str:
        parts = found.groupdict()
        day = int(parts["day"])
        month = self._months[parts["name"]] + 1 if "name" in parts else int(parts["month"])
        if month > 12 >= day:  # Only month first makes sense of it.
            day, month = month, day
        if not (1 <= day <= 31 and 1 <= month <= 12):
            return found[0]
        language = self._language
        return self._patterns.date.format(
            day=numerals.cardinal(day, language),
            nth=numerals.ordinal(day, "", language),
            month=language.months[month - 1],
            year=numerals.year(int(parts["year"]), language) if parts["year"] else "",
        )

    def _time(self, found: Match) -> str:
        patterns, minute = self._patterns, int(found["minute"] or 0)
        pattern = patterns.hour_minute if minute else patterns.hour
        if 0 < minute < 10:
            pattern = patterns.hour_small_minute or pattern
        if not minute and found["half"] and self._language.code == "en":
            pattern = "{}"  # Nobody says "five o'clock PM".
        words = pattern.format(self._cardinal(found["hour"]), self._cardinal(str(minute)))
        if int(found["second"] or 0):
            words = patterns.seconds.format(words, self._cardinal(found["second"]))
        if not found["half"]:
            return words
        return (patterns.am if found["half"] in "Aa" else patterns.pm).format(words)

    def _measure(self, found: Match) -> str:
        amount = found["amount"]
        return _inflect(self._units[found["unit"]], amount).format(self._number(amount))

    def _ordinal(self, found: Match) -> str:
        return numerals.ordinal(int(found["value"]), found["suffix"], self._language)

    def _version(self, found: Match) -> str:
        return f" {self._patterns.point} ".join(map(self._number, found[0].split(".")))

    def _fraction(self, found: Match) -> str:
        return self._patterns.fraction.format(self._number(found[1]), self._number(found[2]))

    def _year(self, found: Match) -> str:
        words = numerals.year(int(found[0][:4]), self._language)
        if found["decade"] and self._language.code == "en":
            return words[:-1] + "ies" if words.endswith("y") else words + "s"
        return words


def _plain_numeral(found: Match) -> str:
    fraction = _FRACTIONS.get(found[0])
    return f" {fraction}" if fraction else str(unicodedata.digit(found[0], 0))


def _spaced(read: Callable[[Match], str]) -> Callable[[Match], str]:
    """Parts a reading from letters that touched its digits."""

    def replace(found: Match) -> str:
        words = read(found).strip(" ")
        text, start, end = found.string, found.start(), found.end()
        before = " " * _wordlike(text[max(0, start - 1) : start])
        return before + words + " " * _wordlike(text[end : end + 1])

    return replace


def _wordlike(character: str) -> bool:
    return bool(character) and unicodedata.category(character)[:1] in "LMNS"


@cache
def number_reader(code: str) -> NumberReader:
    return NumberReader(languages()[code])
