"""Notes that nothing marks, but for a link to each from its mark, and a link back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

import regex

from vaak.books.book import Reason
from vaak.books.html.tree import BLOCKS, Element, names

# A file, and an anchor in it.
Target = tuple[str, str]
_NOTE_BLOCKS = names("p li div aside dd blockquote")
_SIGN = r"[\[(]?(?:\d{1,4}[a-z]?|\p{L}|[ivx]{1,5}|[*†‡§¶]{1,3})[\]).]{0,2}"
_MARK = regex.compile(_SIGN)
_WAY_BACK = regex.compile(rf"(?i){_SIGN}|[\W\ufe0e\ufe0f]*|\W*(?:back|return)\b.{{0,20}}")
_LONGEST_LINK, _LONGEST_NOTE = 30, 5000


@dataclass(eq=False)
class _Block:
    element: Element
    anchors: set[str] = field(default_factory=set)
    ways_back: set[Target] = field(default_factory=set)
    has_words: bool = False
    # Its last character.
    last: str = " "


class Links:
    """One page's short links. `locate` gives the file that an address leads to."""

    def __init__(self, page: Element, file: str, locate: Callable[[str], str]) -> None:
        self.file, self._locate = file, locate
        self.marks: list[tuple[Element, Target, _Block]] = []
        # The blocks that could be notes, by the anchors at which they begin.
        self.openings: dict[str, _Block] = {}
        blocks = [_Block(page)]
        for node, opens in page.walk() if page.inward_links else ():
            if isinstance(node, str):
                blocks[-1].has_words = blocks[-1].has_words or any(map(str.isalpha, node))
                blocks[-1].last = node[-1:] or blocks[-1].last
            elif node.name in BLOCKS and not opens:
                inner = blocks.pop()
                # A note may have several paragraphs, but a chapter that holds notes is none.
                if not blocks[-1].has_words or blocks[-1].element.name in ("li", "aside"):
                    blocks[-1].ways_back |= inner.ways_back
                blocks[-1].has_words |= inner.has_words
            elif opens:
                if node.name in BLOCKS:
                    blocks.append(_Block(node))
                if node.attributes:
                    self._add(node, blocks[-1])

    def _add(self, element: Element, block: _Block) -> None:
        for anchor in filter(None, (element.get("id"), element.get("name"))):
            block.anchors.add(anchor)
            if not block.has_words and _could_be_note(block.element):
                self.openings.setdefault(anchor, block)
        if element.name != "a" or not element.inward_links or element.size > _LONGEST_LINK:
            return
        address, text = element.get("href"), element.text
        target = self._locate(address), unquote(address.partition("#")[2])
        if target[1] and _WAY_BACK.fullmatch(text):
            block.ways_back.add(target)
        # A number that follows a word and a space is a part of its sentence: "see answer 3".
        is_apart = not block.last.isspace() or not text.isalnum() or element.first("sup")
        if target[1] and block.has_words and is_apart and _MARK.fullmatch(text):
            self.marks.append((element, target, block))


def _could_be_note(element: Element) -> bool:
    is_short = element.size <= _LONGEST_NOTE and not element.headings
    return element.name in _NOTE_BLOCKS and element.is_closed and is_short


class LinkedNotes:
    """Is given a book's pages in order. `links_in` gives those of another file, if it has any."""

    def __init__(self, links_in: Callable[[str], Links | None] = lambda _: None) -> None:
        self._links_in = links_in
        self._notes: dict[str, set[str]] = defaultdict(set)

    def find(self, links: Links) -> Iterator[tuple[Element, Reason]]:
        for mark, (file, anchor), block in links.marks:
            there = links if file == links.file else self._links_in(file)
            note = there.openings.get(anchor) if there else None
            if note is None or note is block or not note.has_words:
                continue
            if any(each == links.file and place in block.anchors for each, place in note.ways_back):
                self._notes[file].add(anchor)
                yield mark, Reason.NOTE_MARK
        for anchor in self._notes.pop(links.file, set()) & links.openings.keys():
            yield links.openings[anchor].element, Reason.NOTE
