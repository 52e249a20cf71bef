"""Reads the picture of a page with the program Tesseract."""

from __future__ import annotations

import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

import langcodes
import numpy as np
import regex
from numpy.typing import NDArray

from vaak.books.book import Omission, Reading, Reason, Unreadable
from vaak.books.pdf.page import Line
from vaak.text.languages import Language, languages

Picture = NDArray[np.uint8]
USUAL_SIZE = 12.0
_LONGEST_SECONDS = 300
_LEAST_FOR_A_LINE = 55
_LAST_JOINER = regex.compile(r"\u200c(?![\p{L}\p{M}])")
_OPENING = regex.compile(r"^[(\[“‘\"'₹]*")
_STOPS = regex.compile(r"\W*$")
_ENDING = regex.compile(r"\W*(?:(?=\D)[\w\u200c])*\W*$")


@dataclass(frozen=True)
class Word:
    """`row` is the same for the words of one line. `confidence` is from 0 to 100."""

    box: Line
    row: tuple[str, ...]
    row_height: float
    confidence: float


def installed_models() -> set[str]:
    if not shutil.which("tesseract"):
        return set()
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    return set(listed.stdout.splitlines()[1:])


def model_of(language: Language) -> str:
    """Tesseract has none for the smaller languages of Devanagari, and Hindi's reads them."""
    if language.code in ("mai", "doi", "brx") or language.numbers != language.code:
        language = languages()["hi"]
    return langcodes.get(language.code).to_alpha3()


def install_line(language: Language | None) -> str:
    models = f" tesseract-ocr-{model_of(language)}" if language else ""
    return f"sudo apt install tesseract-ocr{models} (on a Mac: brew install tesseract-lang)"


def recognise(picture: Picture, scale: float, model: str, page: int) -> list[Word]:
    """`scale` is the picture's pixels to a point."""
    height, width = picture.shape
    try:
        done = subprocess.run(
            ["tesseract", "-", "-", "-l", model, "--dpi", str(round(72 * scale)), "tsv"],
            input=b"P5 %d %d 255\n" % (width, height) + picture.tobytes(),
            capture_output=True,
            check=True,
            timeout=_LONGEST_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Pages are read side by side instead.
        )
    except subprocess.SubprocessError as error:
        raise Unreadable(f"has a page, number {page + 1}, on which Tesseract failed") from error
    words, row_height = [], 0.0
    for record in done.stdout.decode().splitlines()[1:]:
        level, _, block, paragraph, row, _, *box, confidence, text = record.split("\t")
        left, top, across, down = (int(each) / scale for each in box)
        if level == "4":
            row_height = down
        elif text := _LAST_JOINER.sub("", text.strip()):
            line = Line(text, down, left, top, left + across, top + down, page)
            words.append(Word(line, (block, paragraph, row), row_height, float(confidence)))
    return words


def confidence(words: list[Word]) -> float:
    """The mean over letters, as a wrong language's model is sure only of short words."""
    lengths = [len(word.box.text) for word in words]
    return float(np.average([w.confidence for w in words], weights=lengths)) if words else 0.0


def may_have_latin(words: list[Word]) -> bool:
    """An Indian model makes figures, or nonsense, of Latin letters and of figures."""
    return any(_may_be_latin(word) for word in words)


def _may_be_latin(word: Word) -> bool:
    return regex.search("[0-9]", word.box.text) is not None


def sure_words(words: list[Word]) -> list[Line]:
    """Without the punctuation around them."""
    sure = (word.box for word in words if word.confidence > 70)
    bare = (replace(box, text=regex.sub(r"^\W+|[^\w%]+$", "", box.text)) for box in sure)
    return [box for box in bare if box.text]


def corrected(words: list[Word], known: list[Line], *, overrules: bool) -> list[Word]:
    """Puts in the `known` words. Unless it `overrules`, they replace only what may be Latin."""
    words = list(words)
    for right in known:
        under = [n for n, word in enumerate(words) if overlaps(word.box, right)]
        if not under or not (overrules or any(_may_be_latin(words[n]) for n in under)):
            continue
        first, last = words[under[0]], words[under[-1]]
        text = _OPENING.findall(first.box.text)[0] + right.text + _joined_on(last.box, right)
        box = replace(first.box, text=text, right=last.box.right)
        words[under[0] : under[-1] + 1] = [replace(first, box=box, confidence=100.0)]
    return words


def _joined_on(word: Line, known: Line) -> str:
    """A stop or a case ending, as far as the word is wider than what is known of it."""
    ems = (word.right - known.right) / max(known.size, 1)
    has_letters = ems > 1 or not known.text[-1].isalpha()
    found = (_ENDING if has_letters else _STOPS).search(word.text)
    return found[0] if found and ems > 0.15 else ""


def overlaps(word: Line, known: Line) -> bool:
    shared = min(word.right, known.right) - max(word.left, known.left)
    narrower = min(word.right - word.left, known.right - known.left)
    return 2 * shared > narrower and word.shares_row_with(known)


def _is_bullet(word: Word) -> bool:
    """It is read as a zero, or as any small round letter."""
    box = word.box
    is_round = 0.7 < (box.right - box.left) / max(box.size, 1) < 1.4
    return len(box.text) == 1 and is_round and box.size < 0.42 * word.row_height


def _tidied(row: list[Word]) -> list[Word]:
    """A part of a word is sometimes read a second time."""
    if len(row) > 1 and _is_bullet(row[0]):
        row = [replace(row[0], box=replace(row[0].box, text="•"), confidence=100.0), *row[1:]]

    def is_echo(word: Word) -> bool:
        others = (each for each in row if len(each.box.text) > len(word.box.text))
        return word.confidence < 60 and any(overlaps(each.box, word.box) for each in others)

    return [word for word in row if not is_echo(word)]


def lines_of(words: list[Word], reading: Reading) -> tuple[list[Line], list[Omission]]:
    """With the lines that are illegible. A height near the usual one counts as the usual one."""
    rows = [_tidied(list(row)) for _, row in groupby(words, lambda word: word.row)]
    illegible = []
    if reading.leaves_out(Reason.ILLEGIBLE):
        illegible = [
            Omission(Reason.ILLEGIBLE, " ".join(e.box.text for e in row), page=row[0].box.page + 1)
            for row in rows
            if confidence(row) <= _LEAST_FOR_A_LINE
        ]
        rows = [row for row in rows if confidence(row) > _LEAST_FOR_A_LINE]
    usual = median(word.row_height for row in rows for word in row) if rows else 0.0
    lines = []
    for row in rows:
        boxes, ratio = [word.box for word in row], row[0].row_height / usual
        lines.append(
            Line(
                " ".join(box.text for box in boxes),
                round(ratio * 4) * 3.0 if not 0.55 < ratio < 1.45 else USUAL_SIZE,
                boxes[0].left,
                min(box.top for box in boxes),
                boxes[-1].right,
                max(box.bottom for box in boxes),
                boxes[0].page,
            )
        )
    return lines, illegible
