"""Writes a page into a draft: its words, with its headings, lists and tables as markdown."""

from __future__ import annotations

from collections.abc import Container, Mapping

import regex

from vaak.books.book import Omission, Reading, Reason
from vaak.books.draft import LINE, PARAGRAPH, Draft
from vaak.books.html.formulas import formula_of
from vaak.books.html.tree import BLOCKS, HEADINGS, Element, names

RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_VERSE = names("linegroup stanza lg verse")
_DROP_CAP = regex.compile(r"\W?\p{Lu}")
# A longer row lays out a page, and its cells are read as paragraphs.
_LONGEST_ROW = 1500


class Writer:
    """The `targets`, at which a table of contents points, become anchors in the draft."""

    def __init__(
        self,
        draft: Draft,
        reading: Reading,
        file: str | None = None,
        targets: Container[Element] = (),
    ) -> None:
        self._draft, self._reading, self._file, self._targets = draft, reading, file, targets
        self._skipped: set[Element] = set()
        self._list_numbers: list[int | None] = []
        self._preformatted = 0
        # The heading, row or stanza whose blocks are being run together as one line.
        self._line: Element | None = None
        self._follows_item = False

    def write(self, page: Element, furniture: Mapping[Element, Reason]) -> None:
        for node, opens in page.walk(self._skipped):
            if isinstance(node, str):
                self._words(node)
            elif not opens:
                if node not in self._skipped:
                    self._close(node)
            elif (reason := furniture.get(node)) and self._reading.leaves_out(reason):
                self._skipped.add(node)
                self._omit(reason, node.text)
                for inner in node.elements():
                    self._anchor(inner)
                self._draft.write(" " if node.name in BLOCKS else "")
            else:
                self._anchor(node)
                self._open(node)
        self._draft.end(PARAGRAPH)

    def _anchor(self, element: Element) -> None:
        if element in self._targets:
            self._draft.anchor(element)

    def _omit(self, reason: Reason, text: str) -> None:
        if any(map(str.isalnum, text)):
            self._draft.omit(Omission(reason, text, file=self._file))

    def _words(self, text: str) -> None:
        first, *others = text.split("\n") if self._preformatted and not self._line else [text]
        self._draft.write(first)
        for line in others:
            self._draft.end(LINE if line.strip() else PARAGRAPH)
            self._draft.write(line)

    def _open(self, element: Element) -> None:
        name = element.name
        if name in ("ol", "ul"):
            self._list_numbers.append(_number(element.get("start"), 1) if name == "ol" else None)
        self._preformatted += name == "pre"
        if name not in BLOCKS:
            self._open_inline(element)
        elif self._line is None:
            self._open_block(element)
        elif name in ("td", "th") and self._line.name == "tr":
            self._draft.open_cell()
        else:
            self._draft.write(", " if name == "li" and self._follows_item else " ")
        self._follows_item = False

    def _open_block(self, element: Element) -> None:
        name = element.name
        self._draft.end(LINE if name in ("li", "tr") else PARAGRAPH)
        if name == "li":
            self._draft.open_with(self._item_mark(element))
        elif name in HEADINGS:
            self._draft.open_with(f"{'#' * int(name[1])} ")
        is_row = name == "tr" and element.size <= _LONGEST_ROW
        is_stanza = not _VERSE.isdisjoint(element.words_of("class"))
        is_flat = (is_row or is_stanza) and not (element.tables or element.headings)
        if element.is_closed and (is_flat or name in HEADINGS):
            self._line = element

    def _item_mark(self, item: Element) -> str:
        if not self._list_numbers or self._list_numbers[-1] is None:
            return "* "
        number = _number(item.get("value"), self._list_numbers[-1])
        self._list_numbers[-1] = number + 1
        return f"{number}. "

    def _open_inline(self, element: Element) -> None:
        match element.name:
            case "title" if element.is_closed:
                self._skipped.add(element)
            case "br" if self._line:
                self._draft.write(" ")
            case "br":
                self._draft.end(LINE)
            case "q":
                self._draft.write('"')
            case "img":
                self._picture(" ".join(element.get("alt").split()))
            case "mfrac" | "msup" | "msub" | "msqrt":
                self._skipped.add(element)
                self._draft.write(f" {formula_of(element)} ")
            case "sup" | "sub" if element.size <= 12:
                self._figures(element)

    def _picture(self, description: str) -> None:
        if _DROP_CAP.fullmatch(description):  # A chapter's first letter is often a picture.
            self._draft.write(description)
        elif self._reading.leaves_out(Reason.PICTURE):
            self._omit(Reason.PICTURE, description)
        elif description:
            self._draft.write(f" {description} ")

    def _figures(self, element: Element) -> None:
        """Raised or lowered figures must not join the number before them."""
        texts = [child for child in element.children if isinstance(child, str)]
        is_power = element.name == "sup" and texts == element.children
        if is_power and regex.fullmatch(r"\s*[0-9]{1,3}\s*", "".join(texts)):
            self._skipped.add(element)
            self._draft.write("".join(texts).translate(RAISED_DIGITS))
        elif element.text[:1].isdigit() and self._draft.last_character.isdigit():
            self._draft.write(" ")

    def _close(self, element: Element) -> None:
        name = element.name
        if name in ("ol", "ul"):
            self._list_numbers.pop()
        self._preformatted -= name == "pre"
        if element is self._line:
            self._line = None
        if name == "q":
            self._draft.write('"')
        elif name == "li" and self._line:
            self._follows_item = element.size > 0
        elif name in BLOCKS and self._line:
            self._draft.write(" ")
        elif name in BLOCKS:
            self._draft.end(LINE if name in ("li", "tr") else PARAGRAPH)
            if name in HEADINGS or name in ("li", "tr"):
                self._draft.open_with("")


def _number(attribute: str, default: int) -> int:
    return int(attribute) if regex.fullmatch(r"[0-9]{1,9}", attribute) else default
