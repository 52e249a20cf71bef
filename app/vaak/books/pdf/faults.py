"""Whether a page's text layer says what the page shows. In Indian scripts it seldom does."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from vaak.books.legacy_fonts import looks_legacy
from vaak.books.pdf.junk import misread_share, strange_words
from vaak.books.pdf.page import Page
from vaak.text.scripts import BRAHMIC


@dataclass(frozen=True)
class Fault:
    """Its `name` follows "it has". A layer that `is_usable` is still better than nothing.

    One with `strange_words` is only suspected, and is cleared if the page's picture shows them.
    """

    name: str
    is_usable: bool = False
    strange_words: tuple[str, ...] = ()


NO_LAYER = Fault("no text layer", is_usable=True)
_SET_ASIDE = Fault("a text layer that you set aside")
_INDIAN_WORD = regex.compile(rf"\S*(?![\d।॥])[{BRAHMIC}]\S*")
_SIGN = r"\p{InSC=Vowel_Dependent}"
_MALFORMED = regex.compile(
    rf"""(?<![\p{{L}}\p{{M}}\u200c\u200d])\p{{M}}    # A sign that no letter carries.
    | (?:{_SIGN}|\p{{InSC=Virama}}|\p{{InSC=Bindu}}|\p{{InSC=Vowel_Independent}}){_SIGN}
    | \p{{InSC=Virama}}{{2}}
    | [{BRAHMIC}][\u00c0-\u08ff] | [\u00c0-\u08ff][{BRAHMIC}]  # A glyph's number.""",
    regex.VERBOSE,
)
_SYLLABLE = regex.compile(r"(?<!\p{InSC=Virama})\p{L}")
_WIDE_SIGNS = r"(?=\p{InSC=Vowel_Dependent})\p{InPC=Left}", r"\p{Mc}"
# Typists make a few such slips too.
_MOST_MALFORMED = 0.015
_MOST_LOST = 0.05
# Of the words in a scanner's text. Right text has a few that no word list knows.
_MOST_MISREAD, _MOST_MISREAD_IN_USE = 0.025, 0.25


def faults_of(pages: Sequence[Page]) -> dict[int, Fault]:
    """By the page's index. A font that fails on some pages is not trusted on the others."""
    indian_fault = _indian_fault([page for page in pages if _INDIAN_WORD.search(page.text)])
    faults = ((page.index, _fault_of(page, indian_fault)) for page in pages)
    return {index: fault for index, fault in faults if fault}


def forced(faults: dict[int, Fault], pages: Sequence[Page]) -> dict[int, Fault]:
    """For reading every page that is not blank from its picture, whatever its layer is like."""
    return {
        page.index: replace(faults.get(page.index, _SET_ASIDE), strange_words=())
        for page in pages
        if page.lines or page.index in faults
    }


def _fault_of(page: Page, indian_fault: str | None) -> Fault | None:
    text = page.text
    letters = sum(map(str.isalpha, text))
    if page.legacy_font:
        return Fault(f"text in the legacy font {page.legacy_font.rpartition('+')[2]}")
    if indian_fault and _INDIAN_WORD.search(text):
        return Fault(indian_fault)
    if page.lost_glyphs > max(10, 4 * _MOST_LOST * letters):
        return Fault("fonts that do not say what their letters are")
    if page.has_hidden_text and letters:
        return _scanners_fault(page)
    if looks_legacy(text):
        return Fault("text in a legacy font", strange_words=tuple(text.split()))
    if strange := strange_words(line.text for line in page.lines):
        is_usable = 2 * sum(map(len, strange)) < letters
        return Fault("text that seems to be no language", is_usable, tuple(strange))
    return NO_LAYER if page.is_scan or (page.has_picture and not letters) else None


def _scanners_fault(page: Page) -> Fault | None:
    misread = misread_share(page.text)
    if misread > _MOST_MISREAD_IN_USE:
        return Fault("a scanner's text that is not language")
    if misread > _MOST_MISREAD:
        return Fault("a scanner's text with misread words", is_usable=True)
    return Fault("a scanner's text that lacks some lines", is_usable=True) if page.is_scan else None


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
    """As it does where its own width has been taken for a space.

    Syllables that are doubled hide some of that, but most words are still one syllable.
    """
    text = "\n".join(page.text for page in pages)
    after = regex.findall(rf"{sign}\p{{M}}*(\w?)", text)
    if len(after) < 8 or after.count("") < 0.6 * len(after):
        return False
    words = _INDIAN_WORD.findall(text)
    syllables = sum(len(_SYLLABLE.findall(word)) == 1 for word in words)
    return after.count("") > 0.9 * len(after) or 2 * syllables > len(words)
