"""MathML's fractions, powers and roots as plain signs, so that 1/2 is not read as 12."""

from __future__ import annotations

from vaak.books.html.tree import Element

_FORMS = {"mfrac": "{}/{}", "msup": "{}^{}", "msub": "{} {}"}


def formula_of(formula: Element) -> str:
    """Built from the inside out, as a formula may be of any depth."""
    parts: list[list[str]] = [[]]
    for node, opens in formula.walk(()):
        if isinstance(node, str):
            parts[-1] += node.split()
        elif node is not formula and opens:
            parts.append([])
        elif node is not formula:
            inner = parts.pop()
            parts[-1].append(_joined(node.name, inner))
    return _joined(formula.name, parts[-1])


def _joined(name: str, parts: list[str]) -> str:
    if name in _FORMS and len(parts) == 2:
        return _FORMS[name].format(*map(_grouped, parts))
    return f"√{_grouped(' '.join(parts))}" if name == "msqrt" else " ".join(parts)


def _grouped(part: str) -> str:
    return f"({part})" if " " in part else part
