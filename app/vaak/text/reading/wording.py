"""How one language says the parts that every rule is made of."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import takewhile

import regex

from vaak.text.abbreviations import as_typed
from vaak.text.languages import Cue, languages
from vaak.text.reading import cldr, numerals
from vaak.text.reading.joining import attach, with_end_changed

WORD_START, WORD_END = r"(?<![\p{L}\p{M}])", r"(?![\p{L}\p{M}])"
_VIRAMAS = "\u0bcd\u0c4d\u0ccd\u0d4d"
_JOIN = regex.compile(r"(\S+)\+(\S+)")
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
        # A chillu becomes a full letter before an ending.
        chillus = [word for word in language.scales if word[-1] in "ൺൻർൽൾ"]
        self.scale_stems |= {with_end_changed(w, language.joining.oblique)[:-1]: w for w in chillus}
        self._compiled: dict[object, regex.Pattern[str]] = {}

    def pattern(self, template: str) -> regex.Pattern[str]:
        """Compiled once, with this language's words in the place of each «list»."""
        if template not in self._compiled:
            filled = regex.sub(r"«(\w+)»", lambda name: any_of(self._list(name[1])), template)
            self._compiled[template] = regex.compile(filled, regex.VERBOSE)
        return self._compiled[template]

    def _list(self, name: str) -> Iterable[str]:
        language, ordinals = self.language, self.language.ordinals
        irregular = (key.lstrip("0123456789") for key in ordinals.irregular)
        lists: dict[str, Iterable[str]] = {
            "units": self.units,
            "currencies": self.currencies,
            "scales": [*language.scales, *self.english.scales],
            "scale_stems": self.scale_stems if language.joining.endings else (),
            "endings": language.joining.endings,
            "long_endings": [each for each in language.joining.endings if len(each) > 1],
            "not_nouns": language.joining.not_nouns,
            "hour_words": [
                *language.hour_words,
                *language.spoken_hour_words,
                *self.english.hour_words,
            ],
            "ordinal_suffixes": [*ordinals.suffixes, *ordinals.marks, *irregular],
        }
        return lists[name]

    def cue(self, *kinds: Cue) -> regex.Pattern[str]:
        """Finds such a word. English ones turn up in any text, and Indian ones take endings."""
        if kinds not in self._compiled:
            tables = (self.english.cues, self.language.cues)
            words = [word for table in tables for kind in kinds for word in table.get(kind, ())]
            stems = [word for word in words if not word.isascii() and len(word) > 2]
            either = rf"(?:{any_of(stems)}[\p{{L}}\p{{M}}]*|(?i:{any_of(words)}){WORD_END})"
            self._compiled[kinds] = regex.compile(WORD_START + either)
        return self._compiled[kinds]

    def stem(self, word: str) -> str:
        """What all of a word's inflected forms begin with."""
        oblique = with_end_changed(word, self.language.joining.oblique)
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(word, oblique, strict=False))
        return "".join(letter for letter, _ in shared).rstrip(_VIRAMAS)

    def number(self, written: str | int) -> str:
        return numerals.number(str(written), self.language)

    def ordinal(self, value: int, suffix: str = "") -> str:
        return numerals.ordinal(value, suffix, self.language)

    def year(self, value: int) -> str:
        return numerals.year(value, self.language)

    def month(self, number: int) -> str:
        return cldr.months(self.language.code)[number - 1]

    def symbol(self, written: str) -> str:
        return self.language.symbols.get(written) or self.english.symbols[written]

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
    if len(digits) == 10:
        return [digits[:5], digits[5:]]
    # Fours, after as many threes as make the length come out even.
    in_threes = 3 * (-len(digits) % 4)
    threes = [digits[start : start + 3] for start in range(0, in_threes, 3)]
    return threes + [digits[start : start + 4] for start in range(in_threes, len(digits), 4)]


@cache
def wording(code: str) -> Wording:
    return Wording(code)
