"""Where an over-long sentence is best cut."""

import regex

# Holds the words of one number together until the segments are cut.
GLUE = "\u00a0"

_VIRAMA = r"\p{Canonical_Combining_Class=Virama}"
_PLACES = [
    regex.compile(pattern, regex.REVERSE)
    for pattern in (
        r"(?<=[^\d][,;:—–])(?= )",
        r"(?<=[\p{L}\p{M}])(?= \p{L})",
        r"(?= )",
        rf"(?={GLUE})",
        # Between syllables: not before a vowel sign, after a virama, or inside a tag or number.
        rf"(?<![{_VIRAMA}\u200c\u200d\u0a71]|</?[a-z]{{0,20}})(?![\p{{M}}\u200c\u200d])"
        r"(?!(?<=\d[.,]?)[.,]?\d)(?=.)",
    )
]


def best_cut(text: str, limit: int) -> int:
    """The length of a first part of at most `limit`: to a clause, a space, or else a syllable."""
    for rank, place in enumerate(_PLACES):
        earliest = max(1, limit // 4) if rank < 2 else 1
        for found in place.finditer(text, 0, limit + 2):
            if found.start() < earliest:
                break
            if found.start() <= limit:
                return found.start()
    return limit
