"""Tells the picture of a printed page from a cover or an illustration."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from itertools import islice

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from vaak.books.pdf.margins import MARGIN
from vaak.books.pdf.page import Line, Page, letters_of
from vaak.books.pdf.tesseract import Picture

_SCALE = 100 / 72
_MOST_PIXELS = 4200
# What is typed on a scan may be a scanner's name, a file's number or a signature.
_LONGEST_STAMP, _MOST_LINES_OF_A_STAMP = 600, 10
_LEAST_OF_A_SCAN, _WHOLE_PAGE = 0.3, 0.7
_DARKEST_PAPER = 140
_STRIPS, _FEWEST_LINES = 3, 2
# In one row of pixels of a strip.
_MOST_SPECKS, _FEWEST_STROKES = 4, 12
_LINE_HEIGHTS = (3, 30)  # In points.
_SAMPLED_OBJECTS = 40
_MOST_MISSED_BY_A_SCANNER = 0.2


def picture_of(document: pypdfium2.PdfDocument, index: int, scale: float) -> Picture:
    """A very large page has fewer pixels to a point than `scale`."""
    with closing(document[index]) as page:
        scale = min(scale, _MOST_PIXELS / max(page.get_size()))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            pixels = np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
    return Picture(pixels, scale, index)


def has_hidden_text(shown: pypdfium2.PdfPage, page: Page) -> bool:
    """A scanner lays what it has read over the picture, in invisible letters."""
    if page.picture_share < _LEAST_OF_A_SCAN:
        return False
    texts = islice(shown.get_objects([raw.FPDF_PAGEOBJ_TEXT]), _SAMPLED_OBJECTS)
    modes = [raw.FPDFTextObj_GetTextRenderMode(each.raw) for each in texts]
    return 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)


def is_scan(document: pypdfium2.PdfDocument, page: Page, pages: Sequence[Page]) -> bool:
    """Its picture has lines of print that its text lacks, or fills it and bears only a stamp."""
    if page.has_hidden_text:
        picture = picture_of(document, page.index, _SCALE)
        return missed_share(picture, page.lines) > _MOST_MISSED_BY_A_SCANNER
    has_words = bool(letters_of(page.text))
    if not page.has_picture or len(page.text) > _LONGEST_STAMP:
        return False
    is_typed = len(page.lines) > _MOST_LINES_OF_A_STAMP and page.picture_share < _WHOLE_PAGE
    if has_words and (is_typed or page.picture_share < _LEAST_OF_A_SCAN):
        return False
    if has_words and page.picture_share > _WHOLE_PAGE and _is_stamped(page, pages):
        return True
    return _shows_print(page, picture_of(document, page.index, _SCALE))


def _is_stamped(page: Page, pages: Sequence[Page]) -> bool:
    neighbours = [e for e in pages[max(0, page.index - 1) : page.index + 2] if e is not page]
    if any(letters_of(each.text) == letters_of(page.text) for each in neighbours):
        return True
    return page.index > 0 and all(page.has_in_margin(line, MARGIN / 2) for line in page.lines)


def _shows_print(page: Page, picture: Picture) -> bool:
    ink = _ink_of(picture)
    for line in page.lines:
        ink[picture.under(line, 2)[0]] = False
    lines, in_lines, in_all = _print_in(ink, picture.scale)
    return lines >= _FEWEST_LINES and 2 * in_lines > in_all


def missed_share(picture: Picture, read: Sequence[Line]) -> float:
    """How much of its print lies outside the lines that were `read`."""
    step = max(1, round(picture.scale / _SCALE))
    picture = Picture(picture.pixels[::step, ::step], picture.scale / step, picture.page)
    ink = _ink_of(picture)
    _, _, in_all = _print_in(ink, picture.scale)
    for line in read:
        ink[picture.under(line, 3)] = False
    _, missed, _ = _print_in(ink, picture.scale)
    return missed / max(1, in_all)


def _ink_of(picture: Picture) -> NDArray[np.bool_]:
    """Print is dark on light."""
    paper = float(np.median(picture.pixels))
    return picture.pixels < (0.75 * paper if paper > _DARKEST_PAPER else 0)


def _print_in(ink: NDArray[np.bool_], scale: float) -> tuple[int, int, int]:
    """The number of its lines of print, of the strokes in those, and of all its strokes.

    Print is in low bands with clear gaps. Narrow strips forgive a tilt.
    """
    lowest, highest = (scale * height for height in _LINE_HEIGHTS)
    lines = in_lines = in_all = 0
    for strip in np.array_split(ink, _STRIPS, axis=1):
        strokes = (strip[:, 1:] & ~strip[:, :-1]).sum(axis=1)
        edges = np.flatnonzero(np.diff(strokes > _MOST_SPECKS, prepend=False, append=False))
        bands = (strokes[top:bottom] for top, bottom in edges.reshape(-1, 2))
        printed = [e for e in bands if lowest <= len(e) <= highest and e.max() >= _FEWEST_STROKES]
        lines = max(lines, len(printed))
        in_lines += sum(band.sum() for band in printed)
        in_all += strokes[strokes > _MOST_SPECKS].sum()
    return lines, int(in_lines), int(in_all)
