"""The mark that each item of a list is given."""

from __future__ import annotations

import regex

from vaak.books.html.tree import Element
from vaak.books.numerals import lettered, roman

_STYLE = regex.compile(r"(?i)list-style(?:-type)?: *(?:lower|upper)-(alpha|latin|roman)")


class Numbering:
    def __init__(self, element: Element) -> None:
        self._element = element
        self._step = -1 if "reversed" in element.attributes else 1
        items = sum(isinstance(each, Element) and each.name == "li" for each in element.children)
        self._next = element.number("start", 1 if self._step > 0 else items)

    def mark(self, item: Element) -> str:
        """A letter is a capital, so that "a" is not taken for a word, nor "i" for a numeral."""
        if self._element.name != "ol":
            return "* "
        number = item.number("value", self._next)
        self._next = number + self._step
        match _kind(item) or _kind(self._element):
            case "a" | "alpha" | "latin":
                return f"* ({lettered(number)}) "
            case "i" | "roman":
                return f"* ({roman(number)}) "
        return f"{number}. "


def _kind(element: Element) -> str:
    style = _STYLE.search(element.get("style"))
    return (style[1] if style else element.get("type")).lower()
