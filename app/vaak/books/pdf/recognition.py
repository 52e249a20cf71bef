"""Reads again, from their pictures, the pages whose text layer is broken or missing."""

from __future__ import annotations

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from heapq import merge

import numpy as np
import pypdfium2

from vaak.books.book import Omission, Reading, Reason, Unreadable
from vaak.books.legacy_fonts import language_of_font
from vaak.books.pdf import tesseract
from vaak.books.pdf.faults import NO_LAYER
from vaak.books.pdf.page import Line, Page
from vaak.books.pdf.scans import picture_of
from vaak.books.pdf.tesseract import Picture, Word
from vaak.books.pdf.text_layer import TextLayer
from vaak.text.languages import Language, find_language, language_of_script, languages

_SCALE = 300 / 72
# Of 100. The right language scores about 90 on clean print, and a wrong one under 50.
_LEAST_CONFIDENCE = 65
# A book may have this share of pages that are only pictures.
_MOST_PLATES = 1 / 3
# A picture in which Tesseract finds this many words has print, whether or not it can read them.
_FEWEST_WORDS_OF_PRINT = 40
_AT_ONCE = min(8, os.cpu_count() or 1)


class Recognition:
    """`faults` names what is wrong with each page that needs it, by its index."""

    def __init__(
        self,
        document: pypdfium2.PdfDocument,
        pages: list[Page],
        faults: dict[int, str],
        reading: Reading,
    ) -> None:
        self._document, self._pages, self._faults, self._reading = document, pages, faults, reading
        self._fault = Counter(faults.values()).most_common(1)[0][0]
        self._installed = set() if reading.ocr == "never" else tesseract.installed_models()
        self._asked = find_language(reading.language) if reading.language else None

    def mend_pages(self) -> tuple[str, ...]:
        """Gives its notes for the user. A file that is mostly beyond mending is refused."""
        expected = self._expected_language()
        language = expected or self._language_by_trial()
        can_read = language is not None and tesseract.model_of(language) in self._installed
        failed = self._read(language) if language and can_read else list(self._faults)
        remedy = self._remedy(expected or self._asked or language, can_read)
        broken = sum(self._faults[index] != NO_LAYER for index in failed)
        readable = {page.index for page in self._pages if page.lines}.difference(failed)
        if not readable or broken > len(readable):
            raise Unreadable(f"has {self._fault}{remedy}")
        for index in failed:
            self._give_up(self._pages[index], remedy)
        if not language or len(failed) == len(self._faults):
            return ()
        return (
            f"Tesseract read {len(self._faults) - len(failed)} of {len(self._pages)} pages in "
            f"{language.name}, as they have {self._fault}. It misreads some words, so check the "
            "text.",
        )

    def _give_up(self, page: Page, remedy: str) -> None:
        fault = self._faults[page.index]
        if fault != NO_LAYER:
            page.lines, page.left_out = [], []
        if fault != NO_LAYER or page.is_scan:
            page.unread = f"it has {fault}{remedy}"
        elif page.index:  # The first is the cover.
            page.left_out.append(Omission(Reason.PICTURE, "", page=page.number))

    def _remedy(self, language: Language | None, was_tried: bool) -> str:
        """It follows the name of the fault."""
        if self._reading.ocr == "never":
            return ", and OCR is turned off"
        if was_tried and language:
            return f", and Tesseract cannot read it as {language.name}"
        if language:
            remedy = f"To read its pages as {language.name}, install Tesseract's model"
        elif self._installed:
            remedy = "Tesseract can read it in no language that is installed. For Hindi, say"
            language = languages()["hi"]
        else:
            remedy = "To read its pages, install Tesseract and its model for their language"
        return f". {remedy}: {tesseract.install_line(language)}"

    def _expected_language(self) -> Language | None:
        """From what is left of the text. The caller may name another of the same script."""
        fonts = (language_of_font(page.legacy_font) for page in self._pages if page.legacy_font)
        longest = sorted(self._pages, key=lambda page: -len(page.text))[:3]
        shown = next(fonts, None) or language_of_script("".join(page.text for page in longest))
        is_few = self._fault == NO_LAYER and len(self._faults) <= _MOST_PLATES * len(self._pages)
        if is_few and not any(page.is_scan for page in self._pages):
            shown = shown or languages()["en"]
        return (
            self._asked if shown and self._asked and self._asked.script == shown.script else shown
        )

    def _language_by_trial(self) -> Language | None:
        """A model of each script reads a part of a page, as a wrong one writes nonsense."""
        by_script: dict[str, Language] = {}
        preferred = sorted(
            languages().values(), key=lambda e: (e != self._asked, not e.leads_its_script)
        )
        for language in preferred:
            if tesseract.model_of(language) in self._installed:
                by_script.setdefault(language.script, language)
        indexes = list(self._faults)
        for index in dict.fromkeys(indexes[len(indexes) * part // 4] for part in (2, 1, 3)):
            picture, scale = self._picture(index)
            band = _inkiest_band(picture)
            with ThreadPoolExecutor(_AT_ONCE) as pool:
                models = [tesseract.model_of(each) for each in by_script.values()]
                jobs = [pool.submit(tesseract.recognise, band, scale, m, index) for m in models]
            trials = list(zip(by_script.values(), (job.result() for job in jobs), strict=True))
            trials.sort(key=lambda trial: -tesseract.confidence(trial[1]))
            if trials and tesseract.confidence(trials[0][1]) >= _LEAST_CONFIDENCE:
                best, words = trials[0]
                told = language_of_script(" ".join(word.box.text for word in words))
                is_usable = told and tesseract.model_of(told) in self._installed
                return told if is_usable and best != self._asked else best
        return None

    def _read(self, language: Language) -> list[int]:
        """Gives the pages that could not be read. Only a few pictures are held at a time."""
        indexes, unread = list(self._faults), []
        self._reading.on_progress("reading", 0, len(indexes))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for first in range(0, len(indexes), _AT_ONCE):
                batch = indexes[first : first + _AT_ONCE]
                jobs = [
                    pool.submit(_words_on, *self._picture(n), n, language, self._known_words(n))
                    for n in batch
                ]
                for index, job in zip(batch, jobs, strict=True):
                    words = [] if isinstance(job.exception(), Unreadable) else job.result()
                    self._pages[index].is_scan |= job.exception() is not None
                    if not self._take_up(words, self._pages[index]):
                        unread.append(index)
                self._reading.on_progress("reading", first + len(batch), len(indexes))
        return unread

    def _take_up(self, words: list[Word], page: Page) -> bool:
        """False if they are illegible. What is typed on a picture is surer than Tesseract."""
        typed = page.lines if self._faults[page.index] == NO_LAYER else []
        words = [e for e in words if not any(tesseract.overlaps(e.box, line) for line in typed)]
        if tesseract.confidence(words) < _LEAST_CONFIDENCE:
            page.is_scan |= len(words) >= _FEWEST_WORDS_OF_PRINT
            return False
        lines, page.left_out = tesseract.lines_of(words, self._reading)
        typed = [replace(line, size=tesseract.USUAL_SIZE) for line in typed]
        page.lines = list(merge(lines, typed, key=lambda line: line.top))
        page.has_picture, page.is_recognised = False, True
        return True

    def _known_words(self, index: int) -> list[Line] | None:
        page = self._pages[index]
        if not (page.legacy_font or language_of_script(page.text)):
            return None
        with closing(self._document[index]) as shown:
            return list(TextLayer(shown, index).numerals_and_latin())

    def _picture(self, index: int) -> tuple[Picture, float]:
        return picture_of(self._document, index, _SCALE)


def _words_on(
    picture: Picture, scale: float, index: int, language: Language, known: list[Line] | None
) -> list[Word]:
    """Figures come from the text layer, or else from the English model, which knows them best."""
    words = tesseract.recognise(picture, scale, tesseract.model_of(language), index)
    if known is not None:
        return tesseract.corrected(words, known, overrules=True)
    if language.code == "en" or not tesseract.may_have_latin(words):
        return words
    latin = tesseract.sure_words(tesseract.recognise(picture, scale, "eng", index))
    return tesseract.corrected(words, latin, overrules=False)


def _inkiest_band(picture: Picture) -> Picture:
    height = max(1, len(picture) // 5)
    ink = np.convolve((picture < 128).sum(axis=1), np.ones(height), "valid")
    top = max(0, int(ink.argmax()) - 20)
    return picture[top : top + height + 40]
