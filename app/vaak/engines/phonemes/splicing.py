"""Puts the phonemes that words already have among those that espeak-ng gives the others.

espeak reads the whole text as it is, so that each word is said in its context. But it does not
tell which sounds are which word's. So the text is also read in pieces, each a word that has
phonemes or a stretch between two, which shows how many of espeak's words each piece makes.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, dropwhile, pairwise
from typing import NamedTuple

import regex

from vaak.core import Word, places, text_of
from vaak.engines.phonemes import ipa
from vaak.engines.phonemes.accent import Accent
from vaak.engines.phonemes.boundaries import SENTENCE_END, groups_of, owners_of
from vaak.text.words import POSSESSIVE

# What follows a word and is not said. Read without that word, a colon would be named.
_ENDING = regex.compile(
    rf"(?P<possessive>{POSSESSIVE}\b)?"
    r"""(?P<marks>(?:[ ]?[\p{Terminal_Punctuation}…"')\]])*(?!\S))?"""
)
# espeak would end a sentence here, if a capital followed.
_AFTER_AN_INITIAL = regex.compile(r"(?<=\b\p{Lu}\. )")
_SPACED = regex.compile(r"\S+")
# A space, and then one across which espeak does not join "of the" into one word.
_GAPS = (" ", "\u200b ")


class _Piece(NamedTuple):
    """`start` is its place in the whole text."""

    text: str
    start: int
    phonemes: str | None = None


def spliced(words: Sequence[Word], accent: Accent, is_timed: bool) -> list[tuple[str, int | None]]:
    """Each phoneme, with the index of its word. A stretch gets those only if it `is_timed`."""
    pieces = [piece for piece in _pieces(words) if piece.text.strip()]
    alone = [_read(piece.text, accent) for piece in pieces]
    readings = _in_context(pieces, alone, accent) or [_left_open(each) for each in alone]
    starts = [place.start for place in places(words)]
    sounds: list[tuple[str, int | None]] = []
    for piece, following, reading in zip(pieces, [*pieces[1:], None], readings, strict=False):
        if piece.phonemes:
            own = accent.units(piece.phonemes)
            sounds += [(each, bisect_right(starts, piece.start) - 1) for each in own]
            sounds += [(each, None) for each in _after_the_word(piece, reading)]
            continue
        if following and following.phonemes and accent.language == "en":
            reading = _before(following.phonemes, reading, accent)
        spaced = _SPACED.finditer(piece.text) if is_timed else ()
        texts = {bisect_right(starts, piece.start + each.start()) - 1: each[0] for each in spaced}
        sounds += zip(reading, owners_of(reading, texts, accent), strict=True)
    return sounds


def _pieces(words: Sequence[Word]) -> Iterator[_Piece]:
    """A hyphen beside a word that has phonemes is left out, or espeak would join across it."""
    text, position = text_of(words), 0
    for word, (start, end) in zip(words, places(words), strict=True):
        if word.phonemes and start >= position:
            ending = _ENDING.match(text, end)
            assert ending
            phonemes = ipa.with_possessive(word.phonemes) if ending["possessive"] else word.phonemes
            yield _Piece(text[position:start].removesuffix("-"), position)
            own = text[start : ending.end()]
            follows_initial = _AFTER_AN_INITIAL.match(text, start)
            yield _Piece(own.lower() if follows_initial else own, start, phonemes)
            position = ending.end() + text.startswith("-", ending.end())
    yield _Piece(text[position:], position)


def _read(text: str, accent: Accent) -> list[str]:
    sentences = accent.sentences(text.strip())
    return [symbol for sentence in sentences for symbol in (*sentence, SENTENCE_END)]


def _in_context(
    pieces: Sequence[_Piece], alone: list[list[str]], accent: Accent
) -> list[list[str]] | None:
    """Each piece's share of one reading of them all, or None if the shares do not add up."""
    if len(pieces) == 1:
        return alone
    counts = [len(groups_of(reading)) for reading in alone]
    if any(piece.phonemes and not count for piece, count in zip(pieces, counts, strict=True)):
        return None
    for gap in _GAPS:
        whole = _read(gap.join(piece.text.strip() for piece in pieces), accent)
        edges = [group[0] for group in groups_of(whole)] + [len(whole)]
        if len(edges) - 1 == sum(counts):
            cuts = [0, *(edges[count] for count in accumulate(counts))]
            return [whole[start:end] for start, end in pairwise(cuts)]
    return None


def _left_open(reading: list[str]) -> list[str]:
    """A piece that was read alone ends no sentence, unless it has a stop."""
    has_stop = "".join(reading).rstrip().endswith((".", "!", "?"))
    return reading if has_stop else [*reading[:-1], " "]


def _after_the_word(piece: _Piece, reading: list[str]) -> list[str]:
    """The punctuation and space that follow espeak's own sounds for it."""
    groups = groups_of(reading)
    rest = reading[groups[-1][-1] + 1 :] if groups else reading
    if regex.match(r"\w", piece.text[-1]):  # espeak writes a few sounds with these marks.
        return list(dropwhile(lambda symbol: symbol in ".-", rest))
    return rest


def _before(phonemes: str, reading: list[str], accent: Accent) -> list[str]:
    """espeak chose how to say "the" by the next word's spelling, and its phonemes may differ."""
    groups = groups_of(reading)
    if not groups or reading[groups[-1][-1] + 1 :] != [" "]:
        return reading
    start = groups[-1][0]
    said = "".join(reading[start:]).rstrip("ʲ ")
    for forms in ipa.table("before_vowel").items():
        usual, linked = map(accent.american, forms)
        wrong, right = (usual, linked) if ipa.begins_with_vowel(phonemes) else (linked, usual)
        if said == wrong:
            return [*reading[:start], *accent.units(right), " "]
    return reading
