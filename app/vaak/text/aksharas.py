"""A Devanagari word as consonants and their vowels, less the inherent vowels that go unsaid."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import regex

INHERENT, ANUSVARA = "अ", "ं"
_SIGNS = dict(zip("ािीुूृॄॅॆेैॉॊोौ", "आइईउऊऋऋऍऎएऐऑऒओऔ", strict=True))
_SIGN_OF = {vowel: sign for sign, vowel in reversed(_SIGNS.items())} | {"": "्"}
_MARKS = "ँंः"
_CONSONANT = regex.compile("[क-ह]")
_NO_JOINERS = dict.fromkeys((0x200C, 0x200D))
_AKSHARA = regex.compile(
    r"(?:(?P<consonant>[क-हऩऱऴ]़?)(?P<sign>[ा-ौ्])?|(?P<vowel>[ऄ-औॠॲ]))(?P<mark>[ँंः])?"
)


@dataclass
class Akshara:
    """`vowel` is written as its own letter, and is empty in a cluster. `mark` is ँ, ं or ः."""

    consonant: str
    vowel: str
    mark: str

    @property
    def can_lose_vowel(self) -> bool:
        return bool(self.consonant) and self.vowel == INHERENT and not self.mark


def aksharas(word: str) -> list[Akshara]:
    found = _AKSHARA.finditer(unicodedata.normalize("NFC", word).translate(_NO_JOINERS))
    return [
        Akshara(
            each["consonant"] or "",
            each["vowel"] or ("" if each["sign"] == "्" else _SIGNS.get(each["sign"], INHERENT)),
            each["mark"] or "",
        )
        for each in found
    ]


def drop_final_vowel(word: list[Akshara], after_clusters: bool) -> None:
    """कमल is kamal. After a cluster, as in मित्र, languages differ."""
    if len(word) > 1 and word[-1].can_lose_vowel:
        ends_in_glide = word[-1].consonant in "यरव"
        if word[-2].vowel or (after_clusters and not ends_in_glide):
            word[-1].vowel = ""


def drop_medial_vowels(word: list[Akshara]) -> None:
    """कमला is kamlā: the vowel goes where single consonants with vowels stand on both sides."""
    for index in range(len(word) - 2, 0, -1):
        previous, akshara, following = word[index - 1 : index + 2]
        is_between_vowels = previous.vowel and following.consonant and following.vowel
        if akshara.can_lose_vowel and is_between_vowels:
            akshara.vowel = ""


def spelt(word: list[Akshara]) -> str:
    """In Devanagari again. A consonant with no vowel takes a virama."""
    return "".join(
        each.consonant
        + (_SIGN_OF.get(each.vowel, "") if each.consonant else each.vowel)
        + each.mark
        for each in word
    )


def letters_of(word: str) -> list[str]:
    """Each consonant, vowel and mark apart, with the inherent vowels written out."""
    parts = ((each.consonant, each.vowel, each.mark) for each in aksharas(word))
    return [letter for part in parts for letter in part if letter]


def from_letters(letters: Iterable[str]) -> list[Akshara]:
    """The reverse of `letters_of`. A mark with nothing to stand on is left out."""
    word: list[Akshara] = []
    for letter in letters:
        if letter in _MARKS:
            if word:
                word[-1].vowel, word[-1].mark = word[-1].vowel or INHERENT, letter
        elif _CONSONANT.match(letter):
            word.append(Akshara(letter, "", ""))
        elif word and not word[-1].vowel:
            word[-1].vowel = letter
        else:
            word.append(Akshara("", letter, ""))
    return word
