"""Words as one voice's phonemes. It all runs in the phonemizer's process.

A word takes the first of these that it can get: the caller's phonemes, a resolver's, those of its
language's letters if the voice cannot read its script, and espeak's.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from vaak.core import Remark, Word
from vaak.engines.phonemes import ipa
from vaak.engines.phonemes.accent import Accent
from vaak.engines.phonemes.boundaries import SENTENCE_END
from vaak.engines.phonemes.indic import word_phonemes
from vaak.engines.phonemes.resolvers import RESOLVERS, said_as_hindi
from vaak.engines.phonemes.splicing import spliced
from vaak.text import names
from vaak.text.languages import languages
from vaak.text.scripts import INDIAN_WORD
from vaak.text.words import Resolver, resolved

_MOST_NAMED = 10


class Transcription(NamedTuple):
    """`owners` has an item for each phoneme but the spaces, if the words are to be timed.

    It is the index of that phoneme's word, or None for punctuation.
    """

    sentences: list[list[str]]
    owners: list[int | None]
    remarks: list[Remark]

    @property
    def shown(self) -> str:
        return " ".join("".join(sentence).strip() for sentence in self.sentences)


def transcribe(
    accent: Accent,
    words: Sequence[Word],
    resolvers: Sequence[Resolver] = RESOLVERS,
    is_timed: bool = False,
) -> Transcription:
    given, remarks = _with_callers_phonemes(words, accent)
    found = resolved(given, accent.language, resolvers)
    remarks += dict.fromkeys(word.remark for word in found if word.remark)
    voiced = [
        own if own.phonemes else _in_accent(_by_its_letters(word, accent), accent)
        for own, word in zip(given, found, strict=True)
    ]
    sentences: list[list[str]] = [[]]
    owners = []
    for symbol, owner in spliced(voiced, accent, is_timed):
        if symbol == SENTENCE_END:
            sentences.append([])
        elif symbol in accent.symbols:
            sentences[-1].append(symbol)
            owners += [owner] if is_timed and symbol != " " else []
    return Transcription(list(filter(None, sentences)), owners, remarks)


def _with_callers_phonemes(
    words: Sequence[Word], accent: Accent
) -> tuple[list[Word], list[Remark]]:
    """In the voice's symbols, with a remark on any that it lacks."""
    fitted, lacking = list(words), []
    for index, word in enumerate(words):
        if word.phonemes:
            sounds, unknown = ipa.within(accent.given(ipa.plain(word.phonemes)), accent.symbols)
            fitted[index] = word._replace(phonemes=sounds.strip() or None)
            lacking += unknown
    named = [f"{each!r} (U+{ord(each):04X})" for each in dict.fromkeys(lacking)]
    cause = f"the voice has no phoneme {', '.join(named[:_MOST_NAMED])}"
    return fitted, [Remark("unknown_phonemes", "omitted", cause)] if named else []


def _by_its_letters(word: Word, accent: Accent) -> Word:
    language = languages().get(word.language)
    if word.phonemes or not language:
        return word
    if language.code == "hi" and names.WORD.fullmatch(word.text):  # A resolver has marked it.
        return said_as_hindi(word, names.in_devanagari(word.text.lower()))
    if accent.reads_script(language.script):
        return word
    if not (language.phonology and INDIAN_WORD.fullmatch(word.text)):
        return word
    return word._replace(phonemes=word_phonemes(word.text, language.phonology))


def _in_accent(word: Word, accent: Accent) -> Word:
    if not word.phonemes:
        return word
    adapt = accent.american if word.language == "en" else accent.indian
    sounds, _ = ipa.within(adapt(word.phonemes), accent.symbols)
    return word._replace(phonemes=sounds)
