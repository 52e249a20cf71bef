"""Lowered figures and letters, as in H₂O and xᵢ."""

from __future__ import annotations

import unicodedata

import regex

from vaak.text.mapped import MappedText
from vaak.text.maths.vocabulary import vocabulary
from vaak.text.reading.symbols import power_of
from vaak.text.reading.wording import Wording

_FIGURES = regex.compile("([₀-₉]+)([⁰¹²³⁴-⁹]+(?![⁺⁻]))?")
_LETTERS = regex.compile(r"[\u1d62-\u1d65\u2c7c\u2090-\u2093\u2095-\u209c]+")
_FORMULA = regex.compile(r"(?<!\p{L})(?=[A-Za-z()]{1,20}+[₀-₉])(?:[A-Z][a-z]?|[₀-₉()])++(?![a-z])")


def with_subscripts_said(sentence: MappedText, wording: Wording) -> MappedText:
    sentence = sentence.sub(_LETTERS, lambda found: _lowered_letters(found, wording))
    if not _FIGURES.search(sentence.text):
        return sentence

    def spelt(formula: regex.Match[str]) -> str:
        letters: str = regex.sub("[A-Za-z]+", lambda run: wording.letters(run[0]), formula[0])
        return " " * formula.string[: formula.start()][-1:].isdigit() + letters

    def said(figures: regex.Match[str]) -> str:
        number, power = (unicodedata.normalize("NFKC", part) for part in figures.groups(""))
        words = f" {wording.number(number)} {power and power_of(power, wording)}".rstrip()
        return words + " " * figures.string[figures.end() : figures.end() + 1].isalpha()

    return sentence.sub(_FORMULA, spelt).sub(_FIGURES, said)


def _lowered_letters(found: regex.Match[str], wording: Wording) -> str:
    letters = wording.letters(unicodedata.normalize("NFKC", found[0]))
    pattern = vocabulary(wording.language.code).patterns["subscript"]
    space = " " * found.string[found.end() : found.end() + 1].isalnum()
    return f" {pattern.format(letters.lower() if letters == 'I' else letters)}{space}"
