"""Text as the phonemes that Kokoro was trained on."""

from __future__ import annotations

import regex

from vaak.engines.phonemes import espeak
from vaak.engines.phonemes.indic import word_phonemes
from vaak.text.languages import Language, language_of_script, languages, sentence_marks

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
    | {"oʊ": "O", "ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "ɪə": "iə", "ː": "", "o": "ɔ", "ɾ": "T", "ʔ": "t"},
    "en": _ENGLISH | {"əʊ": "Q", "eə": "ɛː", "iə": "ɪə"},
    # espeak writes the flap of लड़की with a full stop, at which Kokoro would pause.
    "hi": {"r.h": "ɽʰ", "r.": "ɽ"},
}
_SENTENCE = regex.compile(rf"[^.!?{sentence_marks()}]+[.!?{sentence_marks()}]*")
_TOKEN = regex.compile(
    r"(?P<indian>[\u0900-\u0963\u0970-\u0d7f][\u0900-\u0963\u0970-\u0d7f\u200c\u200d]*)"
    r"|(?P<other>[\p{Latin}\d][\p{Latin}\d']*)|(?P<mark>[,;:!?])|(?P<gap>[\s-]+)"
    rf"|(?P<stop>[.{sentence_marks()}]+)"
)
_NOT_DEVANAGARI = regex.compile(r"[\u0980-\u0d7f]")


def sentence_phonemes(text: str, speaker: str, language: str) -> list[str]:
    espeak_voice = ESPEAK_VOICES.get(speaker[0], "en-us")
    if espeak_voice != "hi" or (language == "hi" and not _NOT_DEVANAGARI.search(text)):
        return _from_espeak(text, espeak_voice)
    return list(filter(None, (_borrowed(each, language) for each in _SENTENCE.findall(text))))


def _from_espeak(text: str, espeak_voice: str) -> list[str]:
    respelt = _RESPELLINGS.get(espeak_voice, {})
    sound = regex.compile(r"\L<sounds>", sounds=list(respelt) or ["\0"])
    sentences = map("".join, espeak.phonemes(espeak.Alphabet(espeak_voice), text))
    return [sound.sub(lambda found: respelt[found[0]], sentence) for sentence in sentences]


def _borrowed(sentence: str, language: str) -> str:
    """For a Hindi voice that speaks another Indian language."""

    def say(token: regex.Match[str]) -> str:
        own = _language_of(token[0], language) if token["indian"] else None
        if own and own.phonology and own.code != "hi":
            return word_phonemes(token[0], own.phonology)
        if token["indian"] or token["other"]:
            return " ".join(_from_espeak(token[0], "hi"))
        return "." if token["stop"] else token["mark"] or " "

    return "".join(map(say, _TOKEN.finditer(sentence))).strip()


def _language_of(word: str, language: str) -> Language:
    """The voice's own, unless the word is in another's script."""
    written, own = language_of_script(word), languages().get(language)
    if written is None:  # Odia, which sounds its vowels as Sanskrit does.
        return languages()["sa"]
    return own if own and own.script == written.script else written
