"""How one language says the parts that every rule is made of."""

from __future__ import annotations

import calendar
import unicodedata
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial
from itertools import takewhile

import regex

from vaak.text.abbreviations import as_typed
from vaak.text.languages import languages
from vaak.text.reading import cldr, numerals
from vaak.text.reading.cues import CueWords
from vaak.text.reading.joining import attach, with_end_changed

WORD_START = r"(?<![\p{L}\p{M}])"
# A word in Latin letters also ends where an Indian ending begins.
WORD_END = r"(?:(?![\p{L}\p{M}])|(?<=[A-Za-z])(?![\p{Latin}\p{Inherited}]))"
_VIRAMAS = "\u0bcd\u0c4d\u0ccd\u0d4d"
_JOIN = regex.compile(r"(\S+)\+(\S+)")
# A listed ending may stand apart. Letters that touch a number are judged by the language's rule.
_ENDING = rf"""(?:'?[ ]?-?[ ]?(?P<ending>«endings»)(?!\.\p{{L}}{{1,2}}\p{{M}}?\.)
  | -?[\u200c\u200d]?(?P<ending>(?:\p{{M}}|«long_endings»)[\p{{L}}\p{{M}}\u200c\u200d]*+)
  | (?<=[\d.])-?[\u200c\u200d]?(?!«letters»(?:«endings»)?{WORD_END})
    (?P<ending>(?P<unlisted>«attaches»))
){WORD_END}"""
_NOUNS = ("counted", "period", "month", "unit", "currency", "rupees", "percent", "scale")
_CLOCK_UNITS = ("duration-hour", "duration-minute", "duration-second")
_PAIRED = regex.compile(r"(?!200)[1-9]\d\d?\d(?<!00)")
_RUN = regex.compile(r"\d+|[A-Za-z]+|[^\W\d_A-Za-z][\p{L}\p{M}]*")


def any_of(words: Iterable[str]) -> str:
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    return "(?:" + ("|".join(map(regex.escape, longest_first)) or "(?!)") + ")"


class Wording:
    def __init__(self, code: str) -> None:
        self.language = language = languages()[code]
        self.english = english = languages()["en"]
        self.is_english = code == "en"
        self.patterns = language.patterns
        self.units = {**cldr.symbols("units"), **as_typed(language.units)}
        rupee_marks = dict.fromkeys([*english.rupee_marks, *language.rupee_marks], "INR")
        self.currencies = {**cldr.symbols("currencies"), **rupee_marks}
        self.scale_stems = {self.stem(word): word for word in language.scales}
        self.dotted_marks = tuple(mark for mark in rupee_marks if mark.endswith("."))
        # A chillu becomes a full letter before an ending.
        chillus = [word for word in language.scales if "CHILLU" in unicodedata.name(word[-1])]
        self.scale_stems |= {with_end_changed(w, language.joining.oblique)[:-1]: w for w in chillus}
        self._number = lru_cache(1024)(partial(numerals.number, language=language))
        self._compiled: dict[str, regex.Pattern[str]] = {}

    def pattern(self, template: str) -> regex.Pattern[str]:
        """Compiled once, with this language's words in the place of each «list»."""
        if template not in self._compiled:
            filled = template.replace("«attaches»", f"(?:{self.language.joining.attaches})")
            filled = regex.sub(r"«(\w+)»", lambda name: any_of(self._list(name[1])), filled)
            self._compiled[template] = regex.compile(filled, regex.VERBOSE)
        return self._compiled[template]

    def _list(self, name: str) -> Iterable[str]:
        return self._lists[name] if name in self._lists else self.english.cues[name]

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        """What a pattern may name, beside the words of an English cue."""
        language, english, ordinals = self.language, self.english, self.language.ordinals
        irregular = [key.lstrip("0123456789") for key in ordinals.irregular]
        own_suffixes = [*ordinals.suffixes, *ordinals.marks, *irregular]
        hour_words = [*language.hour_words, *language.spoken_hour_words, *english.hour_words]
        typed = [word for word in language.spoken_hour_words if word.isascii()]
        return {
            "units": [*self.units],
            "clock_units": [s for s, u in self.units.items() if u in _CLOCK_UNITS and s.islower()],
            "rates": [*english.rates],
            "yearly": [rate for rate in english.rates if rate.isupper()],
            "periods": [*english.periods],
            "currencies": [*self.currencies],
            "rupee_marks": [mark for mark, code in self.currencies.items() if code == "INR"],
            "scales": [*language.scales, *english.scales],
            "scale_stems": [*self.scale_stems] if language.joining.endings else [],
            "endings": language.joining.endings,
            "long_endings": [each for each in language.joining.endings if len(each) > 1],
            "letters": [name for name in language.letters if len(name) > 1],
            "not_nouns": language.joining.not_nouns,
            "fraction_marks": [*language.fraction_marks],
            "hour_words": hour_words,
            "typed_hour_words": typed + [word for word in hour_words if word.endswith(".")],
            "ordinal_suffixes": [] if self.is_english else own_suffixes,
            "english_ordinals": english.ordinals.marks,
            "number_words": [f for w in english.number_words for f in (w, w.title(), w.upper())],
            "doubtful_forms": [*english.doubtful_forms],
            "teams": [form for code in english.teams for form in (code, code.title())],
            "streets": [form for short in english.streets for form in (short, short.upper())],
        }

    @cached_property
    def cues(self) -> CueWords:
        """English ones turn up in any text."""
        language, english = self.language, self.english
        known = {
            "scale": [*language.scales, *english.scales],
            "unit": [*self.units],
            "currency": [mark.rstrip(".") for mark in self.currencies],
            "month": [
                *calendar.month_name[1:],
                *(() if self.is_english else cldr.months(language.code)),
            ],
            "percent": [language.unit_names["concentr-percent"].strip("{} ")],
        }
        plural = "|".join(filter(None, (english.plural, language.plural)))
        return CueWords([english.cues, language.cues, known], plural)

    @property
    def in_english(self) -> Wording:
        return wording("en")

    def ending_at(self, text: str, position: int) -> regex.Match[str] | None:
        """The case ending of the number that ends here, in a language that joins them on."""
        if not self.language.joining.endings:
            return None
        found = self.pattern(_ENDING).match(text, position)
        if found and found["unlisted"] and not self.cues.of(found["ending"]).isdisjoint(_NOUNS):
            return None
        return found

    def stem(self, word: str) -> str:
        """What all of a word's inflected forms begin with."""
        oblique = with_end_changed(word, self.language.joining.oblique)
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(word, oblique, strict=False))
        return "".join(letter for letter, _ in shared).rstrip(_VIRAMAS)

    def number(self, written: str | int) -> str:
        return self._number(str(written))

    def model_number(self, written: str) -> str:
        """English says the 350 of a name as "three fifty"."""
        is_paired = self.is_english and _PAIRED.fullmatch(written)
        if not is_paired:
            return self.number(written)
        return numerals.in_hundreds(int(written), self.language)

    def ordinal(self, value: int, suffix: str = "") -> str:
        return numerals.ordinal(value, suffix, self.language)

    def year(self, value: int) -> str:
        return numerals.year(value, self.language)

    def decade(self, value: int) -> str:
        return with_end_changed(self.year(value), self.language.decades)

    def compass(self, point: str) -> str:
        return self.language.compass.get(point) or self.english.compass[point]

    def number_word(self, short: str) -> str:
        return self.english.number_words[short.lower()] if self.is_english else self.symbol("№")

    def month(self, number: int) -> str:
        return cldr.months(self.language.code)[number - 1]

    def symbol(self, written: str) -> str:
        words = self.language.symbols.get(written) or self.english.symbols.get(written)
        if words is None:
            raise LookupError(f"assets/languages/en.toml has no {written!r} among its symbols.")
        return words

    def letters(self, written: str) -> str:
        return " ".join(self.language.letters[ord(each) - ord("A")] for each in written.upper())

    def digits(self, written: str) -> str:
        """One by one. Commas make short pauses, between groups that a listener can write down."""
        return ", ".join(
            numerals.digit_by_digit(group, self.language) for group in _groups(written)
        )

    def spell(self, written: str) -> str:
        """Every letter and digit, with a pause wherever the writer left a gap."""
        return ", ".join(map(self._spell_run, _RUN.findall(written)))

    def _spell_run(self, run: str) -> str:
        if run.isdigit():
            return self.digits(run)
        return self.letters(run) if run.isascii() else " ".join(regex.findall(r"\X", run))

    def fill(self, pattern: str, *parts: str, **named: str) -> str:
        """In a pattern, + attaches an ending to the word before it."""
        filled = pattern.format(*parts, **named)
        return _JOIN.sub(lambda found: self.attach(found[1], found[2]), filled)

    def attach(self, words: str, ending: str) -> str:
        return attach(words, ending, self.language.joining)

    def range_start(self, low: str) -> str:
        """With the word for "to", which in some languages is an ending."""
        word = self.patterns.range
        return self.attach(low, word[1:]) if word.startswith("+") else f"{low} {word}"

    def before_noun(self, number: str) -> str:
        head, space, last = number.rpartition(" ")
        if f" {self.patterns.point} " in number and last not in self.language.scales:
            return number  # A decimal's digits keep their own names.
        return head + space + self.language.joining.before_noun.get(last, last)

    def counted(self, number: str, name: str, is_one: bool) -> str:
        """`name` is "one|many", either of which may have {} where the number goes."""
        one, _, many = name.partition("|")
        form = one if is_one or not many else many
        if form.endswith("{}"):
            return form.format(number)
        return (form if "{}" in form else "{} " + form).format(self.before_noun(number))

    def measured(self, number: str, unit: str, is_one: bool) -> str:
        unit, _, divisor = unit.partition("/")
        words = self.counted(number, cldr.unit_name(unit, self.language.code), is_one)
        return self.fill(self.patterns.per, words, self.unit_alone(divisor)) if divisor else words

    def unit_alone(self, unit: str) -> str:
        return self.measured("", unit, is_one=True).strip()


def _groups(digits: str) -> list[str]:
    if len(digits) <= 5:
        return [digits]
    if len(digits) >= 10 and digits.startswith(("1800", "1860")):  # A toll-free number.
        return [digits[:4], *_groups(digits[4:])]
    if len(digits) == 10:
        return [digits[:5], digits[5:]]
    # Fours, after as many threes as make the length come out even.
    in_threes = 3 * (-len(digits) % 4)
    threes = [digits[start : start + 3] for start in range(0, in_threes, 3)]
    return threes + [digits[start : start + 4] for start in range(in_threes, len(digits), 4)]


@cache
def wording(code: str) -> Wording:
    return Wording(code)
