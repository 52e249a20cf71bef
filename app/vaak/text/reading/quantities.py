"""An amount with its scale words, as in "2½" or "3 lakh 40 thousand", and what it is "per"."""

from __future__ import annotations

from dataclasses import dataclass, replace

import regex

from vaak.text.reading import numerals
from vaak.text.reading.cues import LITTLE
from vaak.text.reading.wording import WORD_END, Wording

AMOUNT = r"(?:(?:[1-9]\d{0,2}(?:,\d{2,3}){0,6},\d{3}(?!\d)|\d++)(?:\.\d++)?|(?<![\w.])\.\d++)"
_FRACTION = regex.compile(
    r"(?:(?P<whole>\d{1,4})[ -])?(?P<top>\d\d?)[/⁄](?P<bottom>\d\d?)(?![\d/]|\.\d)"
)
_PLAIN_NUMBER = regex.compile(AMOUNT)
_SCALE = rf"""[ -]?(?:(?P<word>(?i:«scales»)){WORD_END}(?!\.\p{{Lu}}\.)
      (?:(?<=(?<![A-Za-z])[A-Za-z]{{2,3}})\.(?=[ ]\p{{Ll}}))?
    | (?P<stem>«scale_stems»)(?P<ending>[\p{{L}}\p{{M}}]*+))"""
_LETTER_SCALE = regex.compile(rf" ?(?P<letter>[kKLMmBbT]){WORD_END}(?!\d)")
_LETTER_POWERS = {"k": 3, "l": 5, "m": 6, "b": 9, "t": 12}
_PER = rf"""[ ]?/[ ]?(?:(?P<unit>«units»){WORD_END}|(?P<word>[\p{{L}}\p{{M}}]++))
    | [ ]?(?P<rate>«rates»)\b(?:(?<=\..)\.(?!$))?"""
_UNIT = rf"[ ]?(?P<unit>«units»){WORD_END}"
USUAL_DENOMINATORS = (*range(2, 11), 16)


@dataclass(frozen=True)
class Quantity:
    """`power` is its last scale's power of ten, and `ending` a case ending written on that."""

    written: str
    words: str
    value: float
    end: int
    power: int = 0
    ending: str = ""

    @property
    def is_one(self) -> bool:
        is_fraction = self.value < 1 and ("/" in self.written or "⁄" in self.written)
        return not self.power and (self.written == "1" or is_fraction)


def fraction(top: int, bottom: int, wording: Wording) -> str:
    if named := wording.language.fractions.get(f"{top}/{bottom}"):
        return named
    if wording.patterns.parts and 0 < top < bottom and bottom in USUAL_DENOMINATORS:
        part = wording.language.fractions.get(f"/{bottom}") or wording.ordinal(bottom)
        return wording.patterns.parts.split("|")[top > 1].format(wording.number(top), part)
    return wording.patterns.fraction.format(wording.number(top), wording.number(bottom))


def mixed_fraction(whole: int, top: int, bottom: int, wording: Wording) -> str:
    named = wording.language.fractions
    pattern = named.get(f"{whole} {top}/{bottom}") or named.get(f"n {top}/{bottom}")
    if pattern:
        return wording.fill(pattern, wording.number(whole), next=wording.number(whole + 1))
    return wording.fill(
        wording.patterns.mixed, wording.number(whole), fraction(top, bottom, wording)
    )


def number_at(
    text: str, position: int, wording: Wording, fractions: bool = True
) -> Quantity | None:
    found = _FRACTION.match(text, position) if fractions else None
    if found:
        whole, top, bottom = (int(found[part] or 0) for part in ("whole", "top", "bottom"))
        if 0 < top < bottom:
            words = (
                mixed_fraction(whole, top, bottom, wording)
                if whole
                else fraction(top, bottom, wording)
            )
            return Quantity(found[0], words, whole + top / bottom, found.end())
    found = _PLAIN_NUMBER.match(text, position)
    return plain_number_at(found, wording) if found else None


def plain_number_at(found: regex.Match[str], wording: Wording) -> Quantity:
    value = float(found[0].replace(",", ""))
    return Quantity(found[0], wording.number(found[0]), value, found.end())


def quantity_at(
    text: str, position: int, wording: Wording, letters: str = "", fractions: bool = True
) -> Quantity | None:
    """`letters` are those that may stand for a scale here, as K does in 5K."""
    quantity = _scaled(number_at(text, position, wording, fractions), text, wording, letters)
    while (
        quantity and quantity.power and not quantity.ending and text.startswith(" ", quantity.end)
    ):
        rest = _scaled(number_at(text, quantity.end + 1, wording), text, wording, "")
        if rest is None or rest.value >= 10**quantity.power:
            break
        if not rest.power and (quantity.power != 3 or len(rest.written) != 3):
            break  # "₹5 lakh 3 times", but not "2 हज़ार 500".
        words, value = f"{quantity.words} {rest.words}", quantity.value + rest.value
        quantity = replace(rest, words=words, value=value, power=rest.power or 1)
    return quantity


def _scaled(
    quantity: Quantity | None, text: str, wording: Wording, letters: str
) -> Quantity | None:
    if quantity is None:
        return None
    letter = _LETTER_SCALE.match(text, quantity.end)
    if letter and letter["letter"] in letters:
        power = _LETTER_POWERS[letter["letter"].lower()]
        word = numerals.scale_word(power, wording.language)
        return _times(quantity, word, power, letter.end(), wording)
    for _ in range(2):  # As in "lakh crore".
        if quantity.ending or not (scale := wording.pattern(_SCALE).match(text, quantity.end)):
            break
        word = scale["word"] or wording.scale_stems[scale["stem"]]
        power = wording.language.scales.get(word) or wording.english.scales[word.lower()]
        if word.isascii():
            word = numerals.scale_word(power, wording.language)
            quantity = _in_halves(quantity, wording)
        scaled = _times(quantity, word, power, scale.end(), wording)
        quantity = replace(scaled, ending=_without_link(scale["ending"] or "", wording))
    return quantity


def _in_halves(quantity: Quantity, wording: Wording) -> Quantity:
    """Whoever types "1.5 lakh" in Hindi says डेढ़ लाख."""
    whole, _, decimals = quantity.written.partition(".")
    has_words = "1 1/2" in wording.language.fractions and not quantity.power
    if has_words and decimals in ("5", "50") and whole.isdigit() and 0 < int(whole) < 100:
        return replace(quantity, words=mixed_fraction(int(whole), 1, 2, wording))
    return quantity


def _times(quantity: Quantity, word: str, power: int, end: int, wording: Wording) -> Quantity:
    words = f"{wording.before_noun(quantity.words)} {word}"
    return Quantity(quantity.written, words, quantity.value * 10**power, end, power)


def _without_link(ending: str, wording: Wording) -> str:
    """An ending as it would be on any noun: लाखांचे has चे, after the ां that links it."""
    links = wording.language.joining.links
    return ending.removeprefix(next((link for link in links if ending.startswith(link)), ""))


def with_unit(words: str, text: str, position: int, wording: Wording) -> tuple[str, int]:
    """The words and their end, after any unit that follows."""
    found = wording.pattern(_UNIT).match(text, position)
    if found is None:
        return words, position
    words = wording.measured(words, wording.units[found["unit"]], is_one=False)
    return with_rate(words, text, found.end(), wording)


def with_rate(words: str, text: str, position: int, wording: Wording) -> tuple[str, int]:
    """The words and their end, after any "/month", "/kg" or "p.a." that follows."""
    found = wording.pattern(_PER).match(text, position)
    if found is None:
        return words, position
    if found["word"] and not wording.cues.of(found["word"]).isdisjoint(LITTLE):
        return words, found.start("word")  # The stroke of "/-", typed with no dash.
    english = wording.english
    unit = english.rates.get(found["rate"]) or wording.units.get(found["unit"])
    unit = unit or english.periods.get(found["word"].lower())
    divisor = wording.unit_alone(unit) if unit else found["word"]
    return wording.fill(wording.patterns.per, words, divisor), found.end()
