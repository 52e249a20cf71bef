"""The resolvers for what espeak-ng misreads, and their order.

One that gives phonemes gives them in its word's language: American IPA for English, and the
sounds of `indic.py` for any other. The voice's accent then makes them its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

import regex

from vaak.core import Remark, Word, text_of
from vaak.engines.phonemes.heteronyms import heteronyms_in
from vaak.engines.phonemes.indic import word_phonemes
from vaak.engines.phonemes.interjections import interjections_in
from vaak.text import names
from vaak.text.languages import languages
from vaak.text.latin.guests import are_only_guests, guests_in
from vaak.text.latin.sentences import guessed_spellings
from vaak.text.words import Resolver, located

_SENTENCE = regex.compile(r"[^.!?]+[.!?]*")
_GUESSED = Remark("romanised_text", "guessed", "it seems to be an Indian language in Latin letters")


def indian_names(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    if language in languages():
        found = ((name.span(), spelling) for name, spelling in names.names_in(text_of(words)))
        for index, spelling in located(words, found):
            yield index, said_as_hindi(words[index], spelling)


def names_in_emails(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    """The words that were read out of one address have one span."""
    if language not in languages():
        return
    signs = {languages()[code].symbols.get("@", "at").split()[0] for code in ("en", language)}
    for _, group in groupby(range(len(words)), lambda index: words[index].span):
        indices = list(group)
        parts = [words[index].text for index in indices]
        at = next((place for place, part in enumerate(parts) if part in signs), 0)
        for place, spelling in names.names_in_a_mailbox(parts[:at]):
            yield indices[place], said_as_hindi(words[indices[place]], spelling)


def hindi_guests(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    if language == "en":
        for index, spelling in located(words, guests_in(text_of(words))):
            yield index, said_as_hindi(words[index], spelling)


def romanised_text(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    """A guess at an Indian language, for an English voice. Any other's is respelt already."""
    for sentence in _SENTENCE.finditer(text_of(words)) if language == "en" else ():
        code, spellings = guessed_spellings(sentence[0])
        if spellings and are_only_guests(sentence[0], set(dict(spellings))):
            continue
        offset, phonology = sentence.start(), languages()[code].phonology
        found = (((offset + start, offset + end), each) for (start, end), each in spellings)
        for index, spelling in located(words, found) if spellings else ():
            assert phonology
            phonemes = " ".join(word_phonemes(each, phonology) for each in spelling.split())
            yield index, words[index]._replace(language=code, phonemes=phonemes, remark=_GUESSED)


def interjections(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    if language in languages():
        for index, phonemes in located(words, interjections_in(text_of(words))):
            yield index, words[index]._replace(language="en", phonemes=phonemes)


def heteronyms(words: Sequence[Word], language: str) -> Iterator[tuple[int, Word]]:
    if language in languages():
        for index, phonemes in located(words, heteronyms_in(text_of(words))):
            if words[index].language == "en":
                yield index, words[index]._replace(phonemes=phonemes)


def said_as_hindi(word: Word, devanagari: str) -> Word:
    hindi = languages()["hi"].phonology
    assert hindi
    return word._replace(language="hi", phonemes=word_phonemes(devanagari, hindi))


# Heteronyms follow the guesser, which decides whether "use" is English at all.
RESOLVERS: tuple[Resolver, ...] = (
    interjections,
    indian_names,
    names_in_emails,
    romanised_text,
    hindi_guests,
    heteronyms,
)
