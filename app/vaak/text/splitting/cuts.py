"""Where an over-long sentence is best cut."""

from collections.abc import Iterator

import regex

from vaak.text.mapped import MappedText

_VIRAMA = r"\p{Canonical_Combining_Class=Virama}"
_AFTER_CLAUSE = regex.compile(r"(?<=[^\d][,;:—–])(?= )", regex.REVERSE)
_BETWEEN_WORDS = regex.compile(r"(?<=[\p{L}\p{M}])(?= \p{L})", regex.REVERSE)
_AT_SPACE = regex.compile(r"(?= )", regex.REVERSE)
# Not before a vowel sign, after a virama, or inside a tag or number.
_BETWEEN_SYLLABLES = regex.compile(
    rf"(?<![{_VIRAMA}\u200c\u200d\u0a71]|</?[a-z]{{0,20}})(?![\p{{M}}\u200c\u200d])"
    r"(?!(?<=\d[.,]?)[.,]?\d)(?=.)",
    regex.REVERSE,
)


def best_cut(sentence: MappedText, limit: int) -> int:
    """The length of a first part of at most `limit`: to a clause, a space, or else a syllable.

    The words that say one number stay together if they can.
    """

    def last(place: regex.Pattern[str], earliest: int, keeps_numbers: bool) -> int | None:
        for found in place.finditer(sentence.text, 0, limit + 2):
            cut = found.start()
            if cut < earliest:
                break
            if cut <= limit and not (keeps_numbers and sentence.is_inside_replacement(cut)):
                return cut
        return None

    quarter = max(1, limit // 4)
    return (
        last(_AFTER_CLAUSE, quarter, keeps_numbers=True)
        or last(_BETWEEN_WORDS, quarter, keeps_numbers=True)
        or last(_AT_SPACE, 1, keeps_numbers=True)
        or last(_AFTER_CLAUSE, quarter, keeps_numbers=False)  # As in a long equation.
        or last(_AT_SPACE, 1, keeps_numbers=False)
        or last(_BETWEEN_SYLLABLES, 1, keeps_numbers=False)
        or limit
    )


def in_parts(sentence: MappedText, limit: int) -> Iterator[MappedText]:
    while len(sentence) > limit:
        cut = best_cut(sentence, limit)
        yield sentence[:cut]
        sentence = sentence[cut:]
    yield sentence
