"""Simple inline LaTeX, as the plain signs that the reading rules know."""

import regex
from pylatexenc.latex2text import LatexNodes2Text

# It stands for an equation that a book's reader could not make out.
UNREADABLE = r"\unreadable"
_CONVERTER = LatexNodes2Text()
_DEEPEST = 20
_COMMAND = regex.compile(r"\\([A-Za-z]+)")
_LAYOUT = regex.compile(
    r"left|right|[Bb]igg?[lr]?|\w+style|(?:no)?limits|math\w+|boxed|operatorname"
)


def _named_if_unknown(command: regex.Match[str]) -> str:
    """The converter would drop it."""
    is_known = _CONVERTER.latex_context.get_macro_spec(command[1]) or _LAYOUT.fullmatch(command[1])
    return command[0] if is_known else f" {command[1]} "


def plain_formula(latex: str) -> str:
    if latex.count("{") + latex.count("\\") > 2 * _DEEPEST:  # The converter recurses.
        return regex.sub(r"[\\{}_]", " ", latex)
    braced = regex.sub(r"\\[dt]?frac\{([^{}]*[-+][^{}]*)\}", r"\\frac{(\1)}", latex)
    braced = _COMMAND.sub(_named_if_unknown, braced)
    try:
        text: str = _CONVERTER.latex_to_text(regex.sub(r"\^\{?\\circ\}?", "°", braced))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):  # A command lacks a part.
        text = regex.sub(r"[\\{}]", " ", latex)
    text = regex.sub(r"(?<!\d)/|/(?!\d)", "÷", text).translate(str.maketrans("-·*_", "−×× "))
    return " ".join(regex.sub(r"[+=<>≤≥≠−×÷]", r" \g<0> ", text).split())


def delimited(latex: str) -> str:
    """An equation as it is written in markdown."""
    return f"${' '.join(latex.split())}$"
