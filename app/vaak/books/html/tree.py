"""HTML as a tree whose elements know what they hold, and whether they were ever closed.

An element that was never closed seems to hold all that follows it, so it must not be left out.
Nothing here recurses or searches, as a book may be one file of any length or depth.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import islice

import regex
from bs4.dammit import EncodingDetector

from vaak.decoding import decode_text


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li main menu nav ol p pre section "
    "summary table td th tr ul"
)
_PARTS_WORDS = BLOCKS | names("br button option text desc title")
_EMPTY = names("area base br col embed hr img input link meta param source track wbr")
_CODE = names("script style")
# The elements whose end tag is optional, and the start tags that end them.
_ENDED_BY = {
    "p": BLOCKS,
    "head": BLOCKS,
    "li": names("li"),
    "tr": names("tr tbody tfoot"),
    "caption": names("colgroup thead tbody tr"),
    "colgroup": names("colgroup thead tbody tr"),
    **dict.fromkeys(("thead", "tbody", "tfoot"), names("tbody tfoot")),
    "option": names("option"),
    **dict.fromkeys(("dd", "dt"), names("dd dt")),
    **dict.fromkeys(("rt", "rp"), names("rt rp rb")),
    **dict.fromkeys(("td", "th"), names("td th tr tbody tfoot")),
}
# Old pages leave these open, and the end of a paragraph or a cell then ends them.
_STYLES = names("b big em font i small strong tt u")
_MOST_OPEN_STYLES = 20
# The parser takes all that follows one of these for its content, until it meets the closing.
_SWALLOWING = {
    "-->": "!--",
    "]]>": r"!\[CDATA\[",
    **{
        f"</{name}": rf"{name}\b(?![^<>]*/>)"
        for name in ("script", "style", "title", "textarea", "iframe", "xmp")
    },
}
_ELSEWHERE = regex.compile(r"(?i)\s*(?:[a-z][a-z\d+.-]*:|/)")


@dataclass(eq=False, slots=True)
class Element:
    """The counts are of all that it holds, and of itself. White space is not counted as `size`."""

    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Element | str] = field(default_factory=list)
    is_closed: bool = False
    size: int = 0
    linked_size: int = 0
    links: int = 0
    inward_links: int = 0
    items: int = 0
    headings: int = 0
    tables: int = 0

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def words_of(self, *attributes: str) -> list[str]:
        return " ".join(map(self.get, attributes)).lower().split()

    def number(self, attribute: str, default: int) -> int:
        value = self.get(attribute).strip()
        return int(value) if regex.fullmatch(r"-?[0-9]{1,9}", value) else default

    @property
    def text(self) -> str:
        pieces = (
            node if isinstance(node, str) else " " * (node.name in _PARTS_WORDS)
            for node, _ in self.walk()
        )
        return " ".join("".join(pieces).split())

    def walk(self, skipped: Container[Element] = ()) -> Iterator[tuple[Element | str, bool]]:
        """Each text, and each element twice: with True as it opens, and False as it closes.

        It does not enter an element that is in `skipped` once its opening has been handled.
        """
        waiting: list[tuple[Element | str, bool]] = [(self, True)]
        while waiting:
            node, opens = waiting.pop()
            yield node, opens
            if opens and isinstance(node, Element):
                waiting.append((node, False))
                if node not in skipped:
                    waiting += ((child, True) for child in reversed(node.children))

    def elements(self, *wanted: str, skipped: Container[Element] = ()) -> Iterator[Element]:
        for node, opens in self.walk(skipped):
            if opens and isinstance(node, Element) and (not wanted or node.name in wanted):
                yield node

    def first(self, name: str) -> Element | None:
        return next(self.elements(name), None)


def parse(markup: bytes | str, name: object = "The page") -> Element:
    if isinstance(markup, bytes):
        declared = EncodingDetector.find_declared_encoding(markup, is_html=True)
        markup = decode_text(markup, name, declared)
    for closing, opening in _SWALLOWING.items():
        last = regex.search(f"(?ir){regex.escape(closing)}", markup)
        end = last.end() if last else 0
        markup = markup[:end] + regex.sub(f"(?i)<(?={opening})", "&lt;", markup[end:])
    builder = _Builder()
    builder.feed(regex.sub(r"(?i)<(?=!\[(?!CDATA\[|if\b|endif\b))", "&lt;", markup))
    return builder.finish()


class _Builder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._open = [Element("", is_closed=True)]
        self._open_names: Counter[str] = Counter()

    def finish(self) -> Element:
        self.close()
        while len(self._open) > 1:
            self._end(is_closed=False)
        return self._open[0]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while ended := self._ended_by(tag):
            while self._open[-1] is not ended:
                self._end(is_closed=False)
            self._end(is_closed=True)
        element = Element(tag, {name: value or "" for name, value in attrs})
        self._open[-1].children.append(element)
        self._open.append(element)
        self._open_names[tag] += 1
        if tag in _EMPTY:
            self._end(is_closed=True)

    def _ended_by(self, tag: str) -> Element | None:
        for element in islice(reversed(self._open), _MOST_OPEN_STYLES):
            if element.name not in _STYLES:
                return element if tag in _ENDED_BY.get(element.name, ()) else None
        return None

    def handle_endtag(self, tag: str) -> None:
        if self._open_names[tag]:
            while (name := self._open[-1].name) != tag:
                self._end(is_closed=name in _ENDED_BY)
            self._end(is_closed=True)
        elif tag == "p":
            self.handle_startendtag(tag, [])

    def handle_data(self, data: str) -> None:
        element = self._open[-1]
        if element.name not in _CODE:
            element.children.append(data)
            element.size += sum(map(len, data.split()))
        elif element.get("type").startswith("math/tex"):
            element.attributes["source"] = element.get("source") + data

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def handle_comment(self, data: str) -> None:
        """Some versions of Python give a CDATA section as a comment."""
        if data.startswith("[CDATA["):
            self.unknown_decl(data[1:].removesuffix("]]"))

    def _end(self, is_closed: bool) -> None:
        element = self._open.pop()
        self._open_names[element.name] -= 1
        element.is_closed = is_closed
        if element.name == "a" and element.get("href") and is_closed:
            element.linked_size, element.links = element.size, 1
            element.inward_links = int(not _ELSEWHERE.match(element.get("href")))
        element.items += element.name in ("li", "tr") and element.size > 0
        element.headings += element.name in HEADINGS
        element.tables += element.name == "table"
        parent = self._open[-1]
        parent.size += element.size
        parent.linked_size += element.linked_size
        parent.links += element.links
        parent.inward_links += element.inward_links
        parent.items += element.items
        parent.headings += element.headings
        parent.tables += element.tables
