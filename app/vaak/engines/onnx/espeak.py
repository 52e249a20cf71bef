"""Phonemes from espeak-ng."""

from __future__ import annotations

from functools import cache

import regex
from piper import PhonemeType, PiperConfig, PiperVoice

# Within a sentence or beside another letter, A is a letter. espeak would read the article.
_LETTER_A = regex.compile(r"(?<=[\w,] )A\b(?!')|\bA(?=,| [A-Z]\b)")
_ELLIPSIS = regex.compile(r"(?:…|\.{2,})(?P<goes_on>(?= ?\w))?")
# Piper reads [[ ]] as raw phonemes, and users' text must stay text. espeak ends no
# sentence at a danda.
_PLAIN = str.maketrans("[]\0\x01।॥", "()  ..")


@cache
def speller(language: str) -> PiperVoice:
    """Piper's wrapper holds the one lock on espeak-ng, so all phonemes come through it."""
    return PiperVoice(None, PiperConfig(0, 1, 0, language, {}, PhonemeType.ESPEAK))


def phonemes(voice: PiperVoice, text: str) -> list[list[str]]:
    """By sentence."""
    plain = _ELLIPSIS.sub(
        lambda found: "." if found["goes_on"] is None else ", ", text.translate(_PLAIN)
    )
    if voice.config.espeak_voice.startswith("en"):
        plain = _LETTER_A.sub("eigh", plain)
    return [sentence for sentence in voice.phonemize(plain) if sentence]
