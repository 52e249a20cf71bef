"""Presentation MathML as LaTeX."""

from __future__ import annotations

import regex

from vaak.books.equations import notation
from vaak.books.equations.notation import UnknownNotation
from vaak.books.html.tree import Element, names
from vaak.text.maths.source import is_wide

_ROWS = names("math mrow mstyle mpadded mtd menclose")
_UNSEEN = names("annotation annotation-xml mphantom none maligngroup malignmark")
_FONTS = {"bold": "mathbf", "bold-italic": "mathbf", "double-struck": "mathbb", "script": "mathcal"}


def local_name(element: Element) -> str:
    return element.name.rpartition(":")[2]


def latex_of(element: Element) -> str:
    name, text = local_name(element), element.text if _is_token(element) else ""
    if name in _UNSEEN:
        return ""
    if name in ("mtext", "ms"):
        return notation.words(text)
    if name in ("mi", "mn", "mo"):
        return _token(text, element.get("mathvariant"))
    if name == "mspace":
        return r"\quad " if is_wide(element.get("width")) else " "
    children = [child for child in element.children if isinstance(child, Element)]
    if name in ("semantics", "maction"):
        return "".join(map(latex_of, children[:1]))
    if name == "mtable":
        return notation.table(map(_cells, children))
    if name == "mmultiscripts" and children:
        return _multiscripts(children)
    return _joined(element, [latex_of(child) for child in children], children)


def _is_token(element: Element) -> bool:
    return local_name(element) in ("mi", "mn", "mo", "mtext", "ms")


def _token(text: str, variant: str) -> str:
    symbols = notation.symbols(text)
    is_upright = regex.fullmatch("[A-Za-z ]+", text) and (len(text) > 1 or variant == "normal")
    font = _FONTS.get(variant) or ("mathrm" if is_upright else None)
    if font == "mathrm" and len(text) > 1:  # The space keeps it from the next word.
        return rf"\mathrm{{{symbols}}}\,"
    return rf"\{font}{{{symbols}}}" if font else symbols


def _cells(line: Element) -> list[str]:
    cells = [latex_of(child) for child in line.children if isinstance(child, Element)]
    return cells[1:] + cells[:1] if local_name(line) == "mlabeledtr" else cells


def _joined(element: Element, parts: list[str], children: list[Element]) -> str:
    match local_name(element), parts:
        case "mfrac", [top, bottom]:
            has_bar = not regex.fullmatch(r"0(?:\.0*)?[a-z]*", element.get("linethickness"))
            return notation.fraction(top, bottom, has_bar)
        case "msqrt", _:
            return notation.root(" ".join(parts))
        case "mroot", [inside, order]:
            return notation.root(inside, order)
        case "mover", [base, _] if notation.is_accent(children[1].text):
            return notation.accented(base, children[1].text)
        case "munder", [base, "⏟"]:
            return rf"\underbrace{{{base}}}"
        case "munder", [base, _] if notation.is_accent(children[1].text):
            return base
        case (("msub" | "munder"), [base, below]):
            return notation.scripted(base.removesuffix(r"\,"), below)
        case (("msup" | "mover"), [base, above]):
            return notation.scripted(base.removesuffix(r"\,"), "", above)
        case (("msubsup" | "munderover"), [base, below, above]):
            return notation.scripted(base.removesuffix(r"\,"), below, above)
        case "mfenced", _:
            given = {"open": "(", "close": ")", "separators": ","} | element.attributes
            opening, closing = notation.symbols(given["open"]), notation.symbols(given["close"])
            return opening + notation.symbols(given["separators"].strip()[:1]).join(parts) + closing
        case name, _ if name in _ROWS and (children or not element.size):
            return _row(parts, children)
    raise UnknownNotation


def _row(parts: list[str], children: list[Element]) -> str:
    """Some converters give each digit an element of its own, and they print as one number."""
    row, follows_number = "", False
    for part, child in zip(parts, children, strict=True):
        is_number = local_name(child) == "mn"
        is_joined = not (row and part) or (is_number and follows_number)
        row += part if is_joined else f" {part}"
        follows_number = is_number
    return row


def _multiscripts(children: list[Element]) -> str:
    kinds = [local_name(child) for child in children]
    split = kinds.index("mprescripts") if "mprescripts" in kinds else len(children)
    after, before = ([*map(latex_of, part)] for part in (children[1:split], children[split + 1 :]))
    leading = notation.scripted("", " ".join(before[::2]), " ".join(before[1::2])) if before else ""
    base = latex_of(children[0])
    return leading + notation.scripted(base, " ".join(after[::2]), " ".join(after[1::2]))
