"""Text as the phonemes that Kokoro was trained on."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from vaak.engines.phonemes import espeak, ipa
from vaak.engines.phonemes.indic import word_phonemes
from vaak.text.languages import sentence_marks
from vaak.text.scripts import INDIAN_LETTER, INDIAN_WORD, language_of_word

# A voice's name begins with a letter for its language, and one for its gender.
ESPEAK_VOICES = {"a": "en-us", "b": "en", "h": "hi", "e": "es", "f": "fr", "i": "it", "p": "pt-br"}

_RESPELLINGS = {
    "en-us": ipa.table("kokoro_english", "kokoro_american"),
    "en": ipa.table("kokoro_english", "kokoro_british"),
    "hi": ipa.table("espeak_flaps"),
}
_SENTENCE = regex.compile(rf"[^.!?{sentence_marks()}]+[.!?{sentence_marks()}]*")
_TOKEN = regex.compile(
    rf"(?P<indian>{INDIAN_WORD.pattern})"
    r"|(?P<digits>\d+)|(?P<mark>[,;:!?])"
    r"|(?P<aside>(?<=\w) ?[()—–] ?(?=\w))|(?P<gap>[\s-]+)"
    rf"|(?P<stop>[.{sentence_marks()}]+)|(?P<own_mark>\p{{Terminal_Punctuation}})"
)
_LATIN = regex.compile(r"\p{Latin}")
# English words are read together, with the marks that follow them, so that each has its context.
_RUN = regex.compile(
    rf"(?P<english>[^\p{{L}}\p{{M}}\d]*+\p{{Latin}}(?:(?!{INDIAN_LETTER}|(?<!\w)\d).)*+)"
    r"|\P{Latin}++",
    regex.DOTALL,
)
_MAY_BE_BROAD = regex.compile("æ[sfθðvnm]")
_NOT_DEVANAGARI = regex.compile(rf"(?!\p{{Block=Devanagari}}){INDIAN_LETTER}")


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
        return ipa.respelt(sounds, ipa.table("kokoros_letters"))

    def indian(self, sounds: str) -> str:
        is_indian = self._espeak_voice == "hi"
        return sounds if is_indian else self.given(ipa.indian_word_in_english(sounds))

    def american(self, sounds: str) -> str:
        if self._espeak_voice == "hi":
            return ipa.respelt(sounds, ipa.table("indian_english"))
        is_american = self._espeak_voice == "en-us"
        return self.given(sounds if is_american else ipa.respelt(sounds, ipa.table("british")))


def sentence_phonemes(text: str, speaker: str, language: str) -> list[str]:
    espeak_voice = ESPEAK_VOICES.get(speaker[0], "en-us")
    if espeak_voice != "hi":
        return _from_espeak(text, espeak_voice)
    if language == "en":
        return _indian_english(text)
    sentences: list[str] = []
    for run in _RUN.finditer(espeak.with_plain_marks(text) if _LATIN.search(text) else text):
        said = _indian_english(run[0]) if run["english"] else _indian(run[0], language)
        if said and sentences and not sentences[-1].rstrip().endswith((".", "!", "?")):
            said[0] = f"{sentences.pop().rstrip()} {said[0]}"
        sentences += said
    return sentences


def _indian_english(text: str) -> list[str]:
    american = _read(text, "en-us")
    if _MAY_BE_BROAD.search(american):
        american = _with_broad_a(american, _read(text, "en-gb-x-rp"))
    return ipa.respelt(american, ipa.table("indian_english")).splitlines()


def _read(text: str, espeak_voice: str) -> str:
    """With a line for each sentence."""
    return "\n".join(map("".join, espeak.phonemes(espeak.Alphabet(espeak_voice), text)))


def _with_broad_a(american: str, british: str) -> str:
    """India has England's long vowel in "last" and "ask". Spelling does not tell it from "gas"."""
    british = british.replace("ɑː", "ɑ")
    sounds = list(american)
    for edit in Levenshtein.opcodes(american, regex.sub("[ɑa]", "æ", british)):
        for place in range(edit.src_start, edit.src_end) if edit.tag == "equal" else ():
            if sounds[place] == "æ" and british[edit.dest_start + place - edit.src_start] == "ɑ":
                sounds[place] = "aː"
    return "".join(sounds)


def _indian(text: str, language: str) -> list[str]:
    if language == "hi" and not _NOT_DEVANAGARI.search(text):
        return _from_espeak(text, "hi")
    return list(filter(None, (_borrowed(each, language) for each in _SENTENCE.findall(text))))


def _from_espeak(text: str, espeak_voice: str) -> list[str]:
    return ipa.respelt(_read(text, espeak_voice), _RESPELLINGS.get(espeak_voice, {})).splitlines()


def _borrowed(sentence: str, language: str) -> str:
    """For a Hindi voice that speaks another Indian language."""

    def say(token: regex.Match[str]) -> str:
        own = language_of_word(token[0], language) if token["indian"] else None
        if own and own.phonology and own.code != "hi":
            return word_phonemes(token[0], own.phonology)
        if token["indian"] or token["digits"]:
            return " ".join(_from_espeak(token[0], "hi"))
        if token["stop"]:
            return "?" if "QUESTION" in unicodedata.name(token[0][0]) else "."
        if token["own_mark"]:
            return ","
        return ", " if token["aside"] else token["mark"] or " "

    return "".join(map(say, _TOKEN.finditer(sentence))).strip()
