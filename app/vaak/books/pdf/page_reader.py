"""Reads the picture of one page, in the languages that it turns out to need."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass, replace

import numpy as np
import regex

from vaak.books.pdf import bilingual
from vaak.books.pdf.junk import is_english
from vaak.books.pdf.page import Line
from vaak.books.pdf.rules import without_rules
from vaak.books.pdf.scanned_lines import legible_rows
from vaak.books.pdf.scans import missed_share
from vaak.books.pdf.tesseract import (
    Picture,
    Tesseract,
    Word,
    box_of,
    confidence,
    length_of,
    model_of,
    rows_of,
    stacked,
)
from vaak.text.languages import Language, language_of_script, languages

# Of 100. The right language scores about 90 on clean print, and a wrong one under 60.
LEAST_CONFIDENCE, _FAIR, _CERTAIN = 65, 78, 88
_MOST_TRIAL_LINES = 5
_SHORTEST_LINE, _LONG_LINE = 8, 25  # In letters.
_MOST_ILLEGIBLE, _MOST_MISSED = 0.1, 0.2


@dataclass(frozen=True)
class Hints:
    """The language that the page's font or text has `shown`, and those to try first otherwise.

    `known` are the words that its own text has right, if it has all its figures and English so.
    """

    shown: Language | None
    likely: tuple[Language, ...]
    known: list[Line] | None = None
    is_scan: bool = False


@dataclass(frozen=True)
class Recognised:
    """`words` are those of its legible lines. `missed` is the share of its print that gave none.

    `wanted` is a language that it seems to have, and whose model is not installed.
    """

    picture: Picture
    language: Language
    every_word: list[Word]
    words: list[Word]
    illegible: list[list[Word]]
    missed: float
    wanted: Language | None = None

    @property
    def is_legible(self) -> bool:
        """On a page in another script, a few lines pass by chance."""
        is_enough = 4 * length_of(self.words) > length_of(self.every_word)
        return is_enough and confidence(self.words) >= (
            _FAIR if self.has_gaps else LEAST_CONFIDENCE
        )

    @property
    def has_gaps(self) -> bool:
        """A signature or a seal leaves only short lines."""
        lost = [length for length in map(length_of, self.illegible) if length >= _SHORTEST_LINE]
        is_much = sum(lost) > _MOST_ILLEGIBLE * length_of(self.every_word)
        if any(_is_amount(word) for row in self.illegible for word in row):
            return True
        return is_much or sum(e >= _LONG_LINE for e in lost) > 1 or self.missed > _MOST_MISSED

    @property
    def is_sure(self) -> bool:
        return confidence(self.words) >= _FAIR and not self.has_gaps


class PageReader:
    """It may be used by several threads. `asked` chooses among the languages of one script."""

    def __init__(self, tesseract: Tesseract, asked: Language | None) -> None:
        self._tesseract, self._asked = tesseract, asked
        self._english = languages()["en"]

    def read(self, picture: Picture, hints: Hints) -> Recognised:
        found = self._read_upright(picture, hints)
        if (found.is_sure and not _is_sideways(found.words)) or not (hints.is_scan or found.words):
            return found
        turns, script = self._tesseract.orientation(picture)
        if turns:
            upright = replace(picture, pixels=np.rot90(picture.pixels, -turns))
            turned = self._read_upright(upright, replace(hints, known=None))
            if _is_sideways(found.words) or length_of(turned.words) > length_of(found.words):
                found = turned
        if found.is_sure or found.wanted:
            return found
        guesses = (e for e in self._by_script(hints) if e.script == script or e == self._asked)
        return replace(found, wanted=next((e for e in guesses if not self._tesseract.has(e)), None))

    def _read_upright(self, picture: Picture, hints: Hints) -> Recognised:
        bare = without_rules(picture)
        shown, wanted = hints.shown, None
        if shown and not self._tesseract.has(shown):
            shown, wanted = None, shown
        if shown and hints.known is not None:
            words = bilingual.with_known(self._tesseract.words(bare, shown), hints.known)
            found = _recognised(picture, shown, words)
            if found.is_sure and not self._truer_than(shown, words):
                return found
        english = self._in_english(bare)
        found = _recognised(picture, self._english, english)
        language = shown or self._by_trial(found, hints)
        if not language:
            words = bilingual.with_known(english, hints.known or [])
            return replace(_recognised(picture, self._english, words), wanted=wanted)
        words = self._tesseract.words(bare, language)
        if told := self._truer_than(language, words):
            if self._tesseract.has(told):
                language, words = told, self._tesseract.words(bare, told)
            else:
                wanted = told
        words = self._with_figures(bare, bilingual.with_english(words, english), set(words))
        words = bilingual.with_known(words, hints.known or [])
        return replace(_recognised(picture, language, words), wanted=wanted)

    def _truer_than(self, tried: Language, words: list[Word]) -> Language | None:
        """Hindi's model reads Marathi well enough to tell that it is Marathi."""
        told = language_of_script(" ".join(e.text for e in words if e.confidence > _FAIR))
        is_other = told and told.script == tried.script and model_of(told) != model_of(tried)
        return told if is_other and tried != self._asked else None

    def _in_english(self, picture: Picture, is_block: bool = False) -> list[Word]:
        if not self._tesseract.has(self._english):
            return []
        return self._tesseract.words(picture, self._english, is_block)

    def _by_script(self, hints: Hints) -> list[Language]:
        """One language for each Indian script, the likeliest first."""
        leading = (each for each in languages().values() if each.leads_its_script)
        ranked = [*filter(None, [self._asked]), *hints.likely, *leading, *languages().values()]
        by_script: dict[str, Language] = {}
        for language in sorted(ranked, key=lambda each: not self._tesseract.has(each)):
            by_script.setdefault(language.script, language)
        return [each for each in by_script.values() if each.script != self._english.script]

    def _by_trial(self, english: Recognised, hints: Hints) -> Language | None:
        """Each script's model reads what is not English, as a wrong one writes nonsense."""
        sample = _sample(english, hints.is_scan)
        if sample is None:
            return None
        scores: list[tuple[int, Language]] = []
        for language in filter(self._tesseract.has, self._by_script(hints)):
            words = self._tesseract.words(sample, language, is_block=True)
            lines = (_in_script(row, language) for row in rows_of(words))
            sure = [line for line in lines if confidence(line) > _FAIR]
            scores.append((sum(map(length_of, sure)), language))
            if confidence(words) > _CERTAIN and scores[-1][0] >= _LONG_LINE:
                break
        letters, best = max(scores, key=lambda score: score[0], default=(0, None))
        return best if letters >= _SHORTEST_LINE else None

    def _with_figures(self, picture: Picture, words: list[Word], doubted: set[Word]) -> list[Word]:
        """Amid Indian words the English model misses some figures, which it can read alone."""
        unsure = [word for word in words if bilingual.may_be_misread(word) and word in doubted]
        if not unsure:
            return words
        sample, bottoms = stacked(picture, [word.box for word in unsure])
        for row in rows_of(self._in_english(sample, is_block=True)):
            box = box_of(row)
            word = unsure[min(len(unsure) - 1, bisect(bottoms, (box.top + box.bottom) / 2))]
            words = bilingual.with_word(words, word.reading(box.text, confidence(row)))
        return words


def _recognised(picture: Picture, language: Language, words: list[Word]) -> Recognised:
    missed = missed_share(picture, [box_of(row) for row in rows_of(words)])
    return Recognised(picture, language, words, *legible_rows(words), missed)


def _is_amount(word: Word) -> bool:
    """A wrong model makes figures of any letters, but is not sure of them and groups none."""
    pattern = r"[0-9][0-9,]{2}" if word.confidence > _FAIR else r"[0-9],[0-9]{3}"
    return regex.search(pattern, word.text) is not None


def _in_script(row: list[Word], language: Language) -> list[Word]:
    """Any model is sure of some figures and stops."""
    shown = ((word, language_of_script(word.text)) for word in row if word.text[0].isalpha())
    return [word for word, found in shown if found and found.script == language.script]


def _is_sideways(words: list[Word]) -> bool:
    boxes = [word.box for word in words if len(word.text) > 3]
    return 2 * sum(e.bottom - e.top > e.right - e.left for e in boxes) > len(boxes)


def _sample(english: Recognised, is_scan: bool) -> Picture | None:
    """The longest stretches that the English model could not read, or else the inkiest part."""
    stretches = [e for row in rows_of(english.every_word) for e in _foreign_stretches(row)]
    stretches.sort(key=lambda stretch: -length_of(stretch))
    if stretches:
        return stacked(english.picture, [box_of(e) for e in stretches[:_MOST_TRIAL_LINES]])[0]
    if english.is_sure or not (is_scan or english.missed):
        return None
    pixels = english.picture.pixels
    height = max(1, len(pixels) // 5)
    ink = np.convolve((pixels < 128).sum(axis=1), np.ones(height), "valid")
    top = max(0, int(ink.argmax()) - 20)
    return replace(english.picture, pixels=pixels[top : top + height + 40])


def _foreign_stretches(row: list[Word]) -> list[list[Word]]:
    stretches: list[list[Word]] = [[]]
    for word in row:
        if word.confidence > _FAIR and len(word.text) > 3 and is_english(word.text):
            stretches.append([])
        else:
            stretches[-1].append(word)
    return [
        e for e in stretches if length_of(e) >= _SHORTEST_LINE and confidence(e) < LEAST_CONFIDENCE
    ]
