"""Text as the phonemes that Kokoro was trained on."""

from __future__ import annotations

from typing import NamedTuple

import regex

from vaak.engines.phonemes import espeak, ipa
from vaak.engines.phonemes.indic import INDIAN_WORD, language_of_word, word_phonemes
from vaak.engines.phonemes.piper import BRITISH
from vaak.text.languages import sentence_marks

# A voice's name begins with a letter for its language, and one for its gender.
ESPEAK_VOICES = {"a": "en-us", "b": "en", "h": "hi", "e": "es", "f": "fr", "i": "it", "p": "pt-br"}

# Its English is in misaki's alphabet, which has one letter for each diphthong and affricate.
_ENGLISH = {
    "aɪ": "I",
    "aʊ": "W",
    "eɪ": "A",
    "ɔɪ": "Y",
    "dʒ": "ʤ",
    "tʃ": "ʧ",
    "ɚɹ": "əɹ",
    "ɚ": "əɹ",
    "ɐ": "ə",
    "r": "ɹ",
    "x": "k",
    "ɬ": "l",
    "ʲ": "",
    "ʔn̩": "tᵊn",
    "n̩": "ᵊn",
}
_RESPELLINGS = {
    "en-us": _ENGLISH
    | {
        "oʊ": "O",
        "əʊ": "O",
        "ɜːɹ": "ɜɹ",
        "ɜː": "ɜɹ",
        "ɪə": "iə",
        "ː": "",
        "o": "ɔ",
        "ɾ": "T",
        "ʔ": "t",
    },
    "en": _ENGLISH | {"əʊ": "Q", "oʊ": "Q", "eə": "ɛː", "iə": "ɪə"},
    # espeak writes the flap of लड़की with a full stop, at which Kokoro would pause.
    "hi": {"r.h": "ɽʰ", "r.": "ɽ"},
}
# Indian English, from American: pure vowels, a tapped r, retroflex stops, and dental ones for "th".
_INDIAN_ENGLISH = {
    "t": "ʈ",
    "d": "ɖ",
    "ɾ": "ʈ",
    "ʔ": "ʈ",
    "θ": "tʰ",
    "ð": "d",
    "tʃ": "c",
    "dʒ": "ɟ",
    "ɹ": "ɾ",
    "v": "ʋ",
    "w": "ʋ",
    "eɪ": "eː",
    "oʊ": "oː",
    "ɚɹ": "əɾ",
    "ɚ": "əɾ",
    "ɜːɹ": "ʌɾ",
    "ɜː": "ʌɾ",
    "ɐ": "ə",
    "ᵻ": "ɪ",
    "n̩": "ən",
    "ɑːɹ": "aːɾ",
    "ɑː": "ɔ",
    "æ": "ɛː",
    "aɪ": "aːɪ",
    "aʊ": "aːʊ",
}
# espeak reads it as a nasal vowel, and then loses the syllable that follows.
_ANUSVARA_BEFORE_LIPS = regex.compile("ं(?=[पफबभ])")
_SENTENCE = regex.compile(rf"[^.!?{sentence_marks()}]+[.!?{sentence_marks()}]*")
_TOKEN = regex.compile(
    rf"(?P<indian>{INDIAN_WORD.pattern})"
    r"|(?P<other>[\p{Latin}\d][\p{Latin}\d']*)|(?P<mark>[,;:!?])"
    r"|(?P<aside>(?<=\w) ?[()—–] ?(?=\w))|(?P<gap>[\s-]+)"
    rf"|(?P<stop>[.{sentence_marks()}]+)"
)
_NOT_DEVANAGARI = regex.compile(r"[\u0980-\u0d7f]")


class KokoroAccent(NamedTuple):
    speaker: str
    language: str
    symbols: frozenset[str]

    @property
    def _espeak_voice(self) -> str:
        return ESPEAK_VOICES.get(self.speaker[0], "en-us")

    def reads_script(self, script: str) -> bool:
        return self._espeak_voice == "hi" and self.language != "en"

    def sentences(self, text: str) -> list[list[str]]:
        return list(map(list, sentence_phonemes(text, self.speaker, self.language)))

    def units(self, sounds: str) -> list[str]:
        return list(sounds)

    def given(self, sounds: str) -> str:
        if self._espeak_voice.startswith("en"):
            return ipa.respelt(ipa.in_english(sounds), _RESPELLINGS[self._espeak_voice])
        return ipa.respelt(sounds, ipa.KOKOROS_LETTERS)

    def indian(self, sounds: str) -> str:
        is_indian = self._espeak_voice == "hi"
        return sounds if is_indian else self.given(ipa.indian_word_in_english(sounds))

    def american(self, sounds: str) -> str:
        if self._espeak_voice == "hi":
            return ipa.respelt(sounds, _INDIAN_ENGLISH)
        return self.given(sounds if self._espeak_voice == "en-us" else ipa.respelt(sounds, BRITISH))


def sentence_phonemes(text: str, speaker: str, language: str) -> list[str]:
    espeak_voice = ESPEAK_VOICES.get(speaker[0], "en-us")
    if espeak_voice == "hi" and language == "en":
        return _from_espeak(text, "en-us", _INDIAN_ENGLISH)
    if espeak_voice != "hi" or (language == "hi" and not _NOT_DEVANAGARI.search(text)):
        return _from_espeak(text, espeak_voice)
    return list(filter(None, (_borrowed(each, language) for each in _SENTENCE.findall(text))))


def _from_espeak(text: str, espeak_voice: str, table: dict[str, str] | None = None) -> list[str]:
    text = _ANUSVARA_BEFORE_LIPS.sub("म्", text)
    sentences = map("".join, espeak.phonemes(espeak.Alphabet(espeak_voice), text))
    return [ipa.respelt(each, table or _RESPELLINGS.get(espeak_voice, {})) for each in sentences]


def _borrowed(sentence: str, language: str) -> str:
    """For a Hindi voice that speaks another Indian language."""

    def say(token: regex.Match[str]) -> str:
        own = language_of_word(token[0], language) if token["indian"] else None
        if own and own.phonology and own.code != "hi":
            return word_phonemes(token[0], own.phonology)
        if token["indian"] or token["other"]:
            return " ".join(_from_espeak(token[0], "hi"))
        return "." if token["stop"] else ", " if token["aside"] else token["mark"] or " "

    return "".join(map(say, _TOKEN.finditer(sentence))).strip()
