"""Simple inline LaTeX, as the plain signs that the reading rules know."""

import regex
from pylatexenc.latex2text import LatexNodes2Text

_CONVERTER = LatexNodes2Text()
_DEEPEST = 20


def plain_formula(latex: str) -> str:
    if latex.count("{") + latex.count("\\") > 2 * _DEEPEST:  # The converter recurses.
        return regex.sub(r"[\\{}_]", " ", latex)
    braced = regex.sub(r"\\[dt]?frac\{([^{}]*[-+][^{}]*)\}", r"\\frac{(\1)}", latex)
    try:
        text: str = _CONVERTER.latex_to_text(regex.sub(r"\^\{?\\circ\}?", "°", braced))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):  # A command lacks a part.
        text = regex.sub(r"[\\{}]", " ", latex)
    text = regex.sub(r"(?<!\d)/|/(?!\d)", "÷", text).translate(str.maketrans("-·*_", "−×× "))
    return " ".join(regex.sub(r"[+=<>≤≥≠−×÷]", r" \g<0> ", text).split())
