"""Whether a word in capitals is spelt, from assets/acronyms.toml and from its shape."""

from __future__ import annotations

import tomllib
from functools import cache

import regex

from vaak.files import asset, read_text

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


@cache
def listed() -> dict[str, frozenset[str]]:
    table = tomllib.loads(read_text(asset("acronyms.toml")))
    return {kind: frozenset(words) for kind, words in table.items()}


def is_spelt(capitals: str) -> bool:
    if capitals in listed()["words"]:
        return False
    if capitals in listed()["spelt"] or not regex.search("[AEIOUY]", capitals):
        return True
    if len(capitals) <= 3:
        return not _THREE_LETTER_WORD.fullmatch(capitals)
    return len(capitals) <= _LONGEST_ACRONYM and not _PRONOUNCEABLE.fullmatch(capitals)
