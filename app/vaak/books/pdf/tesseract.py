"""Runs the program Tesseract on a picture."""

from __future__ import annotations

import hashlib
import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import langcodes
import numpy as np
import regex
from numpy.typing import NDArray

from vaak.books.pdf.ocr_cache import OcrCache
from vaak.books.pdf.page import Line
from vaak.text.languages import Language, languages

Pixels = NDArray[np.uint8]
_LONGEST_SECONDS = 300
_LAST_JOINER = regex.compile(r"\u200c(?![\p{L}\p{M}])")
# Tesseract's modes of page segmentation.
_ORIENTATION, _PAGE, _BLOCK = "0", "3", "6"


@dataclass(frozen=True)
class Picture:
    """Of the page with this index, in grey. `scale` is its pixels to a point."""

    pixels: Pixels
    scale: float
    page: int

    def under(self, box: Line, margin: float = 0) -> tuple[slice, slice]:
        """Where the box is among the pixels. `margin` is in points."""
        edges = (box.top - margin, box.bottom + margin, box.left - margin, box.right + margin)
        top, bottom, left, right = (max(0, round(self.scale * edge)) for edge in edges)
        return slice(top, bottom), slice(left, right)


@dataclass(frozen=True)
class Word:
    """`row` is the same for the words of one line. `confidence` is from 0 to 100."""

    box: Line
    row: tuple[str, ...]
    row_height: float
    confidence: float

    @property
    def text(self) -> str:
        return self.box.text

    def reading(self, text: str, confidence: float) -> Word:
        return replace(self, box=replace(self.box, text=text), confidence=confidence)


class TesseractFailed(Exception):
    """It crashed, took too long, or could not load a model."""


class Tesseract:
    """It has no `models` if it is not installed."""

    def __init__(self, cache: OcrCache) -> None:
        self._cache = cache
        self._version = _answer_to("--version").partition("\n")[0]
        heading, _, names = _answer_to("--list-langs").partition("\n")
        folder = regex.search(r'"(.+)"', heading)
        self._folder = Path(folder[1]) if folder else None
        self.is_installed = bool(self._version)
        self.models = set(names.split())

    def has(self, language: Language) -> bool:
        return model_of(language) in self.models

    def words(self, picture: Picture, language: Language, is_block: bool = False) -> list[Word]:
        """In reading order. A picture that `is_block` has only lines, one under another."""
        table = self._run(picture, model_of(language), _BLOCK if is_block else _PAGE)
        words, row_height = [], 0.0
        for record in table.split("\n")[1:-1]:
            level, _, block, paragraph, row, _, *box, confidence, text = record.split("\t")
            left, top, across, down = (int(each) / picture.scale for each in box)
            if level == "4":
                row_height = down
            elif text := _LAST_JOINER.sub("", text.strip()):
                line = Line(text, down, left, top, left + across, top + down, picture.page)
                words.append(Word(line, (block, paragraph, row), row_height, float(confidence)))
        return words

    def orientation(self, picture: Picture) -> tuple[int, str | None]:
        """The clockwise quarter turns that set it upright, and its script. Both are guesses."""
        answer = ""
        if "osd" in self.models:
            with suppress(TesseractFailed):  # As it does where there are few letters.
                answer = self._run(picture, "osd", _ORIENTATION)
        found = regex.search(r"(?s)Rotate: (\d+).*Script: (\w+)", answer)
        return (int(found[1]) // 90, found[2]) if found else (0, None)

    def _run(self, picture: Picture, model: str, mode: str) -> str:
        height, width = picture.pixels.shape
        image = b"P5 %d %d 255\n" % (width, height) + picture.pixels.tobytes()
        flags = ["-l", model, "--psm", mode, "--dpi", str(round(72 * picture.scale))]
        flags += ["-c", f"tessedit_create_tsv={int(mode != _ORIENTATION)}"]
        settings = repr((self._version, self._edition_of(model), flags))
        key = hashlib.sha256(settings.encode() + image).hexdigest()
        if (kept := self._cache.get(key)) is not None:
            return kept
        try:
            done = subprocess.run(
                ["tesseract", "-", "-", *flags],
                input=image,
                capture_output=True,
                check=True,
                timeout=_LONGEST_SECONDS,
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Pages are read side by side instead.
            )
        except (subprocess.SubprocessError, OSError) as error:
            raise TesseractFailed(f"Tesseract failed on it with the model {model}") from error
        answer = done.stdout.decode(errors="replace")
        self._cache.put(key, answer)
        return answer

    def _edition_of(self, model: str) -> tuple[int, int] | None:
        """It changes when a better model is put in under the same name."""
        if self._folder:
            with suppress(OSError):
                status = (self._folder / f"{model}.traineddata").stat()
                return status.st_size, status.st_mtime_ns
        return None

    def install_line(self, language: Language | None) -> str:
        """It names only what is missing."""
        packages = [] if self.is_installed else ["tesseract-ocr"]
        packages += [f"tesseract-ocr-{model_of(language)}"] if language else []
        return f"sudo apt install {' '.join(packages)} (on a Mac: brew install tesseract-lang)"


def _answer_to(flag: str) -> str:
    try:
        return subprocess.run(["tesseract", flag], capture_output=True, text=True).stdout
    except OSError:
        return ""


def model_of(language: Language) -> str:
    """Tesseract has none for the smaller languages of Devanagari, and Hindi's reads them."""
    if language.code in ("mai", "doi", "brx") or language.numbers != language.code:
        language = languages()["hi"]
    return langcodes.get(language.code).to_alpha3()


def rows_of(words: Iterable[Word]) -> list[list[Word]]:
    return [list(row) for _, row in groupby(words, lambda word: word.row)]


def box_of(words: list[Word]) -> Line:
    boxes = [word.box for word in words]
    return replace(
        boxes[0],
        text=" ".join(box.text for box in boxes),
        left=min(box.left for box in boxes),
        top=min(box.top for box in boxes),
        right=max(box.right for box in boxes),
        bottom=max(box.bottom for box in boxes),
    )


def length_of(words: Iterable[Word]) -> int:
    return sum(len(word.text) for word in words)


def confidence(words: list[Word]) -> float:
    """The mean over letters, as a wrong language's model is sure only of short words."""
    return sum(word.confidence * len(word.text) for word in words) / max(1, length_of(words))


def overlaps(word: Line, known: Line) -> bool:
    shared = min(word.right, known.right) - max(word.left, known.left)
    narrower = min(word.right - word.left, known.right - known.left)
    return 2 * shared > narrower and word.shares_row_with(known)


def stacked(picture: Picture, boxes: list[Line]) -> tuple[Picture, list[float]]:
    """Those parts of it, one under another, and the bottom of each there."""
    parts = [picture.pixels[picture.under(box, 1.5)] for box in boxes]
    gap, width = round(6 * picture.scale), max(part.shape[1] for part in parts)
    paper = int(np.median(picture.pixels[::16, ::16]))
    padded = [
        np.pad(part, ((gap, gap), (gap, gap + width - part.shape[1])), constant_values=paper)
        for part in parts
    ]
    bottoms = np.cumsum([len(part) for part in padded]) / picture.scale
    return replace(picture, pixels=np.vstack(padded)), bottoms.tolist()
