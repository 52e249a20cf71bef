"""Whether a sentence in Latin letters is English, or an Indian language."""

from __future__ import annotations

import regex
import wordfreq

from vaak.text.name_shapes import letter_runs, log_odds
from vaak.text.names import WORD, is_english, is_listed, names_in
from vaak.text.romanised import tables

_EVERYDAY_ENGLISH, _PLAUSIBLE, _SHORTEST_PART = 5.0, -3.5, 5


def romanised_words(text: str) -> list[regex.Match[str]]:
    """If the text is an Indian language in Latin letters: its words that are not English."""
    words = list(WORD.finditer(text))
    plain = [each[0] for each in words if each[0].islower() and len(each[0]) > 2]
    strange = [each for each in plain if not (is_english(each) or is_listed(each))]
    odds = [log_odds("indian", letter_runs(each)) for each in strange]
    if (
        2 * len(strange) < max(len(plain), 1)
        or sum(odds) < _PLAUSIBLE * len(odds)
        or len(words) < 2
    ):
        return []
    # Its short words are often English ones too, by chance.
    return [
        each
        for each in words
        if not each[0].isupper() and (len(each[0]) < _SHORTEST_PART or not is_english(each[0]))
    ]


def is_english_sentence(text: str) -> bool:
    named = {word[0] for word, _ in names_in(text)}
    words = [each for each in WORD.findall(text) if not (each.isupper() or each in named)]
    known = [wordfreq.zipf_frequency(each, "en", "small") for each in words]
    is_typed_hindi = any(
        each.lower() in tables()["words"] and zipf < _EVERYDAY_ENGLISH
        for each, zipf in zip(words, known, strict=True)
    )
    has_little_word = any(zipf >= _EVERYDAY_ENGLISH for zipf in known)
    return (
        len(words) > 1
        and has_little_word
        and not is_typed_hindi
        and 5 * known.count(0) <= len(words)
        and not romanised_words(text)
    )
