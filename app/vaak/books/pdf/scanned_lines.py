"""The words that Tesseract has read on a page, as its lines."""

from __future__ import annotations

from dataclasses import replace
from statistics import median

import regex

from vaak.books.pdf.page import Line
from vaak.books.pdf.scanned_tables import Row, rows_on
from vaak.books.pdf.tesseract import Picture, Word, box_of, confidence, overlaps, rows_of
from vaak.text.languages import language_of_script
from vaak.text.scripts import BRAHMIC

USUAL_SIZE = 12.0
_LEAST_FOR_A_LINE = 55
_RULE = regex.compile(r"^[|_]+|[|_]+$")
_FILLER = regex.compile(r"[\p{P}|~= ]*")
_LEADER = regex.compile(r"(?<!/)(?: [-–—=:.]+)+$")
_SPECK = regex.compile(r"[|_~.,:;!'\"`‘’“”]+")
_DANDA = regex.compile(rf"(?<=[{BRAHMIC}]\.?) ?\|(?!\S)")
# Typists write a zero for the ring that marks an abbreviation, as in उ0प्र0.
_RING = regex.compile(r"(?<=(?=\p{Devanagari})[\p{L}\p{M}])[0०]+(?!\d)")


def legible_rows(words: list[Word]) -> tuple[list[Word], list[list[Word]]]:
    """The words of the legible lines, and the other lines."""
    rows = [row for row in map(_tidied, rows_of(words)) if row]
    legible = [word for row in rows if _is_legible(row) for word in row]
    return legible, [row for row in rows if not _is_legible(row)]


def _is_legible(row: list[Word]) -> bool:
    """A date or a number that was filled in by hand does not spoil the print around it."""
    text = "".join(word.text for word in row)
    if not regex.search(r"\d|\p{L}.*\p{L}", text):  # A speck passes for any one letter.
        return any(map(str.isalpha, text)) and confidence(row) > 90
    words = [word for word in row if not regex.search(r"\d", word.text)]
    is_prose = len(words) >= 3 and confidence(words) > 85
    return is_prose or confidence(row) > _LEAST_FOR_A_LINE or _is_common_wording(row)


def _is_common_wording(row: list[Word]) -> bool:
    """Tesseract doubts a right word for the stop after it, which tells on a very short line."""
    from wordfreq import available_languages, zipf_frequency  # Slow to import.

    words = [bare for word in row if (bare := regex.sub(r"^\W+|\W+$", "", word.text))]
    language = language_of_script(" ".join(words))
    if not language or language.code not in available_languages():
        return False
    return all(len(word) > 3 and zipf_frequency(word, language.code) > 3 for word in words)


def lines_of(picture: Picture, words: list[Word]) -> list[Line]:
    """A height near the usual one counts as the usual one. Indian scripts have their own."""
    rows = rows_on(picture, words)
    heights: dict[bool, list[float]] = {}
    for row in rows:
        heights.setdefault(_is_indian(row), []).extend(word.row_height for word in row.words)
    usual = {is_indian: median(each) for is_indian, each in heights.items()}
    lines = (_line(row, usual[_is_indian(row)]) for row in rows)
    return [replace(e, text=_DANDA.sub("।", _RING.sub(".", e.text))) for e in lines if e.text]


def _is_indian(row: Row) -> bool:
    return regex.search(f"[{BRAHMIC}]", box_of(row.words).text) is not None


def _line(row: Row, usual_height: float) -> Line:
    box = box_of(row.words)
    if len(row.cells) > 1:
        cells = (" ".join(_RULE.sub("", word.text) for word in cell) for cell in row.cells)
        text = ", ".join(
            _LEADER.sub("", " ".join(e.split())) for e in cells if not _FILLER.fullmatch(e)
        )
        return replace(box, text=text, size=USUAL_SIZE, is_table_row=True)
    ratio = row.words[0].row_height / usual_height
    # A tilt or a signature makes a line tall too, but leaves most of its words as they are.
    is_large = ratio >= 1.45 and median(e.box.size for e in row.words) > 1.1 * usual_height
    is_heading = is_large and confidence(row.words) > 80 and len(box.text) > 4
    if is_heading or ratio <= 0.55:
        return replace(box, size=round(ratio * 4) * 3.0)
    # Signs above and below its letters would make the steps between lines uneven.
    foot = median(word.box.bottom for word in row.words)
    return replace(box, size=USUAL_SIZE, top=foot - 0.8 * usual_height, bottom=foot)


def _is_bullet(word: Word) -> bool:
    """It is read as a zero, or as any small round letter."""
    box = word.box
    is_round = 0.7 < (box.right - box.left) / max(box.size, 1) < 1.4
    return len(box.text) == 1 and is_round and box.size < 0.42 * word.row_height


def _tidied(row: list[Word]) -> list[Word]:
    """A part of a word is sometimes read a second time, and a speck or a rule as a sign."""
    if len(row) > 1 and _is_bullet(row[0]):
        row = [row[0].reading("•", 100), *row[1:]]

    def is_stray(word: Word) -> bool:
        others = (each for each in row if len(each.text) > len(word.text))
        is_echo = any(overlaps(each.box, word.box) for each in others)
        return word.confidence < 60 and (is_echo or _SPECK.fullmatch(word.text) is not None)

    return [word for word in row if not is_stray(word)]
