"""LaTeX as nodes. latex2mathml parses it, and this undoes what is only layout."""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

import regex
from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element

from vaak.text.maths.grouping import grouped
from vaak.text.maths.nodes import Kind, Node, Row, UnreadableEquation, written
from vaak.text.maths.source import is_wide, tidied
from vaak.text.maths.vocabulary import vocabulary

# Its errors have no common base, and it trips over some broken input before it can name the fault.
_FAULTS: tuple[type[Exception], ...] = (
    *(each for each in vars(exceptions).values() if isinstance(each, type)),
    *(LookupError, ValueError, TypeError, AttributeError, StopIteration, RuntimeError),
)
# A definition could expand without limit, and a diagram has no reading.
_REFUSED = regex.compile(
    r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|DeclareMathOperator|xymatrix)(?![a-z])"
    r"|\\begin\{(?![pbBvV]?matrix\*?\}|cases\})"
)
_BALANCED = regex.compile(r"(?s)((?:[^{}\\]++|\\.|\{(?1)\})*+)\\?")
_VARIANTS = {
    "−": "-–‐",
    "⋅": "·∙•",
    "∗": "*⋆",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "≈": "≃",
    "≔": "≝≜",
    "∼": "~",
    "→": "⟶",
    "←": "⟵",
    "⇒": "⟹",
    "⇐": "⟸",
    "⇔": "⟺",
    "↔": "⟷",
    "↦": "⟼",
    "⇌": "⇋⇄",
    "…": "⋯⋮⋱",
    "∖": "⧵\\",
    "|": "∣",
    "⊥": "⟂",
    "′": "'’",
    "/": "⁄∕",
    ":": "∶",
    "△": "▵",
    "□": "◻",
    "∅": "⌀",
    "∘": "◦",
    "Δ": "∆",
    "⟨": "〈〈",
    "⟩": "〉〉",
}
_USUAL = str.maketrans({each: usual for usual, variants in _VARIANTS.items() for each in variants})
_ACCENTS = {
    **dict.fromkeys("¯―‾−_", "¯"),
    **dict.fromkeys("^ˆ", "^"),
    **dict.fromkeys("∼˜", "~"),
    **dict.fromkeys("⌢⏜", "⌢"),
    **{mark: mark for mark in "˙¨→↔"},
}
_BRACES = ("⏞", "⏟", "︷", "︸")
_STYLES = ("bold", "script", "double-struck")
_SCRIPTS = {
    **dict.fromkeys(("msub", "munder"), ("below",)),
    **dict.fromkeys(("msup", "mover"), ("above",)),
    **dict.fromkeys(("msubsup", "munderover"), ("below", "above")),
}


def parsed(latex: str) -> Row:
    source = tidied(latex)
    if _REFUSED.search(source) or not _BALANCED.fullmatch(source):
        raise UnreadableEquation
    if not source.strip():
        return ()
    try:
        element = convert_to_element(source)
    except _FAULTS:
        raise UnreadableEquation from None
    return _row([element])


def _row(elements: Iterable[Element]) -> Row:
    return grouped([node for element in elements for node in _nodes(element)])


def _parts(element: Element, count: int) -> list[Element]:
    if len(element) != count:
        raise UnreadableEquation
    return list(element)


def _nodes(element: Element) -> Iterator[Node]:
    match element.tag:
        case "mi" | "mn" | "mo" | "mtext":
            yield from _tokens(element)
        case "mspace":
            yield Node(Kind.SIGN, ";") if element.get("linebreak") else _space(element)
        case "mfrac":
            kind = Kind.BINOMIAL if element.get("linethickness") == "0" else Kind.FRACTION
            yield Node(kind, parts=tuple(_row([part]) for part in _parts(element, 2)))
        case "msqrt":
            yield Node(Kind.ROOT, parts=(_row(element), ()))
        case "mroot":
            yield Node(Kind.ROOT, parts=tuple(_row([part]) for part in _parts(element, 2)))
        case "mtable" if not len(element):
            raise UnreadableEquation
        case "mtable":
            lines = (tuple(Node(Kind.GROUP, parts=(_row(c),)) for c in line) for line in element)
            yield Node(Kind.TABLE, parts=tuple(lines))
        case tag if tag in _SCRIPTS:
            yield from _scripted(element)
        case _:
            for child in element:
                yield from _nodes(child)


def _space(element: Element) -> Node:
    return Node(Kind.SPACE, "," if is_wide(element.get("width", "")) else "")


def _scripted(element: Element) -> Iterator[Node]:
    places = _SCRIPTS[element.tag]
    base, *rest = _parts(element, 1 + len(places))
    scripts = {place: _row([part]) for place, part in zip(places, rest, strict=True)}
    below, above = scripts.get("below", ()), scripts.get("above", ())
    mark = written(below or above) if element.tag in ("mover", "munder") else ""
    if mark in _ACCENTS and above:
        yield Node(Kind.ACCENT, _ACCENTS[mark], (_row([base]),))
    elif mark in _BRACES:
        yield Node(Kind.GROUP, "()", (_row([base]),), style="braced")
    else:
        nodes = list(_nodes(base))
        yield from nodes
        if mark not in _ACCENTS:  # That would be an underline.
            yield Node(Kind.SCRIPTS, "" if nodes else "alone", below=below, above=above)


def _tokens(element: Element) -> Iterator[Node]:
    text = " ".join(html.unescape(element.text or "").split())
    if element.tag == "mtext" and "\\" in text:  # A command stood where text was due.
        raise UnreadableEquation
    if text == "⧸":
        yield Node(Kind.SIGN, "not")
    elif regex.fullmatch(r"\d*\.?\d+", text):
        yield Node(Kind.NUMBER, unicodedata.normalize("NFKC", text))
    elif element.tag == "mtext" and not regex.fullmatch(r"[^\p{L}\p{M}]|[A-Za-z]", text):
        yield Node(Kind.WORD, text) if text else Node(Kind.SPACE)
    elif regex.fullmatch(r"\\?[A-Za-z ]{2,}", text):
        yield Node(Kind.WORD, regex.sub(r"[\\ ]", "", text))
    elif text != "&":
        style = "normal" if element.tag == "mtext" else element.get("mathvariant", "")
        characters = regex.sub(r"\\(?=.)|[\p{Cf}\s]", "", text).translate(_USUAL)
        yield from (_character(each, style) for each in characters)


def _character(character: str, variant: str) -> Node:
    english = vocabulary("en")
    if character in english.functions:
        return Node(Kind.WORD, character)
    if character in english.symbols or character in "ℏℓ":
        return Node(Kind.LETTER, character.replace("ℓ", "l"))
    plain = unicodedata.normalize("NFKC", character)
    if plain.isdecimal():
        return Node(Kind.NUMBER, plain)
    if not regex.fullmatch(r"[\p{L}\p{M}]", plain) or character in _ACCENTS:
        return Node(Kind.SIGN, character)
    described = f"{variant} {unicodedata.name(character, '').lower()}"
    style = next((each for each in _STYLES if each in described), variant)
    return Node(Kind.LETTER, plain, style=style if style in (*_STYLES, "normal") else "")
