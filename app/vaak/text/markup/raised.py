"""What a superscript or a subscript means, by the text that it follows."""

from __future__ import annotations

from typing import Literal, NamedTuple

import regex

_RAISED = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_PRICE = regex.compile(r"(?:\p{Sc}|\bRs\.?) ?\d[\d,]*(?P<point>\.)?\Z")
_BASE = regex.compile(r"(?:[\d)\]₀-₉]|(?<![A-Za-z])[A-Za-z]{1,2}|\p{Greek}|sin|cos|tan)\Z")
_SHORTENED = regex.compile(r"\b(?:[MD]rs?|St|Nos?|Mc|Wm|ye|Mme|Mlle|[1I]er|\d+[eoa]|[A-Za-z]th)\Z")
_ENDING = regex.compile(r"(?i)st|nd|rd|th|tm|[®™℠]|[^\p{Latin}\p{Greek}\p{Common}]+")
_EXPRESSION = regex.compile(r"(?!.*[a-z]{4})[\w+−–/().×*′=, -]+")


class Meaning(NamedTuple):
    """`words` join the text before them. An `equation` is LaTeX, and a `mark` is a note's."""

    kind: Literal["words", "equation", "mark"]
    text: str


def of_superscript(before: str, raised: str) -> Meaning:
    raised = raised.strip()
    if regex.fullmatch(r"[0-9]{2}", raised) and (price := _PRICE.search(before)):
        return Meaning("words", raised if price["point"] else f".{raised}")
    if regex.fullmatch(
        r"[-−–]? ?[0-9]{1,3}", raised
    ):  # The reading rules tell a power from a mark.
        return Meaning("words", raised.replace(" ", "").translate(_RAISED))
    if raised in ("o", "O", "°", "º") and before[-1:].isdigit():
        return Meaning("words", "°")
    if _ENDING.fullmatch(raised) or _SHORTENED.search(before + raised):
        return Meaning("words", raised)
    is_list = regex.fullmatch(r"\d+(?:[,–] ?\d+)+|\*+|[†‡§]", raised)
    is_charge = regex.fullmatch(r"\d?[-−–+]", raised) and before[-1:].isalnum()
    if is_charge or (_BASE.search(before) and _EXPRESSION.fullmatch(raised) and not is_list):
        return Meaning("equation", f"^{{{raised}}}")
    if is_list or (regex.fullmatch("[a-z]", raised) and before.strip()):
        return Meaning("mark", raised)
    return Meaning("words", f" {raised}" if before[-1:].isalnum() else raised)


def of_subscript(before: str, lowered: str) -> Meaning:
    lowered = lowered.strip()
    if regex.fullmatch(r"[0-9]{1,3}", lowered) and not regex.search(r"(?:\d|log)\Z", before):
        return Meaning("words", lowered.translate(_LOWERED))
    if before[-1:].strip() and regex.fullmatch(r"[\w+−–,. -]+", lowered):
        return Meaning("equation", f"_{{{lowered}}}")
    return Meaning("words", f" {lowered}")


def of_fraction(before: str, top: str, bottom: str) -> Meaning:
    """A superscript, a stroke and a subscript."""
    top, bottom = top.strip(), bottom.strip()
    is_proper = regex.fullmatch(r"\d\d?/\d\d?", f"{top}/{bottom}") and int(top) < int(bottom)
    if is_proper and regex.search(r"\d ?\Z", before):
        return Meaning("words", f" {top}/{bottom}")
    return Meaning("equation", rf"\frac{{{top}}}{{{bottom}}}")
