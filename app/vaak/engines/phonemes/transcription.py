"""A text as one voice's phonemes: the caller's own where they are given, then ours, then espeak's.

Ours are for what espeak-ng misreads: Indian names, words in a script that is not the voice's, and
English words that are said in two ways. It all runs in the phonemizer's process.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple, Protocol

import regex

from vaak.core import GivenPhonemes, Remark
from vaak.engines.phonemes import ipa
from vaak.engines.phonemes.heteronyms import heteronyms_in
from vaak.engines.phonemes.indic import INDIAN_WORD, language_of_word, word_phonemes
from vaak.text import names
from vaak.text.languages import languages

_MOST_NAMED = 10
_POSSESSIVE = regex.compile(r"'s\b")


class Accent(Protocol):
    """How one voice turns words into phonemes."""

    @property
    def language(self) -> str: ...

    @property
    def symbols(self) -> frozenset[str]: ...

    def reads_script(self, script: str) -> bool: ...

    def sentences(self, text: str) -> list[list[str]]: ...

    def units(self, sounds: str) -> list[str]:
        """As the voice takes them. Most are one letter, but some voices have one for aɪ."""

    def given(self, sounds: str) -> str:
        """From plain IPA."""

    def indian(self, sounds: str) -> str:
        """From the sounds of a word in an Indian language."""

    def american(self, sounds: str) -> str: ...


class Transcription(NamedTuple):
    sentences: list[list[str]]
    remarks: list[Remark]

    @property
    def shown(self) -> str:
        return " ".join("".join(sentence).strip() for sentence in self.sentences)


def transcribe(accent: Accent, given: Sequence[GivenPhonemes], text: str) -> Transcription:
    remarks, lacking = [], []
    sounded: list[GivenPhonemes] = []
    for each in given:
        sounds, unknown = ipa.within(accent.given(ipa.plain(each.ipa)), accent.symbols)
        lacking += unknown
        sounded += [each._replace(ipa=sounds)] if sounds.strip() else []
    if lacking:
        named = ", ".join(
            f"{e!r} (U+{ord(e):04X})" for e in list(dict.fromkeys(lacking))[:_MOST_NAMED]
        )
        remarks.append(Remark("unknown_phonemes", "omitted", f"the voice has no phoneme {named}"))

    typed = names.romanised_words(text) if accent.language in languages().keys() - {"hi"} else []
    if typed:
        cause = "it seems to be an Indian language in Latin letters"
        remarks.append(Remark("romanised_text", "guessed", cause))
    for each in _our_sounds(text, accent, typed):
        if not any(other.start < each.end and each.start < other.end for other in sounded):
            sounded.append(each._replace(ipa=ipa.within(each.ipa, accent.symbols)[0]))
    sentences = _with_sounds(text, sorted(sounded), accent)
    return Transcription([[p for p in each if p in accent.symbols] for each in sentences], remarks)


def _our_sounds(
    text: str, accent: Accent, typed: Sequence[regex.Match[str]]
) -> Iterator[GivenPhonemes]:
    hindi = languages()["hi"].phonology
    assert hindi
    for word in INDIAN_WORD.finditer(text):
        language = language_of_word(word[0], accent.language)
        if not accent.reads_script(language.script):
            sounds = word_phonemes(word[0], language.phonology or hindi)
            yield GivenPhonemes(*word.span(), accent.indian(sounds))
    if accent.language not in languages():
        return
    guessed = ((word, names.by_rule(word[0].lower())) for word in typed)
    for word, devanagari in chain(names.names_in(text), guessed):
        yield GivenPhonemes(*word.span(), accent.indian(word_phonemes(devanagari, hindi)))
    for each in heteronyms_in(text) if accent.language == "en" else ():
        yield each._replace(ipa=accent.american(each.ipa))


def _with_sounds(text: str, sounded: Sequence[GivenPhonemes], accent: Accent) -> list[list[str]]:
    """espeak reads the sentence with a stand-in for each, so other words keep their context."""
    if not sounded:
        return accent.sentences(text)
    stand_in = next(w for n in count(2) if (w := "vuz" * n + "g") not in text.lower())
    parts, position, sounds = [], 0, []
    for start, end, its_sounds in sounded:
        if possessive := _POSSESSIVE.match(text, end):
            end, its_sounds = possessive.end(), its_sounds + _possessive_after(its_sounds)
        # An o keeps "the" and "to" as they are before a vowel.
        onset = "o" if its_sounds.lstrip("ˈˌ")[:1] in ipa.VOWELS else ""
        gap = " " if regex.match(r"[\w-]", text, pos=end) else ""
        parts += [text[position:start].removesuffix("-"), f" {onset}{stand_in}{gap}"]
        position = end + text.startswith("-", end)
        sounds.append(its_sounds)
    sentences = accent.sentences("".join([*parts, text[position:]]).strip())

    forms = (accent.sentences(word) for word in (stand_in, f"o{stand_in}"))
    unstressed = (regex.sub("[ˈˌ.]", "", "".join(chain(*form))) for form in forms)
    either = "|".join(
        "".join(f"[ˈˌ]?{regex.escape(p)}" for p in form)
        for form in sorted(unstressed, key=len)[::-1]
    )
    joined = ["".join(sentence) for sentence in sentences]
    if sum(len(regex.findall(either, each)) for each in joined) != len(sounds):
        return accent.sentences(text)  # Its phonemes are not espeak's.
    waiting = iter(sounds)
    return [accent.units(regex.sub(either, lambda _: next(waiting), each)) for each in joined]


def _possessive_after(sounds: str) -> str:
    last = sounds.rstrip("ʰː")[-1:]
    return "ɪz" if last in "szʃʒcɟʤʧ" else "s" if last in "ptkfθʈ" else "z"
