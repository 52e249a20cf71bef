"""Fonts from before Unicode, which draw Indian letters in the places of Latin ones."""

from __future__ import annotations

from functools import cache

import regex

from vaak.text.languages import Language, languages

REMEDY = "Convert it to Unicode, or save it as a PDF, whose pages Tesseract can read"
_LATIN = regex.compile(r"\p{Latin}")
_COMMONEST = frozenset(["the", "of", "and", "to", "in", "is", "that", "was", "for", "with"])
_EDGES = "\"'“”‘’()[]*_.,;:!?\\#|"
# No vowel, a capital after a small letter, or a sign among the letters.
_ODD = regex.compile(
    r"^[^aeiouyAEIOUY\d]{3,}$|\p{Ll}\p{Lu}|[;\]\[{}|~+=<>^¡-¿×÷].*\p{L}|\p{L}[\]{}|]"
)
_FEWEST_WORDS, _MOST_WORDS = 12, 3000


@cache
def language_of_font(name: str) -> Language | None:
    plain = regex.sub(r"^[a-z]{6}\+|[\W_]", "", name.lower())  # A PDF's subset has a prefix.
    for language in languages().values():
        if "unicode" not in plain and any(regex.match(e, plain) for e in language.legacy_fonts):
            return language
    return None


def looks_legacy(text: str) -> bool:
    """Whatever its font is called: few of its words are English, and many could be no word."""
    words = [word.strip(_EDGES) for word in text[: 20 * _MOST_WORDS].split()]
    if 7 * sum(map(_COMMONEST.__contains__, words)) > len(words):
        return False
    words = list(filter(_LATIN.search, words))
    words = [word for word in words if 3 <= len(word) <= 25 and not word.isupper()][:_MOST_WORDS]
    if len(words) < _FEWEST_WORDS or sum(bool(_ODD.search(w)) for w in words) < 0.35 * len(words):
        return False
    from wordfreq import zipf_frequency  # Slow to import, and seldom needed.

    if sum(word.isalpha() and zipf_frequency(word, "en") > 6 for word in words) > 0.15 * len(words):
        return False  # It has English's small words, among formulas or code.
    pieces = regex.findall(r"[A-Za-z][a-z]{3,}", " ".join(words))
    return sum(zipf_frequency(piece, "en") > 2.5 for piece in pieces) < 0.25 * len(words)
