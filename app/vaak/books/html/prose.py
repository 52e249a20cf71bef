"""Writes a page into a draft: its words, with its headings, lists and tables as markdown."""

from __future__ import annotations

from collections.abc import Container, Mapping
from functools import cached_property

import regex

from vaak.books.book import Omission, Reading, Reason
from vaak.books.draft import LINE, PARAGRAPH, Draft
from vaak.books.html import tables, verse
from vaak.books.html.formulas import is_formula, write_formula
from vaak.books.html.lists import Numbering
from vaak.books.html.tree import BLOCKS, HEADINGS, Element

RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_DROP_CAP = regex.compile(r"\W?\p{Lu}")


class _Block:
    """An open block, with what it takes over from those around it."""

    def __init__(self, element: Element, outer: _Block | None = None) -> None:
        self.element = element
        self.is_preformatted: bool = element.name == "pre" or bool(outer and outer.is_preformatted)
        self.is_verse: bool = verse.is_verse(element) or bool(outer and outer.is_verse)
        self.is_layout: bool = bool(outer and outer.is_layout)
        if element.name == "table":
            self.is_layout = tables.is_layout(element)
        self.is_line_of_verse = bool(
            outer and outer.is_verse and verse.is_one_line(element, outer.element)
        )

    @cached_property
    def has_own_lines(self) -> bool:
        return self.is_verse or verse.has_own_lines(self.element)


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
        self._lists: list[Numbering] = []
        self._blocks: list[_Block] = [_Block(Element(""))]
        # The heading or row whose blocks are being run together as one line.
        self._line: Element | None = None
        self._follows_item = self._follows_break = False

    def write(self, page: Element, furniture: Mapping[Element, Reason]) -> None:
        leaves_out = self._reading.leaves_out
        self._blocks = [_Block(page)]
        self._write(
            page, {each: reason for each, reason in furniture.items() if leaves_out(reason)}
        )
        self._draft.end(PARAGRAPH)

    def _write(self, root: Element, furniture: Mapping[Element, Reason]) -> None:
        for node, opens in root.walk(self._skipped):
            if isinstance(node, str):
                self._words(node)
            elif not opens:
                if node not in self._skipped:
                    self._close(node)
            elif reason := furniture.get(node):
                if node not in self._skipped:
                    self._omit(reason, node.text)
                self._pass_over(node)
                self._draft.write(" " if node.name in BLOCKS else "")
            elif node.name == "table" and (named := self._named(node, furniture)):
                self._pass_over(node)
                self._write(named, furniture)
            else:
                self._anchor(node)
                self._open(node)

    def _named(self, table: Element, furniture: Mapping[Element, Reason]) -> Element | None:
        return None if self._line else tables.with_names(table, furniture)

    def _pass_over(self, element: Element) -> None:
        self._skipped.add(element)
        for inner in element.elements():
            self._anchor(inner)

    def _anchor(self, element: Element) -> None:
        if element in self._targets:
            self._draft.anchor(element)

    def _omit(self, reason: Reason, text: str) -> None:
        if any(map(str.isalnum, text)):
            self._draft.omit(Omission(reason, text, file=self._file))

    def _words(self, text: str) -> None:
        is_preformatted = self._blocks[-1].is_preformatted and not self._line
        first, *others = text.split("\n") if is_preformatted else [text]
        self._draft.write(first)
        for line in others:
            self._end_line(is_last=not line.strip())
            self._draft.write(line)
        self._follows_break = self._follows_break and text.isspace()

    def _end_line(self, is_last: bool) -> None:
        if is_last:
            self._draft.end(PARAGRAPH)
        elif self._blocks[-1].has_own_lines:
            self._draft.end_verse()
        else:
            self._draft.end(LINE)

    def _end_block(self, block: _Block) -> None:
        if block.element.name in ("li", "tr"):
            self._draft.end(LINE)
        elif block.is_line_of_verse:
            self._draft.end_verse()
        else:
            self._draft.end(PARAGRAPH)

    def _open(self, element: Element) -> None:
        name = element.name
        if name in ("ol", "ul"):
            self._lists.append(Numbering(element))
        if name in BLOCKS:
            self._blocks.append(_Block(element, self._blocks[-1]))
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
        self._end_block(self._blocks[-1])
        if name == "li":
            self._draft.open_with(self._lists[-1].mark(element) if self._lists else "* ")
        elif name in HEADINGS:
            self._draft.open_with(f"{'#' * int(name[1])} ")
        is_row = name == "tr" and not self._blocks[-1].is_layout and tables.is_one_line(element)
        if element.is_closed and (is_row or name in HEADINGS):
            self._line = element

    def _open_inline(self, element: Element) -> None:
        match element.name:
            case "title" if element.is_closed:
                self._skipped.add(element)
            case tables.SENTENCE:
                self._draft.end(PARAGRAPH)
                self._line = element
            case tables.MARK:
                self._draft.punctuate(element.get("sign"))
            case "br" if self._line:
                self._draft.write(" ")
            case "br":
                self._end_line(is_last=self._follows_break)
                self._follows_break = True
            case "q":
                self._draft.write('"')
            case "img":
                self._picture(" ".join(element.get("alt").split()))
            case _ if is_formula(element):
                self._skipped.add(element)
                write_formula(element, self._draft, self._reading, self._file)
            case "sup" | "sub" if self._draft.last_character.isdigit():
                self._draft.write(" ")  # Its figures must not join the number before them.

    def _picture(self, description: str) -> None:
        if _DROP_CAP.fullmatch(description):  # A chapter's first letter is often a picture.
            self._draft.write(description)
        elif self._reading.leaves_out(Reason.PICTURE):
            self._omit(Reason.PICTURE, description)
        elif description:
            self._draft.write(f" {description} ")

    def _close(self, element: Element) -> None:
        name = element.name
        if name in ("ol", "ul"):
            self._lists.pop()
        block = self._blocks.pop() if name in BLOCKS else None
        if element is self._line:
            self._line = None
        if name == "q":
            self._draft.write('"')
        elif name == "li" and self._line:
            self._follows_item = element.size > 0
        elif name in BLOCKS and self._line:
            self._draft.write(" ")
        elif block:
            self._end_block(block)
            if name in HEADINGS or name in ("li", "tr"):
                self._draft.open_with("")
        elif self._blocks[-1].is_verse and not self._line and verse.is_shown_as_line(element):
            self._draft.end_verse()
