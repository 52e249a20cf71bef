"""Whether what was heard is what was meant."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex
from rapidfuzz.distance import Levenshtein

from vaak.asr.transcriber import Transcriber
from vaak.core import Samples
from vaak.errors import BadInput
from vaak.text.languages import languages
from vaak.text.mapped import MappedText
from vaak.text.normalize import spoken_form
from vaak.text.reading.memory import Memory
from vaak.text.scripts import to_devanagari
from vaak.text.spelling import canonical

# Error rates above these are flagged. docs/narration.md has the measurements behind them.
MOST_LATIN_ERROR, MOST_INDIC_ERROR = 0.2, 0.35
# So are this many letters lost or gained, which a long phrase would hide: about three words.
MOST_CHANGE = 12
# In a phrase of a word or two, a slip of spelling is a large share.
_SHORTEST = 15

# Whisper spells by ear, and misses aspiration, retroflexion, vowel length, nasals and conjuncts.
_ALIKE = dict(zip("खघछझठढथधफभटडणषशीूईऊैौऐऔआ", "कगचजतदतदपबतदनससिुइउेोएओअ", strict=True))
_UNHEARD = dict.fromkeys("़्ँं")
# Letters of the southern scripts, which Whisper writes as their nearest northern ones.
_NEAREST = dict(zip("ॆॊऎऒळऴऩऱ", "ेोएओललनर", strict=True))
_FOLDED = str.maketrans(_ALIKE | _UNHEARD | _NEAREST)
_DOTTED_TIME = regex.compile(r"(?<=\b\d\d?)\.(?=[0-5]\d\b)")


@dataclass(frozen=True)
class Verdict:
    status: Literal["passed", "failed", "not verified"]
    heard: str = ""
    error_rate: float | None = None
    reason: str | None = None


def comparable(text: str, language: str) -> str:
    """Spoken form without spaces, case or punctuation, so "40" is "forty" and "every one" one.

    Every Indian script becomes Devanagari, in which Whisper often answers for the others.
    """
    written = MappedText.as_written(canonical(text))
    spoken = spoken_form(written, languages().get(language), Memory()).text.casefold()
    spoken = regex.sub(r"<\w+>|(?<=hundred|thousand|lakh)\sand\b", "", spoken)
    plain = unicodedata.normalize("NFD", to_devanagari(spoken)).translate(_FOLDED)
    return regex.sub(r"[^\p{L}\p{M}\d]", "", plain)


def _latin_share(letters: str) -> float:
    return len(regex.findall(r"\p{Latin}", letters)) / max(1, len(letters))


def judge(expected: str, heard: str, language: str) -> Verdict:
    meant = comparable(expected, language)
    # Whisper writes half past six as 6.30, which is also a number.
    spellings = dict.fromkeys([heard, _DOTTED_TIME.sub(":", heard)])
    readings = (comparable(each, language) for each in spellings)
    got = min(readings, key=lambda reading: Levenshtein.distance(meant, reading))
    latin = _latin_share(meant) > 0.5
    script = "Latin" if latin or language not in languages() else "Devanagari"
    if len(regex.findall(rf"\p{{{script}}}", got)) < len(got) / 2:
        return Verdict("not verified", heard, reason="Whisper answered in another script")
    rate = Levenshtein.distance(meant, got) / max(len(meant), _SHORTEST)
    most_error = MOST_LATIN_ERROR if latin else MOST_INDIC_ERROR
    failed = not got or rate > most_error or abs(len(meant) - len(got)) > MOST_CHANGE
    return Verdict("failed" if failed else "passed", heard, round(rate, 3))


async def verify(
    transcriber: Transcriber, samples: Samples, expected: str, language: str
) -> Verdict:
    try:
        heard = await transcriber.hear(samples, language)
    except BadInput as error:
        if error.code != "language_unsupported":
            raise
        return Verdict("not verified", reason="Whisper lacks this language")
    return judge(expected, heard.text, language)
