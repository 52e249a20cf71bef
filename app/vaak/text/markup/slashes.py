"""Whether `[word](/letters/)` is a link, or the word's phonemes in plain letters."""

from __future__ import annotations

import tomllib

import regex
import wordfreq
from rapidfuzz import fuzz

from vaak.files import asset, read_text
from vaak.text.mapped import MappedText
from vaak.text.markup.events import Sounded

_CLUES = tomllib.loads(read_text(asset("links.toml")))
_PAGES = frozenset(_CLUES["pages"].split())
_NOT_IPA = regex.compile(_CLUES["not_ipa"])
# In Zipf units, where 3 is one word in a million.
_KNOWN, _EVERYDAY = 3.0, 4.0
_ALIKE_PERCENT = 55


def link_or_phonemes(label: MappedText, path: str) -> MappedText | Sounded:
    """People give phonemes for a name, or else ones that look like their word."""
    word = label.text.lower()
    is_own_page = word in path or word.startswith(path)
    if is_own_page or path in _PAGES or _NOT_IPA.search(path):
        return label
    span, both = label.span(0, len(label)), f"(/{path}/) could be a link or phonemes"
    is_name = label.text.istitle() and _frequency(word) < _EVERYDAY
    is_alike = fuzz.ratio(word, path) >= _ALIKE_PERCENT
    is_a_word = _frequency(path) >= _KNOWN
    if is_name or (is_alike and not is_a_word):
        doubt = f"{both}, and was read as phonemes. A stress mark, as in /'{path}/, settles it."
        return Sounded(label.text, span, path, doubt if is_a_word or not is_alike else "")
    if is_a_word and not is_alike:
        return label
    doubt = f"{both}, and was read as a link. For phonemes, add a stress mark, as in /'{path}/."
    return Sounded(label.text, span, "", doubt)


def _frequency(word: str) -> float:
    return float(wordfreq.zipf_frequency(word, "en", "small"))
