"""Marks the names of products, teams, laws and places, in which a letter is only a letter."""

from __future__ import annotations

from collections.abc import Sequence

import regex

from vaak.text.reading.cues import FIGURE, LITTLE, Token

PRODUCT = "product"
# Such a word is followed by its one number, as in "Section 15L" and "Flat 5L".
_NUMBERED = ("law", "address", "series", "team")
_COUNTED = frozenset({"scale", "counted", "currency", "month", "period"})
_LONGEST_NAME = 8
_LONGEST_MODEL_NUMBER = 4
_GAPS = ("", " ", "-", "–", " -", "+")
_BRAND_SPELLING = regex.compile(r"[a-z]{1,2}[A-Z][A-Za-z]{2,}|(?:[A-Z][a-z]{2,}){2}")
_YEAR = regex.compile(r"(?:19|20)\d\d")


def names_in(tokens: Sequence[Token], text: str, is_headline: bool) -> dict[int, str]:
    """The kind of name that each token goes on, by the token's start."""
    marked: dict[int, str] = {}
    kind, length = None, 0
    for place, token in enumerate(tokens):
        around = tokens[max(0, place - 1) : place + 2]
        if kind and length < _LONGEST_NAME and _goes_on(kind, around, text, is_headline):
            marked[token.start] = kind
            length += 1
        else:
            kind, length = _opened_by(token), 1
    return marked


def _opened_by(token: Token) -> str | None:
    is_brand = PRODUCT in token.cues and not token.text.islower()
    if is_brand or (_BRAND_SPELLING.fullmatch(token.text) and "unit" not in token.cues):
        return PRODUCT
    return next((kind for kind in _NUMBERED if kind in token.cues), None)


def _goes_on(kind: str, around: Sequence[Token], text: str, is_headline: bool) -> bool:
    previous, token, *rest = around
    gap = text[previous.end : token.start]
    if gap not in _GAPS:
        return False
    if FIGURE in token.cues:
        following = rest[0] if rest and text[token.end : rest[0].start] in ("", " ") else None
        if "," in token.text or text.startswith("%", token.end):
            return False
        if kind == PRODUCT:
            return not gap or _is_model_number(token, following)
        return FIGURE not in previous.cues and (kind == "law" or not _counts(following))
    return not gap or (kind == PRODUCT and _is_model_word(token, is_headline))


def _counts(following: Token | None) -> bool:
    if following is None or len(following.text) == 1:
        return False
    return "unit" in following.cues or not _COUNTED.isdisjoint(following.cues)


def _is_model_number(token: Token, following: Token | None) -> bool:
    is_plural = following is not None and "plural" in following.cues
    is_short = len(token.text) <= _LONGEST_MODEL_NUMBER
    return is_short and not (_counts(following) or is_plural or _YEAR.fullmatch(token.text))


def _is_model_word(token: Token, is_headline: bool) -> bool:
    """In a headline every word has a capital, so only a listed one goes on with a name."""
    word = token.text
    if not word.isascii() or "month" in token.cues:
        return False
    if "currency" in token.cues:
        return word.isupper() and len(word) == 2  # Octavia RS.
    if "model" in token.cues or PRODUCT in token.cues or len(word) == 1:
        return True
    if not LITTLE.isdisjoint(token.cues) or "amount" in token.cues:
        return False
    return (word.isupper() and len(word) <= 3) or (word.istitle() and not is_headline)
