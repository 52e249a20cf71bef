"""The lists of Indian names, and of the English words that could be taken for them."""

from __future__ import annotations

import lzma
import unicodedata
from functools import cache

import regex

from vaak.files import asset, read_bytes, read_text
from vaak.text.romanised import by_sound

# Headings of names.txt.
FAMILY_NAMES, EVERYDAY_WORDS = "Family names", "Everyday words"
ALSO_ENGLISH = "Names only after a title or another name"
TITLES = frozenset(
    {
        "Doctor",
        "Dr",
        "Miss",
        "Missus",
        "Mister",
        "Miz",
        "Mr",
        "Mrs",
        "Ms",
        "Shri",
        "Shrimati",
        "Smt",
    }
)


@cache
def entries(heading: str | None = None) -> dict[str, str]:
    """Those under a heading of names.txt, or else all that are always names, by plain spelling."""
    text = read_text(asset("names.txt"))
    if heading:
        text = text.partition(f"\n# {heading}\n")[2].partition("\n\n")[0]
    else:
        text = text.partition(f"\n# {ALSO_ENGLISH}\n")[0]
    found = {}
    for entry in regex.sub(r"(?m)^#.*", "", unicodedata.normalize("NFC", text)).split():
        marked, _, said = entry.partition("=")
        plain = unicodedata.normalize("NFD", marked).encode("ascii", "ignore").decode()
        found[plain] = said or marked
    return found


def listed(word: str, heading: str | None = None) -> str | None:
    """In Devanagari."""
    said = entries(heading).get(word.lower())
    return said if said is None or regex.match(r"\p{Devanagari}", said) else by_sound(said)


@cache
def corpus() -> dict[str, list[str]]:
    """Thousands of given names, with their spellings, of which some are slips."""
    spellings: dict[str, list[str]] = {}
    for typed, written in map(str.split, _lines("corpus.txt.xz")):
        spellings.setdefault(typed, []).append(written)
    return spellings


@cache
def english_lookalikes() -> frozenset[str]:
    """English words and names whose letters look Indian, such as "toothache"."""
    return frozenset(_lines("english.txt.xz"))


def _lines(name: str) -> list[str]:
    return lzma.decompress(read_bytes(asset("names", name))).decode().splitlines()
