"""Reads again, from their pictures, the pages whose text layer is broken or missing."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from heapq import merge

import pypdfium2
import regex

from vaak.books.book import Omission, Reading, Reason, Unreadable
from vaak.books.legacy_fonts import language_of_font
from vaak.books.pdf.bilingual import is_unsure_figure, with_known_ones
from vaak.books.pdf.faults import NO_LAYER, Fault
from vaak.books.pdf.junk import is_shown
from vaak.books.pdf.ocr_cache import OcrCache
from vaak.books.pdf.page import Line, Page
from vaak.books.pdf.page_reader import Hints, PageReader, Recognised
from vaak.books.pdf.scanned_lines import USUAL_SIZE, lines_of
from vaak.books.pdf.scans import picture_of
from vaak.books.pdf.selection import named_pages
from vaak.books.pdf.tesseract import Tesseract, TesseractFailed, box_of, confidence, overlaps
from vaak.books.pdf.text_layer import TextLayer
from vaak.settings import usable_cores
from vaak.text.languages import Language, find_language, language_of_script, languages

_SCALE = 300 / 72
# A picture in which Tesseract finds this many words has print, whether or not it can read them.
_FEWEST_WORDS_OF_PRINT = 40
_MOST_AT_ONCE = 8
_LEAST_MISSED_TO_NOTE = 0.01


class Recognition:
    """`faults` says what is wrong with each page that needs it, by its index."""

    def __init__(
        self,
        document: pypdfium2.PdfDocument,
        pages: list[Page],
        faults: dict[int, Fault],
        reading: Reading,
    ) -> None:
        self._document, self._pages, self._faults, self._reading = document, pages, faults, reading
        self._cache = OcrCache(reading.cache_dir)
        self._tesseract = Tesseract(self._cache)
        self._asked = find_language(reading.language) if reading.language else None
        self._read_in: dict[int, Language] = {}
        self._unsure: list[int] = []
        self._passed_over: list[int] = []
        self._dropped: list[Page] = []

    def mend_pages(self) -> tuple[str, ...]:
        """Gives its notes for the user. A file that is mostly beyond mending is refused."""
        pages = []
        for page in (self._pages[index] for index in self._faults):
            if self._may_read(page):
                pages.append(page)
            else:
                self._give_up(page, self._remedy(self._shown(page) or self._asked))
        if pages:
            self._read(pages)
        readable = sum(bool(page.lines) for page in self._pages)
        causes = Counter(page.unread for page in self._pages if page.index in self._faults)
        del causes[None]
        if causes and (not readable or len(self._dropped) > readable):
            raise Unreadable(str(causes.most_common(1)[0][0]).removeprefix("it "))
        return tuple(self._notes())

    def _may_read(self, page: Page) -> bool:
        """Not if its text is plainly in a script for which there is no model."""
        shown = language_of_font(page.legacy_font or "") or language_of_script(page.text)
        able = filter(self._tesseract.has, languages().values())
        return any(not shown or each.script == shown.script for each in able)

    def _read(self, pages: list[Page]) -> None:
        self._cache.remove_unused()
        self._reading.on_progress("reading", 0, len(pages))
        for done, (page, job) in enumerate(self._jobs(pages), 1):
            try:
                self._take_up(job.result(), page)
            except TesseractFailed as failure:
                page.is_scan = True
                self._give_up(page, f", and {failure}")
            self._reading.on_progress("reading", done, len(pages))

    def _jobs(self, pages: list[Page]) -> Iterator[tuple[Page, Future[Recognised]]]:
        """Only a few pictures are held at a time."""
        reader = PageReader(self._tesseract, self._asked)
        at_once = min(_MOST_AT_ONCE, usable_cores())
        started: deque[tuple[Page, Future[Recognised]]] = deque()
        with ThreadPoolExecutor(at_once) as pool:
            for page in pages:
                picture = picture_of(self._document, page.index, _SCALE)
                started.append((page, pool.submit(reader.read, picture, self._hints(page))))
                if len(started) == at_once:
                    yield started.popleft()
            yield from started

    def _hints(self, page: Page) -> Hints:
        shown = self._shown(page)
        known = self._known(page) if shown else None
        likely = tuple(languages()[code] for code in self._language_codes())
        has_print = page.is_scan or self._faults[page.index] != NO_LAYER
        return Hints(shown, likely, known, has_print)

    def _known(self, page: Page) -> list[Line] | None:
        if page.has_hidden_text or self._reading.ocr == "always":
            return None
        with closing(self._document[page.index]) as typed:
            return list(TextLayer(typed, page.index).numerals_and_latin())

    def _language_codes(self) -> list[str]:
        """Of the pages that have been read, the commonest first."""
        return [code for code, _ in Counter(e.code for e in self._read_in.values()).most_common()]

    def _shown(self, page: Page) -> Language | None:
        """From what is left of its text. The caller may name another of the same script."""
        indian = regex.sub("[A-Za-z]+", "", page.text)
        shown = language_of_font(page.legacy_font or "") or language_of_script(indian)
        is_asked = shown and self._asked and self._asked.script == shown.script
        return self._asked if is_asked else shown

    def _take_up(self, found: Recognised, page: Page) -> None:
        fault = self._faults[page.index]
        seen = " ".join(word.text for word in found.every_word)
        if fault.strange_words and is_shown(list(fault.strange_words), seen):
            return
        page.is_scan |= len(found.every_word) >= _FEWEST_WORDS_OF_PRINT
        if not found.is_legible:
            self._give_up(page, self._remedy(found.wanted))
            return
        # What is typed on a picture is surer than Tesseract.
        typed = page.lines if fault == NO_LAYER else []
        words = found.words
        page.left_out = []
        if self._reading.leaves_out(Reason.ILLEGIBLE):
            lost = (box_of(row).text for row in found.illegible)
            page.left_out = [Omission(Reason.ILLEGIBLE, text, page=page.number) for text in lost]
        else:
            words = found.every_word
        words = [e for e in words if not any(overlaps(e.box, line) for line in typed)]
        if "1" in page.text and not self._shown(page):
            words = with_known_ones(words, self._known(page) or [])
        typed = [replace(line, size=USUAL_SIZE) for line in typed]
        page.lines = list(merge(lines_of(found.picture, words), typed, key=lambda line: line.top))
        page.height = len(found.picture.pixels) / found.picture.scale  # It may have been turned.
        page.has_picture, page.is_recognised = False, True
        if page.is_scan or fault != NO_LAYER:
            page.unread = page.unread or self._doubt(found)
        self._read_in[page.index] = found.language
        if not page.unread and any(map(is_unsure_figure, words)):
            self._unsure.append(page.number)
        if not page.unread and found.missed > _LEAST_MISSED_TO_NOTE:
            self._passed_over.append(page.number)

    def _doubt(self, found: Recognised) -> str | None:
        if found.wanted:
            return f"it is spoken only as far as other models read it{self._remedy(found.wanted)}"
        if found.has_gaps:
            return (
                "Tesseract made out only a part of it, which is spoken. The rest may be faint, "
                f"handwritten, or in a script for which it has no model (it has {self._models()})"
            )
        if not found.is_sure:
            score = f"{confidence(found.words):.0f} of 100"
            return f"Tesseract's confidence is only {score}, so check what is spoken"
        return None

    def _give_up(self, page: Page, remedy: str) -> None:
        fault = self._faults[page.index]
        if not fault.is_usable:
            page.lines, page.left_out = [], []
            self._dropped.append(page)
        if fault != NO_LAYER or page.is_scan:
            page.unread = f"it has {fault.name}{remedy}"
        elif page.index:  # The first is the cover.
            page.left_out.append(Omission(Reason.PICTURE, "", page=page.number))

    def _remedy(self, wanted: Language | None) -> str:
        """It follows the name of the fault. `wanted` is the language that it seems to have."""
        wanted = wanted if wanted and not self._tesseract.has(wanted) else None
        line = self._tesseract.install_line(wanted)
        if wanted:
            return f". To read it as {wanted.name}, install Tesseract's model: {line}"
        if not self._tesseract.is_installed:
            return f". To read it, install Tesseract and its model for the language: {line}"
        return (
            f", and Tesseract cannot read it with the models that it has ({self._models()}). "
            "If it is in another language, name that with --language"
        )

    def _models(self) -> str:
        return ", ".join(sorted(self._tesseract.models - {"osd"})) or "none"

    def _notes(self) -> Iterator[str]:
        if self._read_in:
            names = " and ".join(languages()[code].name for code in self._language_codes())
            faults = Counter(self._faults[index].name for index in self._read_in)
            yield (
                f"Tesseract read {len(self._read_in)} of {len(self._pages)} pages in {names}, as "
                f"they have {faults.most_common(1)[0][0]}. It misreads some words, so check the "
                "text."
            )
        if self._unsure:
            yield f"Tesseract is unsure of some figures on {named_pages(self._unsure)}."
        if self._passed_over:
            where = named_pages(self._passed_over)
            yield f"Tesseract passed over what may be a drawing or a small table on {where}."
        if self._cache.failure:
            yield self._cache.failure
