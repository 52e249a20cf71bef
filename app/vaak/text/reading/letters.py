"""Words in capitals: acronyms that are spelt, and Roman numerals."""

from __future__ import annotations

import tomllib
from functools import cache

import regex

from vaak.files import asset, read_text
from vaak.text.reading.rule import Match, after, before, rule
from vaak.text.reading.wording import Wording

# The consonants that an English syllable can begin with, and end with.
_ONSET = (
    r"(?:[B-DF-HJ-NP-TV-Z]|[BCFGPS]L|[BCDFGKPTW]R|[BCDGKPSTW]H|S[CKMNPTW]|S[CPT]R|SPL|SCH"
    r"|[CST]HR|TW|KN|S?QU)"
)
_CODA = (
    r"(?:[B-DF-HJ-NP-TV-Z]|[LNRS][DKT]|[LR][FMNP]|[CST]H|[NRT]CH|[NR]TH|C[KT]|[FPX]T|M[BP]"
    r"|N[GC]|GHT?|GN|R[LGCB]|W[NLD]|SP|LL|SS|FF|ZZ|TT)"
)
_PRONOUNCEABLE = regex.compile(
    rf"{_ONSET}?[AEIOUY]{{1,3}}(?:{_CODA}?S?{_ONSET}?[AEIOUY]{{1,3}})*{_CODA}?S?"
)
_THREE_LETTER_WORD = regex.compile(r"[^AEIOU][AEIOU][^AEIOU]")
_LONGEST_ACRONYM = 6
_SHOUTED_NEIGHBOUR = (
    regex.compile(r"\b[A-Z]{2,}[ ,]+(?:[A-Z]\.[ ])*\Z"),
    regex.compile(r"[ ,]+(?:[A-Z]\.[ ])*[A-Z]{2,}\b"),
)
_PREVIOUS_WORD = regex.compile(r"([\p{L}\p{M}]+)\.?[ -]\Z")
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


@cache
def _listed() -> dict[str, frozenset[str]]:
    table = tomllib.loads(read_text(asset("acronyms.toml")))
    return {kind: frozenset(words) for kind, words in table.items()}


def is_spelt(capitals: str) -> bool:
    if capitals in _listed()["words"]:
        return False
    if capitals in _listed()["spelt"] or not regex.search("[AEIOUY]", capitals):
        return True
    if len(capitals) <= 3:
        return not _THREE_LETTER_WORD.fullmatch(capitals)
    return len(capitals) <= _LONGEST_ACRONYM and not _PRONOUNCEABLE.fullmatch(capitals)


@rule(r"(?<![A-Za-z\d'])(?P<capitals>[A-Z]{2,12}+)(?P<plural>'?s)?(?![A-Za-z\d]|'[A-Z])")
def acronym(found: Match, wording: Wording) -> str | None:
    capitals = found["capitals"]
    if capitals in _listed()["either"]:
        earlier, later = _SHOUTED_NEIGHBOUR
        if earlier.search(before(found)) or later.match(after(found)):
            return None
    elif not is_spelt(capitals) or _is_shouted_word(found):
        return None
    return wording.letters(capitals) + ("'s" if found["plural"] and wording.is_english else "")


def _is_shouted_word(found: Match) -> bool:
    """Among other capitals, JOHN is a word, though its shape would have it spelt."""
    capitals, (earlier, later) = found["capitals"], _SHOUTED_NEIGHBOUR
    if (
        len(capitals) < 4
        or capitals in _listed()["spelt"]
        or not regex.search("[AEIOUY]", capitals)
    ):
        return False
    if not (earlier.search(before(found)) or later.match(after(found)) or capitals == found.string):
        return False
    from vaak.text import names  # Its word lists are slow to import.

    return names.is_english(capitals) or names.is_listed(capitals)


def _value_of(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


@rule(r"""\A(?=[IVXLC]{2}|[IVX]\.?\Z)C{0,3}(?:X[CL]|L?X{0,3})(?:IX|IV|V?I{0,3})
    (?=[.:]?\Z|[.:)][ ]|[ ][-–—])""")
def roman_heading(found: Match, wording: Wording) -> str | None:
    """Alone on its line, or before a title."""
    return None if found[0] in ("", "CC", "CV", "XL") else wording.number(_value_of(found[0]))


@rule(r"(?<![\w.])(?:[A-Z]\.){2,6}(?:[A-Z]\b)?(?!\w)")
def dotted_acronym(found: Match, wording: Wording) -> str:
    stop = "." if found.end() == len(found.string) and found[0].endswith(".") else ""
    return wording.letters(found[0].replace(".", "")) + stop


@rule(
    r"(?<!\w)(?P<numeral>(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(?P<suffix>st|nd|rd|th)?(?!\w|'[a-rt-z])"
)
def roman_numeral(found: Match, wording: Wording) -> str | None:
    numeral = found["numeral"]
    value = _value_of(numeral)
    if found["suffix"]:
        return wording.ordinal(value) if numeral != "L" else None
    previous = _PREVIOUS_WORD.search(before(found))
    if previous is None or numeral in ("", "L"):
        return None
    word = previous[1]
    if wording.cue("series").fullmatch(word):
        # In "the part I like" it is no numeral.
        return None if numeral == "I" and word.islower() else wording.number(value)
    if wording.cue("monarch").fullmatch(word) and word.istitle():
        is_pronoun = numeral == "I" and regex.match(
            r" (?!(?:was|of|and|had|ruled|became|died)\b)\p{Ll}", after(found)
        )
        is_initial = len(numeral) == 1 and regex.match(r"\.? \p{Lu}", after(found))
        if is_pronoun or is_initial:
            return None
        return f"the {wording.ordinal(value)}" if wording.is_english else wording.ordinal(value)
    is_name = word.istitle() or not word.isascii()
    is_other_word = len(numeral) == 1 or numeral in ("IV", "XL", "XI", "XX", "XXX", "LI")
    return wording.number(value) if is_name and not is_other_word else None
