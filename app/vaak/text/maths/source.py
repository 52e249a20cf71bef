"""Rewrites LaTeX as people type it into the part of it that latex2mathml knows."""

from __future__ import annotations

import unicodedata

import regex

_ARGUMENT = r"\s*(?P<braced>\{(?P<argument>(?:[^{}\\]|\\.|(?&braced))*+)\})"
_TEXT = regex.compile(rf"\\(?:text(?:rm|bf|it|sf|tt|normal|up)?|[mh]box|emph){_ARGUMENT}")
_CHEMISTRY = regex.compile(rf"\\ce{_ARGUMENT}")
_RAISED = regex.compile(r"[⁰¹²³⁴-⁹⁺⁻ⁿ]+")
_LOWERED = regex.compile(r"[₀-₉₊₋ₐ-ₜᵢⱼ]+")
_GAP = regex.compile(
    r"\\[hm]space\*?\s*\{(?P<width>[^{}]*)\}|\\(?:[hm]skip|m?kern)\s*(?P<width>-?[\d.]+ ?[a-z]{2})"
    r"|\\(?:text|[mh]box)\{(?:(?:\\?[ ]|~){3,}+|\s*\\q?quad\s*)\}"
)
_LENGTH = regex.compile(r"\s*(?P<size>\d+\.?\d*|\.\d+)\s*(?P<unit>\\?[a-z]+)\s*")
_POINTS = {"pt": 1, "px": 0.75, "mu": 0.55, "ex": 4.3, "em": 10, "mm": 2.85, "cm": 28.5, "in": 72}
_WIDE_POINTS = 8
_LINES = "align(?:ed)?|gather(?:ed)?|split|eqnarray|multline|flalign|smallmatrix"
_REWRITES = [
    (regex.compile(pattern), new)
    for pattern, new in (
        (r"(?m)(?<![\\\d] ?)%.*\n", " "),
        (r"(?<!\\)%", r"\\%"),
        (r"\\hfill?(?![A-Za-z])|(?:(?:(?<!\\)\\[ ;:]|~)\s*+){3,}+|\u2003", r"\\quad "),
        (rf"\\(?:label|[hv]?phantom|vspace\*?|color|textcolor|cline){_ARGUMENT}", " "),
        (r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}", " "),
        (r"\\begin\{(?:align(?:ed)?at\*?|(?:sub)?array)\}\s*\{[^{}]*\}", r"\\begin{matrix}"),
        (r"\\end\{(?:align(?:ed)?at\*?|(?:sub)?array)\}", r"\\end{matrix}"),
        (rf"\\(begin|end)\{{(?:{_LINES})\*?\}}", r"\\\1{matrix}"),
        (r"\{dcases\}", "{cases}"),
        # latex2mathml drops a last row that ends in an empty cell.
        (r"(?<!\\)&(?=\s*+\\end\{)", r"& \\, "),
        (r"\\\\\[[\d.]+\w\w\]", r"\\\\"),
        # Only the brackets matter, and a writer may leave one without its partner.
        (r"\\(?:left|right|middle|[Bb]igg?[lrm]?)(?![A-Za-z])(?:\s*\.)?", " "),
        (
            r"""(?x)\\(?:(?:display|text|script|scriptscript)style|(?:no)?limits|nonumber|notag
            |hline|boxed|math(?:op|bin|rel|ord|strut)|ensuremath)(?![A-Za-z])""",
            " ",
        ),
        (r"\\(?:operatorname\*?|si|pu|unit)(?![A-Za-z])", r"\\,\\mathrm"),
        (r"\\(?:SI|qty)(\{[^{}]*\})(?=\{)", r"\1\\mathrm"),
        (r"\\(?:bm|pmb|boldsymbol)(?![A-Za-z])", r"\\mathbf"),
        (r"\\([RNZQC])(?![A-Za-z])", r"\\mathbb{\1}"),
        (r"\\arg\s*(?:\\,)?\s*\\(max|min)", r"\\mathrm{arg\1}"),
        (r"\\tag\*?\{([^{}]*)\}", r"\\equationtag\\text{\1}"),
        (r"\^\s*(?:\\circ|\{\s*\\circ\s*\})|\\(?:text)?degree(?![A-Za-z])", "°"),
        (r"(?<=\d)\{([,.])\}(?=\d)", r"\1"),
        (r"(?<=\d)(?:\\[, ]|~)(?=\d{3}(?!\d))", ""),
        (r"\.\s?\.\s?\.", "…"),
        (r":=", "≔"),
        (r"<\s?=", "≤"),
        (r">=", "≥"),
    )
]
_REACTION = [
    (regex.compile(pattern), new)
    for pattern, new in (
        (r"(?<=[A-Za-z)\]])(\d+)", r"_{\1}"),
        (r"\^(\d*[+-])", r"^{\1}"),
        (r"(?<=[A-Za-z)\]}])([+-])(?=[\s(]|$)", r"^{\1}"),
        (r"<=+>+|<-+>", " ⇌ "),
        (r"->\[([^\]]*)\]", r"\\overset{\1}{→}"),
        (r"->", " → "),
        (r"(?<=\s)v(?=\s|$)", "↓"),
        (r"(?<=\s)\^(?=\s|$)", "↑"),
    )
]


def tidied(latex: str) -> str:
    latex = _CHEMISTRY.sub(_reaction, latex)
    latex = _GAP.sub(_gap, latex)
    latex = _TEXT.sub(_text, latex)
    latex = _RAISED.sub(lambda found: f"^{{{_plain(found[0])}}}", latex)
    latex = _LOWERED.sub(lambda found: f"_{{{_plain(found[0])}}}", latex)
    for pattern, new in _REWRITES:
        latex = pattern.sub(new, latex)
    return latex


def is_wide(width: str) -> bool:
    """Whether a space of this width, such as "0.5in", parts two statements."""
    length = _LENGTH.fullmatch(width)
    if length is None:
        return False
    return float(length["size"]) * _POINTS.get(length["unit"], _POINTS["in"]) >= _WIDE_POINTS


def _gap(found: regex.Match[str]) -> str:
    return r"\quad " if found["width"] is None or is_wide(found["width"]) else " "


def _plain(figures: str) -> str:
    return unicodedata.normalize("NFKC", figures)


def _reaction(found: regex.Match[str]) -> str:
    """In the notation of the mhchem package."""
    written = found.captures("argument")[-1]
    for pattern, new in _REACTION:
        written = pattern.sub(new, written)
    return rf"\mathrm{{{written}}}"


def _text(found: regex.Match[str]) -> str:
    """Text may hold mathematics of its own, which is brought out of it."""
    written = found.captures("argument")[-1]
    parts = regex.split(r"(?<!\\)\$|\\[()]|([⁰¹²³⁴-⁹⁻]+)", written)
    words = [regex.sub(r"\\[A-Za-z]+|\\[ ,;!]|[{}~\\]", " ", part) for part in parts[::2]]
    pieces, is_text = [], True
    for as_text, as_typed, power in zip(words, parts[::2], [*parts[1::2], ""], strict=True):
        pieces.append(rf"\text{{{as_text}}}" if is_text and as_typed else as_typed)
        pieces.append(power or "")
        is_text ^= power is None
    return f"{{{''.join(pieces)}}}"
