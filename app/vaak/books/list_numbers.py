"""The number or letter that a word processor shows before each item of a list."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

_WORDS_FORMATS = {"lowerLetter": "a", "upperLetter": "a", "lowerRoman": "i", "upperRoman": "i"}


class Mark(NamedTuple):
    """`kind` is as in HTML's `type`: "1", "a" or "i"."""

    kind: str
    number: int

    @property
    def attributes(self) -> str:
        return f'type="{self.kind}" value="{self.number}"'


class _Count:
    """One list's count at each level."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def next(self, level: int, first: int, restart: int | None = None) -> int:
        number = self._numbers.get(level, first - 1) + 1 if restart is None else restart
        outer = {each: count for each, count in self._numbers.items() if each < level}
        self._numbers = outer | {level: number}
        return number


def _attribute(element: Element | None, name: str = "val") -> str:
    pairs = [] if element is None else element.items()
    return next((value for key, value in pairs if key.endswith(f"}}{name}")), "")


def _integer(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _first(text: str) -> int:
    number = _integer(text)
    return 1 if number is None else number


def _child(parent: Element | None, tag: str, name: str, value: str) -> Element | None:
    children = [] if parent is None else parent.findall(f"{{*}}{tag}")
    return next((each for each in children if _attribute(each, name) == value), None)


def in_docx(body: Element, numbering: Element, styles: Element) -> Iterator[tuple[Element, Mark]]:
    """Lists that share a definition share a count, unless one says where it starts."""
    lists = {_attribute(each, "numId"): each for each in numbering.iterfind("{*}num")}
    definitions = {_attribute(e, "abstractNumId"): e for e in numbering.iterfind("{*}abstractNum")}
    by_style = {_attribute(each, "styleId"): each.find("{*}pPr/{*}numPr") for each in styles}
    counts: dict[str, _Count] = {}
    begun: set[tuple[Element, str]] = set()
    for paragraph in body.iterfind(".//{*}p"):
        place = paragraph.find("{*}pPr/{*}numPr")
        if place is None:
            place = by_style.get(_attribute(paragraph.find("{*}pPr/{*}pStyle")))
        if place is None or (own := lists.get(_attribute(place.find("{*}numId")))) is None:
            continue
        depth = _attribute(place.find("{*}ilvl")) or "0"
        name = _attribute(own.find("{*}abstractNumId"))
        override = _child(own, "lvlOverride", "ilvl", depth)
        level = _child(override, "lvl", "ilvl", depth)
        if level is None:
            level = _child(definitions.get(name), "lvl", "ilvl", depth)
        if level is None:
            continue
        restart = None
        if override is not None and (own, depth) not in begun:
            restart = _integer(_attribute(override.find("{*}startOverride")))
        begun.add((own, depth))
        first = _first(_attribute(level.find("{*}start")))
        number = counts.setdefault(name, _Count()).next(_first(depth), first, restart)
        yield paragraph, Mark(_WORDS_FORMATS.get(_attribute(level.find("{*}numFmt")), "1"), number)


def in_odt(content: Element, styles: Element) -> dict[Element, Mark]:
    """By item. One that has only a bullet is not among them."""
    named = {
        _attribute(style, "name"): style
        for document in (styles, content)
        for style in document.iterfind("*/{*}list-style")
    }
    nested = set(content.iterfind(".//{*}list/*/{*}list"))
    by_id: dict[str, _Count] = {}
    by_style: dict[str, _Count] = {}
    marks: dict[Element, Mark] = {}
    for each in content.iterfind(".//{*}list"):
        if each in nested:
            continue
        style = _attribute(each, "style-name")
        count = by_id.get(_attribute(each, "continue-list") or "no list")
        if count is None and _attribute(each, "continue-numbering") == "true":
            count = by_style.get(style)
        count = by_style[style] = by_id[_attribute(each, "id")] = count or _Count()
        marks.update(_items(each, named.get(style), 1, count))
    return marks


def _items(
    items: Element, style: Element | None, depth: int, count: _Count
) -> Iterator[tuple[Element, Mark]]:
    level = _child(style, "list-level-style-number", "level", str(depth))
    kind = _attribute(level, "num-format").lower()
    for item in items:
        inner = item.findall("{*}list")
        if item.tag.endswith("}list-item") and item[:1] != inner[:1]:  # Else it only indents.
            first = _first(_attribute(level, "start-value"))
            number = count.next(depth, first, _integer(_attribute(item, "start-value")))
            if kind:
                yield item, Mark(kind if kind in ("a", "i") else "1", number)
        for each in inner:
            yield from _items(each, style, depth + 1, count)
