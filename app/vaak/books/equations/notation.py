"""The pieces of LaTeX that every notation is written with."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

import regex

_SPECIAL = regex.compile(r"[{}%#&_$]")
_ACCENTS = {
    **dict.fromkeys("¯‾―_-−\u0304\u0305", "overline"),
    **dict.fromkeys("^ˆ\u0302", "hat"),
    **dict.fromkeys("~˜∼\u0303", "tilde"),
    **dict.fromkeys("˙.\u0307", "dot"),
    **dict.fromkeys("¨\u0308", "ddot"),
    **dict.fromkeys("→⇀\u20d7\u20d1", "vec"),
    **dict.fromkeys("↔\u20e1", "overleftrightarrow"),
    **dict.fromkeys("⏞︷", "overbrace"),
}


class UnknownNotation(Exception):
    """To pass over a part would change what the equation says."""


def symbols(text: str) -> str:
    """Characters such as α and ≤ stay as they are, which is easier on an editor."""
    if regex.search(r"[\p{Co}\ufffd]", text):
        raise UnknownNotation
    text = regex.sub(r"\p{Cf}", "", text).replace("\\", "∖").replace("~", "∼").replace("^", "∧")
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def words(text: str) -> str:
    text = regex.sub(r"[\s\\{}$]+", " ", text)
    return rf"\text{{{text}}}" if text.strip() else " "


def scripted(base: str, below: str = "", above: str = "") -> str:
    is_one = regex.fullmatch(r"\w|\\[A-Za-z]+(?:\{\w+\})?|[\d.]+|[^\\{}]", base.strip())
    scripts = (f"{sign}{{{part}}}" for sign, part in (("_", below), ("^", above)) if part.strip())
    return (base.strip() if is_one else f"{{{base}}}") + "".join(scripts)


def accented(base: str, mark: str) -> str:
    if command := _ACCENTS.get(mark):
        return rf"\{command}{{{base}}}"
    is_combining = len(mark) == 1 and unicodedata.combining(mark)
    return rf"\overset{{{unicodedata.name(mark) if is_combining else mark}}}{{{base}}}"


def is_accent(mark: str) -> bool:
    return mark in _ACCENTS


def root(inside: str, order: str = "") -> str:
    return rf"\sqrt[{order}]{{{inside}}}" if order.strip() else rf"\sqrt{{{inside}}}"


def fraction(top: str, bottom: str, has_bar: bool = True) -> str:
    return rf"\frac{{{top}}}{{{bottom}}}" if has_bar else rf"{{{top} \atop {bottom}}}"


def table(lines: Iterable[Iterable[str]]) -> str:
    body = r" \\ ".join(" & ".join(line) for line in lines)
    return rf"\begin{{matrix}} {body} \end{{matrix}}"
