"""What a node or a row is, as far as that decides how it is said."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from vaak.text.maths.nodes import Kind, Node, Row, written
from vaak.text.maths.vocabulary import vocabulary

_FUNCTION_LETTERS = "fghFGHPφψΓσ"
_CONSTANTS = "abcknmrπ"
_ELEMENTS = regex.compile(r"(?:[A-Z][a-z]?)+")
_RAISED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LONGEST_UNIT = 8


def every_node(row: Row) -> Iterator[Node]:
    waiting = list(row)
    while waiting:
        node = waiting.pop()
        yield node
        waiting += (each for part in (*node.parts, node.below, node.above) for each in part)


def is_integer(row: Row) -> bool:
    return len(row) == 1 and written(row).isdecimal() and len(row[0].text) < 10


def is_name(node: Node) -> bool:
    """Of a function or an operator, such as sin or lim."""
    english = vocabulary("en")
    return node.text in english.functions or node.text in english.operators


def is_atom(row: Row) -> bool:
    """One number, letter or word, with no power. Nothing need say where it ends."""
    if len(row) != 1 or row[0].above or is_name(row[0]):
        return False
    node = row[0]
    if node.kind is Kind.ACCENT:
        return is_atom(node.parts[0])
    is_plain = node.kind in (Kind.NUMBER, Kind.LETTER, Kind.WORD)
    return is_plain and (not node.below or is_index(node.below))


def is_signed_atom(row: Row) -> bool:
    return is_atom(row[1:] if row and row[0].sign == "−" else row)


def is_index(row: Row) -> bool:
    """Such as the ij of a matrix's entry."""
    kinds = (Kind.NUMBER, Kind.LETTER, Kind.WORD)
    return all(node.kind in kinds and not node.has_scripts for node in row)


def with_figures_parted(subscript: Row) -> Row:
    """Two numbers side by side in a subscript are two indices, and no product."""
    parted: list[Node] = []
    for node in subscript:
        if parted and parted[-1].kind is node.kind is Kind.NUMBER:
            parted.append(Node(Kind.SPACE, ","))
        parted.append(node)
    return tuple(parted)


def is_product(row: Row) -> bool:
    """Such as 4ac or mv², which is said in one breath."""
    return bool(row) and all(
        node.kind in (Kind.NUMBER, Kind.LETTER, Kind.WORD)
        and not is_name(node)
        and is_index(node.below)
        and (not node.above or is_atom(node.above))
        for node in row
    )


def is_derivative(node: Node) -> bool:
    return (
        node.kind is Kind.FRACTION
        and len(node.parts[1]) > 1
        and all(is_product(part) and part[0].text in ("d", "∂") for part in node.parts)
    )


def is_applied(function: Node, group: Node) -> bool:
    """Whether the brackets hold a function's argument, and not a factor."""
    if group.kind is not Kind.GROUP or group.text != "()" or group.style:
        return False
    if function.kind is Kind.WORD:
        return is_name(function)
    if function.sign in ("′", "″"):
        return True
    inside = group.parts[0]
    is_argument = is_atom(inside) or any(node.sign in (",", "|") for node in inside)
    is_usual = function.text in _FUNCTION_LETTERS and not is_integer(function.above)
    return function.kind is Kind.LETTER and (is_usual or is_argument)


def is_factor(before: Node, group: Node) -> bool:
    """In doubt, as for y(t-1), neither "times" nor "of" is said."""
    if before.kind is not Kind.LETTER:
        return True
    recurs = any(node.text == before.text for node in group.parts[0])
    return group.text == "()" and (recurs or before.text in _CONSTANTS)


def is_formula(node: Node) -> bool:
    """A chemist's, such as NaCl."""
    is_upright = node.kind is Kind.WORD or node.style == "normal"
    return is_upright and bool(_ELEMENTS.fullmatch(node.text)) and node.text not in ("If", "So")


def is_reaction(row: Row) -> bool:
    capitals = [node for node in row if node.text[:1].isupper() and node.text.isascii()]
    has_sum = any(node.sign == "+" for node in row)
    has_formula = any(is_formula(node) or is_integer(node.below) for node in capitals)
    has_arrow = any(node.sign in ("→", "⇌") for node in row)
    return has_arrow and len(capitals) > 1 and (has_sum or has_formula)


def is_vector(node: Node | None) -> bool:
    if node is None:
        return False
    return (
        node.style == "bold" or node.text == "∇" or (node.kind is Kind.ACCENT and node.text in "→^")
    )


def possible_units(row: Row) -> Iterator[tuple[int, str]]:
    """How many of its first nodes could be a unit, and their text. The longest comes first."""
    texts: list[str] = []
    for node in row[:_LONGEST_UNIT]:
        is_upright = node.kind is Kind.WORD or node.style == "normal" or node.text in ("Ω", "μ")
        power = written(node.above)
        is_part = is_upright or node.sign in ("/", "⋅", "°")
        if not is_part or node.below or not regex.fullmatch(r"(?:−?[1-9])?", power):
            break
        texts.append(node.text + power.translate(_RAISED))
    for count in range(len(texts), 0, -1):
        yield count, regex.sub(r" ?/ ?|(?<=[μ°]) ", lambda f: f[0].strip(), " ".join(texts[:count]))
