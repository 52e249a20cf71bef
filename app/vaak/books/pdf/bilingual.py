"""Mends an Indian model's reading of a page, which makes nonsense of English and of the digit 1.

Given both models at once, Tesseract still loses that digit. So each reads the page alone.
"""

from __future__ import annotations

from dataclasses import replace

import regex

from vaak.books.pdf.junk import is_english
from vaak.books.pdf.page import Line
from vaak.books.pdf.tesseract import Word, box_of, confidence, length_of, overlaps, rows_of

SURE = 80
_OPENING = regex.compile(r"^[(\[“‘\"'₹]*")
_STOPS = regex.compile(r"\W*$")
_ENDING = regex.compile(r"\W*(?:(?=\D)[\w\u200c])*\W*$")
_FIGURE = regex.compile(r"[(/₹]?(?:Rs\.?)?[0-9](?:[0-9.,:/()%—–-]|st|nd|rd|th)*")
_ACRONYM = regex.compile(r"\W?[A-Z][A-Z0-9/.-]+\W?")
_DIGITS = regex.compile(r"[0-9]+")
# With the strokes that an Indian model makes of a 1.
_MISREAD_DIGITS = regex.compile(r"[\]|!।॥]*[0-9][0-9\]|!॥]*")
_LETTER_FOR_ONE = regex.compile(r"(?<!\p{L})[iIl](?=[0-9])")
_MISREAD_ONE = r"[147\]|!।॥]{0,2}"
_INDIAN_PART = regex.compile(r"[\p{Lo}\p{M}]{2,}")


def is_unsure_figure(word: Word) -> bool:
    return word.confidence < 50 and regex.search(r"\d", word.text) is not None


def may_be_misread(word: Word) -> bool:
    """It may lack a 1, or be an English word. One that both models read alike has 100."""
    is_figure = word.confidence < 100 and regex.search("[1-9]", word.text) is not None
    return is_figure or is_unsure_figure(word)


def with_english(words: list[Word], english: list[Word]) -> list[Word]:
    """Takes whole lines from the `english` reading where it is the surer, and then single words."""
    indian = set(words)
    for row in rows_of(english):
        box = box_of(row)
        under = [word for word in words if overlaps(word.box, box) and word in indian]
        has_indian = any(
            e.confidence > 90 and len(e.text) > 3 and e.text[0].isalpha() for e in under
        )
        if confidence(row) > max(65, confidence(under) + 10) and not has_indian:
            words = _with_row(words, under, row)
            continue
        for word in row:
            words = with_word(words, word)
    return words


def _with_row(words: list[Word], under: list[Word], row: list[Word]) -> list[Word]:
    if under:
        place = words.index(under[0])
    else:
        box = box_of(row)
        above = (n for n, e in enumerate(words, 1) if e.box.top < box.top and _is_over(e.box, box))
        place = max(above, default=0)
        while 0 < place < len(words) and words[place].row == words[place - 1].row:
            place += 1
    is_one_row = len({word.row for word in under}) == 1
    key = under[0].row if is_one_row else (f"English {row[0].row[0]}", *row[0].row[1:])
    after = [word for word in words[place:] if word not in under]
    return [*words[:place], *(replace(word, row=key) for word in row), *after]


def _is_over(word: Line, box: Line) -> bool:
    return word.shares_column_with(box) or word.shares_row_with(box)


def with_word(words: list[Word], english: Word) -> list[Word]:
    """Puts it in the place of the words under it, if it is the likelier reading."""
    places = [n for n, word in enumerate(words) if overlaps(word.box, english.box)]
    under = [words[n] for n in places]
    if not under or places[-1] - places[0] >= len(places):
        return words
    if len(under) == 1 and (text := _with_ones(under[0], english.text)):
        better = under[0].reading(text, 100)
    elif _is_likelier(english, under):
        box = replace(box_of(under), text=english.text)
        better = replace(under[0], box=box, confidence=max(english.confidence, 50))
    else:
        return words
    return [*words[: places[0]], better, *words[places[-1] + 1 :]]


def _is_likelier(english: Word, under: list[Word]) -> bool:
    old = box_of(under)
    is_as_wide = english.box.right - english.box.left > 0.7 * (old.right - old.left)
    if not is_as_wide or any(e.confidence > SURE and _INDIAN_PART.search(e.text) for e in under):
        return False
    has_digits = _DIGITS.search(old.text) is not None
    if _FIGURE.fullmatch(english.text):
        if has_digits and not _INDIAN_PART.search(old.text):
            return english.confidence > min(confidence(under), SURE)
        return english.confidence > SURE and confidence(under) < 50
    is_word = is_english(english.text) or _ACRONYM.fullmatch(english.text) is not None
    if regex.search(r"\d", old.text) and confidence(under) < 60:  # Of any script.
        return english.confidence > (30 if is_word else 90)
    lead = english.confidence - confidence(under)
    return is_word and english.confidence > SURE and lead > 30 and length_of([english]) > 2


def _with_ones(word: Word, english: str) -> str | None:
    """The word with its figures as `english` has them, if they differ only in the digit 1."""
    english = _LETTER_FOR_ONE.sub("1", english)
    misread, figures = _MISREAD_DIGITS.findall(word.text), _DIGITS.findall(english)
    if not misread or len(figures) < len(misread):
        return None
    is_same_figure = len(figures) == len(misread) and _FIGURE.fullmatch(english)
    if not (is_same_figure or _INDIAN_PART.search(word.text)):
        return None
    figures = figures[-len(misread) :]
    pairs = zip(figures, misread, strict=True)
    if not all(regex.fullmatch(right.replace("1", _MISREAD_ONE), wrong) for right, wrong in pairs):
        return None
    return _MISREAD_DIGITS.sub(lambda _: figures.pop(0), word.text)


def with_known(words: list[Word], known: list[Line]) -> list[Word]:
    """Puts in the words that the page's own text has right."""
    words = list(words)
    for right in known:
        under = [n for n, word in enumerate(words) if overlaps(word.box, right)]
        if not under:
            continue
        first, last = words[under[0]], words[under[-1]]
        text = _OPENING.findall(first.text)[0] + right.text + _joined_on(last.box, right)
        box = replace(first.box, text=text, right=last.box.right)
        words[under[0] : under[-1] + 1] = [replace(first, box=box, confidence=100.0)]
    return words


def with_known_ones(words: list[Word], known: list[Line]) -> list[Word]:
    """Puts back each 1 that a figure has lost, from a text layer that is not trusted otherwise."""
    for figure in (each for each in known if "1" in each.text and _FIGURE.fullmatch(each.text)):
        words = [
            word.reading(text, 100)
            if overlaps(word.box, figure) and (text := _with_ones(word, figure.text))
            else word
            for word in words
        ]
    return words


def _joined_on(word: Line, known: Line) -> str:
    """A stop or a case ending, as far as the word is wider than what is known of it."""
    ems = (word.right - known.right) / max(known.size, 1)
    has_letters = ems > 1 or not known.text[-1].isalpha()
    found = (_ENDING if has_letters else _STOPS).search(word.text)
    return found[0] if found and ems > 0.15 else ""
