"""Phonemes from espeak-ng. An engine calls these functions through its `Phonemizer`."""

from __future__ import annotations

import unicodedata
from functools import cache
from typing import NamedTuple

import regex
from piper import PhonemeType, PiperConfig, PiperVoice

from vaak.engines.phonemes import ipa
from vaak.text.acronyms import is_spelt
from vaak.text.languages import sentence_marks

# Within a sentence or beside another letter, A is a letter. espeak would read the article.
_LETTER_A = regex.compile(r"(?<=[\w,] )A\b(?!')|\bA(?=,| [A-Z]\b)")
# Acronyms have been spelt already, so these are words, of which espeak would spell "US" and "IT".
_SHOUTED = regex.compile(r"\b(?:A )?[A-Z][A-Z']++(?:,? (?:[AI] )?[A-Z][A-Z']++\b)++")
# It would also spell a few that stand alone, such as PIN and PAN.
_CAPITALS = regex.compile(r"\b[A-Z]{3,}\b")
# Numerals have been read already, so these are letters. It would say "roman four".
_SMALL_NUMERAL = regex.compile(r"(?<![\w'])(?=[ivx]{2})x{0,3}(?:ix|iv|v?i{0,3})(?![\w'])")
# espeak makes no pause at a bracket, or at a dash without spaces.
_ASIDE = regex.compile(r"(?<=(?P<word>[\w%])?)(?: *+(?:[()]|[—–]|--| - ) *+)++(?=(?P<more>\w)?)")
_ELLIPSIS = regex.compile(r"(?:…|\.{2,})(?P<goes_on>(?= ?\w))?")
# Piper reads [[ ]] as raw phonemes, and users' text must stay text. espeak ends no
# sentence at a danda.
_PLAIN = str.maketrans("[]\0\x01", "()  ") | dict.fromkeys(map(ord, sentence_marks()), ord("."))
# It would name the code point of Ⅳ.
_NUMERAL_SIGNS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2160, 0x2180)}

# espeak's buffers have fixed sizes. It drops the end of a word or clause that does not fit, and a
# long row of initials overruns one. Each pattern finds the place at which to break such a thing.
_IN_LONG_WORD = regex.compile(r"\w{40}\K(?=\w{4})(?<!\p{ccc=Virama})(?!\p{M})")
_IN_LONG_CLAUSE = regex.compile(r"(?:^|(?<=[,.;:!?] )|\G)(?:(?![,.;:!?] ).){200,}?\K(?= \w)")
_IN_MANY_INITIALS = regex.compile(r"(?:\b\p{L}\p{M}*+ *+\. *+){15}\p{L}\p{M}*+\K *+\. *+(?=\w)")
# It says a letter three times at most, and "Z Z Z Z" may be someone's code.
_IN_REPEATED_LETTER = regex.compile(r"\b(\p{L}) \1 \1\K(?= \1\b)", regex.IGNORECASE)


class Alphabet(NamedTuple):
    """The phonemes that a model was trained on."""

    espeak_voice: str
    phoneme_type: PhonemeType = PhonemeType.ESPEAK
    vowel_clusters: frozenset[tuple[str, ...]] = frozenset()

    @classmethod
    def of(cls, config: PiperConfig) -> Alphabet:
        return cls(config.espeak_voice, config.phoneme_type, frozenset(config.vowel_clusters or ()))


def phonemes(alphabet: Alphabet, text: str) -> list[list[str]]:
    """By sentence."""
    plain = with_plain_marks(text)
    if alphabet.espeak_voice == "hi":
        for pattern, spelling in _hindi_spellings():
            plain = pattern.sub(spelling, plain)
    if alphabet.espeak_voice.startswith("en"):
        plain = _SHOUTED.sub(_unshouted, plain)
        plain = _SMALL_NUMERAL.sub(lambda found: " ".join(found[0].upper()), plain)
        plain = _CAPITALS.sub(_as_a_word, plain)
        plain = _LETTER_A.sub(ipa.table("letter_names")["A"], plain)
    if alphabet.phoneme_type == PhonemeType.ESPEAK:
        plain = _with_breaks(plain)
    return [sentence for sentence in _phonemizing_voice(alphabet).phonemize(plain) if sentence]


def with_plain_marks(text: str) -> str:
    """With only the punctuation at which espeak pauses as a reader would."""
    plain = _ELLIPSIS.sub(
        lambda found: "." if found["goes_on"] is None else ", ",
        text.translate(_PLAIN).translate(_NUMERAL_SIGNS),
    )
    return _ASIDE.sub(_pause, plain)


def _as_a_word(capitals: regex.Match[str]) -> str:
    return capitals[0] if is_spelt(capitals[0]) else _unshouted(capitals)


def _unshouted(capitals: regex.Match[str]) -> str:
    """espeak ends a sentence at a stop only if a capital follows."""
    opens_sentence = capitals.string.endswith(". ", 0, capitals.start())
    return capitals[0].capitalize() if opens_sentence else capitals[0].lower()


@cache
def _hindi_spellings() -> list[tuple[regex.Pattern[str], str]]:
    return [(regex.compile(old), new) for old, new in ipa.table("espeak_spellings").items()]


def _pause(found: regex.Match[str]) -> str:
    is_plural = found[0] == "(" and found.string.startswith("s)", found.end())
    if is_plural or not found["more"]:
        return ""
    return ", " if found["word"] else " "


def _with_breaks(text: str) -> str:
    text = _IN_MANY_INITIALS.sub(", ", text)
    text = _IN_REPEATED_LETTER.sub(",", text)
    text = _IN_LONG_WORD.sub(" ", text)
    return _IN_LONG_CLAUSE.sub(",", text)


@cache
def _phonemizing_voice(alphabet: Alphabet) -> PiperVoice:
    """It has no session. It is kept because, for some languages, it loads a model of its own."""
    config = PiperConfig(0, 1, 0, alphabet.espeak_voice, {}, alphabet.phoneme_type)
    config.vowel_clusters = set(alphabet.vowel_clusters)
    return PiperVoice(None, config)
