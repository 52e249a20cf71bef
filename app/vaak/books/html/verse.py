"""Tells the lines of a poem, or of an address, from prose that was broken to fit a page."""

from __future__ import annotations

import regex

from vaak.books.html.tree import BLOCKS, HEADINGS, Element, names
from vaak.books.verse import keeps_its_lines

# Each block in one of these is a line.
_STANZAS = names("linegroup stanza lg verse")
_POEMS = _STANZAS | names(
    "poem poetry ws-poem z3998:verse z3998:poem z3998:song z3998:hymn z3998:lyrics"
)
_LINE = regex.compile(r"i\d+|line|verse|ws-poem-line")
_WIDEST_PAGE = 120


def is_one_line(block: Element, parent: Element) -> bool:
    """A block of a stanza, unless it has lines of its own."""
    if _STANZAS.isdisjoint(parent.words_of("class")) or block.name in HEADINGS:
        return False
    inner = (each.name for each in block.children if isinstance(each, Element))
    return not any(name == "br" or name in BLOCKS for name in inner)


def is_verse(element: Element) -> bool:
    labels = element.words_of("class", "epub:type") if element.attributes else ()
    return not _POEMS.isdisjoint(labels)


def is_shown_as_line(element: Element) -> bool:
    """An inline element of a poem, which its style sheet shows as a line."""
    return any(map(_LINE.fullmatch, element.words_of("class")))


def has_own_lines(block: Element) -> bool:
    """For a block that nothing marks as verse. A <br> is meant, unless it only wraps prose."""
    inner = {each for each in block.children if isinstance(each, Element) and each.name in BLOCKS}
    line_end = "\n" if block.name == "pre" else " "
    pieces = (
        node.replace("\n", line_end) if isinstance(node, str) else "\n" * (node.name == "br")
        for node, _ in block.walk(inner)
    )
    lines = [" ".join(line.split()) for line in "".join(pieces).split("\n")]
    if keeps_its_lines(lines):
        return True
    is_wrapped = max(map(len, lines)) <= _WIDEST_PAGE and any(line[:1].islower() for line in lines)
    return block.name != "pre" and not is_wrapped
