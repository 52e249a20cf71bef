"""Decides the language and the spelling of all of a text's Latin words together (Viterbi).

Each stretch of the text is either English, perhaps with an Indian word as a guest, or an Indian
language that borrows English words freely. The two differ most in their little words: "is" and
"the" are seldom borrowed, so among Hindi they are इस and थे. Scores are natural logs.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from vaak.text.latin.spellings import (
    Spelling,
    english_score,
    is_in_both_languages,
    listed_english_score,
    spellings,
    vocabulary,
)
from vaak.text.latin.tokens import Shape, Token
from vaak.text.latin.vocabulary import EDGE, ENGLISH, Vocabulary

# The costs of changing between the two kinds of stretch.
_SWITCH, _SWITCH_AT_EDGE = 8.0, 2.0
_NEIGHBOUR_WEIGHT = 0.8
_BORROWING, _BORROWING_UNLISTED = 0.8, 3.0
_BORROWING_LOOKALIKE = 1.5  # Among Hindi, papa is seldom the English word.
_TELLING = 2.5  # A word tells of an Indian sentence if it leads its English reading by this.
# An English word above the first score is a little one, and is borrowed with at most the second.
_LITTLE, _BORROWED_LITTLE = -6.9, -8.0
# A guest in English is never likelier than this, and has this cost unless it is a name.
_LIKELIEST_GUEST, _GUEST = -9.0, 4.5
# A common English word is taken for an Indian one only if it is short, and fits that well.
_COMMON_ENGLISH, _LONGEST_LIKENESS, _WORST_FIT_OF_ENGLISH = -11.5, 6, -3.0
_USUAL_FIT = -1.5
# Capitals may be any initials. This is the cost of that, and of each letter.
_ACRONYM, _ACRONYM_LETTER, _LONGEST_ACRONYM = 2.0, 3.0, 4


class _Demand(NamedTuple):
    """What a word of some shape needs to be respelt."""

    cost: float
    worst_fit: float
    may_be_unlisted: bool = True
    least_score: float = -math.inf


_DEMANDS = {
    Shape.SMALL: _Demand(0, -12),
    Shape.OPENING: _Demand(0, -8),
    Shape.NAME: _Demand(0.5, -6),
    Shape.SHOUTED: _Demand(1, -6),
    Shape.ACRONYM: _Demand(3, -3, may_be_unlisted=False),
    Shape.AMONG_INDIAN: _Demand(4, -3, may_be_unlisted=False),
}


class Reading(NamedTuple):
    """One way to take a token. With no `spelling`, it stays as it was written."""

    spelling: str | None
    score: float
    is_in_english: bool
    row: int | None = None


def readings_of(tokens: Sequence[Token], code: str, doubt: float = 0.0) -> list[Reading]:
    """One for each token. `doubt` is a further cost for each stretch that is not English."""
    words = vocabulary(code)
    edge = words.row(EDGE)
    edges = [Reading(None, 0, True, edge), Reading(None, 0, False, edge)]
    columns = [edges, *_columns(tokens, code), edges]
    totals = [0.0, -doubt]
    came_from: list[list[int]] = []
    for earlier, column in pairwise(columns):
        best = [
            max(
                (total + _step(first, second, words, doubt), index)
                for index, (total, first) in enumerate(zip(totals, earlier, strict=True))
            )
            for second in column
        ]
        totals = [total + each.score for (total, _), each in zip(best, column, strict=True)]
        came_from.append([index for _, index in best])
    chosen, index = [], totals.index(max(totals))
    for column, indices in zip(columns[-2:0:-1], reversed(came_from), strict=False):
        index = indices[index]
        chosen.append(column[index])
    return chosen[::-1]


def _step(first: Reading, second: Reading, words: Vocabulary, doubt: float) -> float:
    if first.is_in_english and second.is_in_english:
        return 0.0
    if first.is_in_english == second.is_in_english:
        attraction = _NEIGHBOUR_WEIGHT * words.attraction(first.row, second.row)
        # Or a run of English words would be likelier as borrowed ones.
        return min(attraction, _BORROWING / 2) if first.row == second.row else attraction
    # Only an edge has a row in English.
    cost = _SWITCH_AT_EDGE if first.is_in_english and first.row is not None else _SWITCH
    if first.is_in_english:
        return _NEIGHBOUR_WEIGHT * words.attraction(first.row, second.row) - cost - doubt
    return -(_SWITCH_AT_EDGE if first.row == words.row(EDGE) else _SWITCH)


def _columns(tokens: Sequence[Token], code: str) -> Iterator[list[Reading]]:
    """Words such as "use" and "or" are not enough to make a sentence Indian."""
    for _, group in groupby(tokens, lambda token: token.sentence):
        sentence = list(group)
        may_be_indian = any(_is_telling(token, code) for token in sentence)
        for place, token in enumerate(sentence):
            choices = _choices(sentence, place, code)
            is_open = may_be_indian or not token.is_latin
            yield [each for each in choices if is_open or not each.spelling]


def _is_telling(token: Token, code: str) -> bool:
    if not token.is_latin:
        return False
    english = _as_english(token)
    least = max(english + _TELLING, _LIKELIEST_GUEST if token.shape is Shape.NAME else -math.inf)
    return any(each.score > least for each in _as_indian(token, code, english))


def _choices(tokens: Sequence[Token], place: int, code: str) -> Iterator[Reading]:
    token, words = tokens[place], vocabulary(code)
    if not token.is_latin:
        row = words.row(token.text)
        yield Reading(None, 0, False, row)
        cost = _GUEST if token.shape is Shape.INDIAN else 0
        yield Reading(None, -cost, True, row if token.text == EDGE else None)
        return
    english = _as_english(token)
    own = [] if _is_in_a_set_phrase(tokens, place) else _as_indian(token, code, english)
    yield _in_english(token, english, own)
    neighbours = [*tokens[max(0, place - 1) : place], *tokens[place + 1 : place + 2]]
    is_in_a_phrase = any(each.is_latin and _is_little(each, code) for each in neighbours)
    borrowed = _BORROWED_LITTLE if english > _LITTLE and not is_in_a_phrase else english
    if token.shape is not Shape.ACRONYM and vocabulary("en").row(token.text.lower()) is None:
        borrowed -= _BORROWING_UNLISTED
    if own and is_in_both_languages(token.text.lower(), code):
        borrowed -= _BORROWING_LOOKALIKE
    yield Reading(None, borrowed - _BORROWING, False, words.row(ENGLISH))
    yield from (Reading(each.text, each.score, False, each.row) for each in own)


def _is_in_a_set_phrase(tokens: Sequence[Token], place: int) -> bool:
    """Such as "main road" and "face to face"."""
    starts, ends = range(max(0, place - 1), place + 1), range(place + 1, place + 3)
    runs = (tokens[start:end] for start in starts for end in ends)
    phrases = (" ".join(each.text for each in run).lower() for run in runs if len(run) > 1)
    return any(vocabulary("en").row(each) is not None for each in phrases)


def _is_little(token: Token, code: str) -> bool:
    """Whether it is one of the little words of English, and of English alone."""
    english = _as_english(token)
    if english <= _LITTLE:
        return False
    return all(each.score < _LIKELIEST_GUEST for each in _as_indian(token, code, english))


def _as_english(token: Token) -> float:
    score = english_score(token.text.lower())
    if token.text.isupper() and len(token.text) <= _LONGEST_ACRONYM:
        return max(score, -_ACRONYM - _ACRONYM_LETTER * len(token.text))
    return score


def _as_indian(token: Token, code: str, english: float) -> list[Spelling]:
    demand = _demand(token, english)
    if demand is None:
        return []
    return [
        each._replace(score=each.score - demand.cost)
        for each in spellings(token.text.lower(), code)
        if each.fit > demand.worst_fit
        and each.score > demand.least_score
        and (demand.may_be_unlisted or each.row is not None)
        and not _is_brand_mistaken(token, each)
    ]


def _is_brand_mistaken(token: Token, spelling: Spelling) -> bool:
    """Kia is not क्या, though some people type it so."""
    is_everyday = spelling.score - spelling.fit > _LIKELIEST_GUEST
    if not (token.shape is Shape.NAME and is_everyday and spelling.fit < _USUAL_FIT):
        return False
    typed = token.text.lower()
    return vocabulary("en").row(typed) is not None and english_score(typed) < _COMMON_ENGLISH


def _demand(token: Token, english: float) -> _Demand | None:
    """There is none that could be met if the word is surely English, or an initial."""
    typed, demand = token.text, _DEMANDS[token.shape]
    if "'" in typed or (token.shape is Shape.AMONG_INDIAN and not typed.islower()):
        return None
    if token.shape is Shape.ACRONYM and typed.isupper() and len(typed) < _LONGEST_ACRONYM:
        is_initials = len(typed) == 1 or listed_english_score(typed.lower()) > _COMMON_ENGLISH
        return None if is_initials else demand._replace(least_score=_LITTLE)
    if token.shape is Shape.SHOUTED and len(typed) <= _LONGEST_ACRONYM:
        demand = demand._replace(may_be_unlisted=False)
    if english <= _COMMON_ENGLISH:
        return demand
    return (
        demand._replace(worst_fit=_WORST_FIT_OF_ENGLISH)
        if len(typed) <= _LONGEST_LIKENESS
        else None
    )


def _in_english(token: Token, english: float, own: list[Spelling]) -> Reading:
    """A name is left to the voice, and so is a word that is in no list."""
    if not own:
        return Reading(None, english, True)
    cost = 0 if token.shape is Shape.NAME else _GUEST
    guest = min(own[0].score, _LIKELIEST_GUEST) - cost
    is_respelt = guest > english and token.shape is Shape.SMALL and own[0].row is not None
    return Reading(own[0].text if is_respelt else None, max(english, guest), True)
