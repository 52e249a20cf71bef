"""Whether text in Latin letters is language, or what a scanner or a broken font made of it."""

from __future__ import annotations

from collections.abc import Iterable

import regex

from vaak.text.scripts import BRAHMIC

_EDGES = regex.compile(r"^[\"'“‘(\[•*]+|[\"'”’)\].,;:!?*/-]+$")
_INDIAN = regex.compile(rf"[{BRAHMIC}]")
# Figures, codes, initials and addresses, of which a dictionary can say nothing.
_NO_WORD = regex.compile(
    r"""[\p{N}\p{P}\p{Sc}+=]*\d[\p{N}\p{P}]*(?:st|nd|rd|th|[a-z]{1,2})?
    | (?=.*\d)[A-Z\d./():&-]+ | (?:\p{L}{1,3}\.)+\p{L}{0,3} | (?:Rs|No)\.?[\d,./-]+
    | .*(?:@\w+\.|://|www\.).* | [ivx]+ | .{0,3}\([a-z]{1,2} | .{0,1} | (\W)\1* | \W\W""",
    regex.VERBOSE,
)
_NAME = regex.compile(r"\p{Lu}{2,}s?|(?=.*[aeiouy])\p{Lu}\p{Ll}{3,}")
_ODD = regex.compile(r"^[^aeiouyAEIOUY]+$|\p{Ll}\p{Lu}|[^A-Za-z'’/.,_—–-]|q[^u]|Q[^Uu]")
_ENGLISH_OR_FORMULA = regex.compile(
    r"(?i)\b(?:the|and|of|for|that|with|was|are|you|this|from)\b"
    rf"| [=<>+] |[\u2200-\u22ff\p{{Greek}}{BRAHMIC}]"
)
# On Zipf's scale, by a word's length. Nearly any two or three letters are some rare word.
_LEAST_FREQUENCY = {1: 0.0, 2: 4.4, 3: 3.3, 4: 2.4}
_FEWEST_WORDS = 12


def is_english(word: str) -> bool:
    from wordfreq import zipf_frequency  # Slow to import, and seldom needed.

    parts = regex.split(r"[-/—–,.()]+", regex.sub(r"['’]\p{L}{1,3}$", "", _EDGES.sub("", word)))
    letters = [part for part in parts if part and not part.isdecimal()]
    return any(len(part) > (1 if len(parts) == 1 else 2) for part in letters) and all(
        part.isalpha()
        and (part.isupper() or part[1:] == part[1:].lower())
        and zipf_frequency(part, "en") > _LEAST_FREQUENCY.get(len(part), 1.2)
        for part in letters
    )


def _words_in(text: str) -> list[str]:
    words = (_EDGES.sub("", word) for word in text.split())
    return [word for word in words if not _NO_WORD.fullmatch(word)]


def misread_share(text: str) -> float:
    """Of the words of a scanner's text, those that are no word and no name."""
    words = _words_in(text)
    latin = (word for word in words if not _INDIAN.search(word))
    misread = sum(not (_NAME.fullmatch(word) or is_english(word)) for word in latin)
    return misread / max(1, len(words))


def strange_words(lines: Iterable[str]) -> list[str]:
    """Those of the lines that look like no language, if they are a real part of the page.

    They may yet be right, as a list of keys is. Only the page's picture can tell.
    """
    lines = list(lines)
    others = " ".join(line for line in lines if not _ENGLISH_OR_FORMULA.search(line))
    if 8 * len(others) < sum(map(len, lines)):
        return []
    words = [word for word in _words_in(others) if len(word) > 2]
    if len(words) < _FEWEST_WORDS or sum(bool(_ODD.search(e)) for e in words) < 0.35 * len(words):
        return []
    pieces = regex.findall(
        r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", " ".join(words)
    )  # As in a program's names.
    english = sum(len(piece) for piece in pieces if is_english(piece))
    return words if english < 0.3 * sum(map(len, words)) else []


def is_shown(words: list[str], seen: str) -> bool:
    """Whether OCR has `seen` much the same letters. It misreads some of any code."""
    seen = "".join(seen.casefold().split())
    triples = [word[n : n + 3].casefold() for word in words for n in range(len(word) - 2)]
    return 2 * sum(triple in seen for triple in triples) >= len(triples)
