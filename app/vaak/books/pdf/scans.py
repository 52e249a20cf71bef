"""Tells the picture of a printed page from a cover or an illustration."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

import numpy as np
import pypdfium2

from vaak.books.pdf.margins import MARGIN
from vaak.books.pdf.page import Page, letters_of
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


def picture_of(document: pypdfium2.PdfDocument, index: int, scale: float) -> tuple[Picture, float]:
    """With its pixels to a point, which are fewer than `scale` for a very large page."""
    with closing(document[index]) as page:
        scale = min(scale, _MOST_PIXELS / max(page.get_size()))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width), scale


def is_scan(document: pypdfium2.PdfDocument, page: Page, pages: Sequence[Page]) -> bool:
    """Its picture has lines of print that its text lacks, or fills it and bears only a stamp."""
    has_words = bool(letters_of(page.text))
    if not page.has_picture or len(page.text) > _LONGEST_STAMP:
        return False
    is_typed = len(page.lines) > _MOST_LINES_OF_A_STAMP and page.picture_share < _WHOLE_PAGE
    if has_words and (is_typed or page.picture_share < _LEAST_OF_A_SCAN):
        return False
    if has_words and page.picture_share > _WHOLE_PAGE and _is_stamped(page, pages):
        return True
    return _shows_print(page, *picture_of(document, page.index, _SCALE))


def _is_stamped(page: Page, pages: Sequence[Page]) -> bool:
    neighbours = [e for e in pages[max(0, page.index - 1) : page.index + 2] if e is not page]
    if any(letters_of(each.text) == letters_of(page.text) for each in neighbours):
        return True
    return page.index > 0 and all(page.has_in_margin(line, MARGIN / 2) for line in page.lines)


def _shows_print(page: Page, picture: Picture, scale: float) -> bool:
    """Print is dark on light, in low bands with clear gaps. Narrow strips forgive a tilt."""
    paper = np.median(picture)
    ink = picture < 0.75 * paper
    for line in page.lines:
        top, bottom = (max(0, round(scale * edge)) for edge in (line.top - 2, line.bottom + 2))
        ink[top:bottom] = False
    lowest, highest = (scale * height for height in _LINE_HEIGHTS)
    lines = in_lines = in_all = 0
    for strip in np.array_split(ink, _STRIPS, axis=1) if paper > _DARKEST_PAPER else ():
        strokes = (strip[:, 1:] & ~strip[:, :-1]).sum(axis=1)
        edges = np.flatnonzero(np.diff(strokes > _MOST_SPECKS, prepend=False, append=False))
        bands = (strokes[top:bottom] for top, bottom in edges.reshape(-1, 2))
        printed = [e for e in bands if lowest <= len(e) <= highest and e.max() >= _FEWEST_STROKES]
        lines = max(lines, len(printed))
        in_lines += sum(band.sum() for band in printed)
        in_all += strokes[strokes > _MOST_SPECKS].sum()
    return lines >= _FEWEST_LINES and 2 * in_lines > in_all
