"""Whether what was heard is what was meant."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex
from rapidfuzz.distance import Levenshtein

from vaak.core import Samples
from vaak.errors import BadInput
from vaak.hearing.whisper import Ear
from vaak.text.languages import languages
from vaak.text.normalize import spoken_form
from vaak.text.spelling import canonical

# Error rates above these are flagged. docs/narration.md has the measurements behind them.
MOST_LATIN_ERROR, MOST_INDIC_ERROR = 0.2, 0.35
# So is this much lost or gained, which a long phrase would otherwise hide: about three words.
MOST_LATIN_CHANGE, MOST_INDIC_CHANGE = 12, 14
# In a phrase of a word or two, a slip of spelling is a large share.
_SHORTEST = 15

# Nukta, and the two nasal signs, are spelt either way by people and by Whisper.
_FOLDED = str.maketrans("ँঁઁ", "ंংં", "़়઼਼")


@dataclass(frozen=True)
class Verdict:
    status: Literal["passed", "failed", "not verified"]
    heard: str = ""
    error_rate: float | None = None
    reason: str | None = None


def comparable(text: str, language: str) -> str:
    """Spoken form without spaces, case or punctuation, so "40" is "forty" and "every one" one."""
    spoken = spoken_form(canonical(text), languages().get(language)).casefold()
    spoken = regex.sub(r"<\w+>|(?<=hundred|thousand|lakh)\sand\b", "", spoken)
    plain = unicodedata.normalize("NFD", spoken).translate(_FOLDED)
    return regex.sub(r"[^\p{L}\p{M}\d]", "", plain)


def _latin_share(letters: str) -> float:
    return len(regex.findall(r"\p{Latin}", letters)) / max(1, len(letters))


def judge(expected: str, heard: str, language: str) -> Verdict:
    meant, got = comparable(expected, language), comparable(heard, language)
    latin = _latin_share(meant) > 0.5
    script = "Latin" if latin or language not in languages() else languages()[language].script
    if len(regex.findall(rf"\p{{{script}}}", got)) < len(got) / 2:
        return Verdict("not verified", heard, reason="Whisper answered in another script")
    rate = Levenshtein.distance(meant, got) / max(len(meant), _SHORTEST)
    most_error, most_change = (
        (MOST_LATIN_ERROR, MOST_LATIN_CHANGE) if latin else (MOST_INDIC_ERROR, MOST_INDIC_CHANGE)
    )
    failed = not got or rate > most_error or abs(len(meant) - len(got)) > most_change
    return Verdict("failed" if failed else "passed", heard, round(rate, 3))


async def verify(ear: Ear, samples: Samples, expected: str, language: str) -> Verdict:
    try:
        heard = await ear.hear(samples, language)
    except BadInput as error:
        if error.code != "language_unsupported":
            raise
        return Verdict("not verified", reason="Whisper lacks this language")
    return judge(expected, heard.text, language)
