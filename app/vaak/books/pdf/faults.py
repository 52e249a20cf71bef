"""Whether a page's text layer says what the page shows. In Indian scripts it seldom does."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

import regex

from vaak.books.legacy_fonts import looks_legacy
from vaak.books.pdf.page import Page
from vaak.text.scripts import BRAHMIC

NO_LAYER = "no text layer"
FORCED = "a text layer that you set aside"
_INDIAN_WORD = regex.compile(rf"\S*(?![\d।॥])[{BRAHMIC}]\S*")
_SIGN = r"\p{InSC=Vowel_Dependent}"
_MALFORMED = regex.compile(
    rf"""(?<![\p{{L}}\p{{M}}\u200c\u200d])\p{{M}}    # A sign that no letter carries.
    | (?:{_SIGN}|\p{{InSC=Virama}}|\p{{InSC=Bindu}}|\p{{InSC=Vowel_Independent}}){_SIGN}
    | \p{{InSC=Virama}}{{2}}
    | [{BRAHMIC}][\u00c0-\u08ff] | [\u00c0-\u08ff][{BRAHMIC}]  # A glyph's number.""",
    regex.VERBOSE,
)
_WIDE_SIGNS = r"(?=\p{InSC=Vowel_Dependent})\p{InPC=Left}", r"\p{Mc}"
# Typists make a few such slips too.
_MOST_MALFORMED = 0.015
_MOST_LOST = 0.05


def faults_of(pages: Sequence[Page]) -> dict[int, str]:
    """By the page's index. A font that fails on some pages is not trusted on the others."""
    indian_fault = _indian_fault([page for page in pages if _INDIAN_WORD.search(page.text)])
    faults = {}
    for page in pages:
        letters = sum(map(str.isalpha, page.text))
        if page.legacy_font:
            faults[page.index] = f"text in the legacy font {page.legacy_font.rpartition('+')[2]}"
        elif indian_fault and _INDIAN_WORD.search(page.text):
            faults[page.index] = indian_fault
        elif page.lost_glyphs > max(10, 4 * _MOST_LOST * letters):
            faults[page.index] = "fonts that do not say what their letters are"
        elif looks_legacy(page.text):
            faults[page.index] = "text in a legacy font"
        elif page.is_scan or (page.has_picture and not letters):
            faults[page.index] = NO_LAYER
    return faults


def _indian_fault(pages: list[Page]) -> str | None:
    words = malformed = 0
    for page in pages:
        found = _INDIAN_WORD.findall(unicodedata.normalize("NFC", page.text))
        words += len(found)
        malformed += sum(bool(_MALFORMED.search(word)) for word in found)
    if sum(page.lost_glyphs for page in pages) > _MOST_LOST * words:
        return "a text layer that has lost letters"
    if malformed > _MOST_MALFORMED * words:
        return "a text layer whose letters are out of order"
    is_split = sum(page.split_words for page in pages) > _MOST_LOST * words
    if is_split or any(_always_ends_a_word(sign, pages) for sign in _WIDE_SIGNS):
        return "a text layer whose words are broken up"
    return None


def _always_ends_a_word(sign: str, pages: list[Page]) -> bool:
    """As it does where its own width has been taken for a space."""
    after = [each for page in pages for each in regex.findall(rf"{sign}\p{{M}}*(\w?)", page.text)]
    return len(after) >= 8 and after.count("") > 0.9 * len(after)
