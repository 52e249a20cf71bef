"""How a Piper voice turns words into phonemes."""

from __future__ import annotations

from typing import NamedTuple

import regex

from vaak.engines.phonemes import espeak, ipa
from vaak.text.languages import languages


class PiperAccent(NamedTuple):
    alphabet: espeak.Alphabet
    symbols: frozenset[str]

    @property
    def language(self) -> str:
        return self.alphabet.espeak_voice.partition("-")[0]

    def reads_script(self, script: str) -> bool:
        return self.language in languages() and languages()[self.language].script == script

    def sentences(self, text: str) -> list[list[str]]:
        return espeak.phonemes(self.alphabet, text)

    def units(self, sounds: str) -> list[str]:
        clusters = ["".join(each) for each in self.alphabet.vowel_clusters]
        return (
            regex.findall(r"\L<clusters>|.", sounds, clusters=clusters) if clusters else [*sounds]
        )

    def given(self, sounds: str) -> str:
        sounds = ipa.respelt(sounds, ipa.table("kokoros_letters"))
        return ipa.in_english(sounds) if self.language == "en" else sounds

    def indian(self, sounds: str) -> str:
        is_indian = self.language in languages().keys() - {"en"}
        if is_indian:
            return sounds
        return ipa.indian_word_in_english(sounds).replace("oʊ", self.american("oʊ"))

    def american(self, sounds: str) -> str:
        is_american = self.alphabet.espeak_voice == "en-us"
        return sounds if is_american else ipa.respelt(sounds, ipa.table("british"))
