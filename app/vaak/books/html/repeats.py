"""A news page often has its headline or standfirst twice, once for each size of screen."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import islice

from vaak.books.html.tree import BLOCKS, HEADINGS, Element

_BLOCKS_AT_THE_TOP, _LONGEST_SECTION_NAME = 25, 30
_SHORTEST_STANDFIRST, _LONGEST_STANDFIRST = 30, 600


def repeats_in(
    page: Element, headline: Element | None, summaries: Container[str], left_out: Container[Element]
) -> Iterator[Element]:
    """The copies. A refrain is none: it is set as it was before, and is not the page's summary."""
    blocks = list(islice(_innermost_blocks(page, left_out), _BLOCKS_AT_THE_TOP))
    title = headline.text if headline else ""
    own = set(headline.elements()) if headline else set()
    is_above = not own.isdisjoint(blocks)
    first: dict[str, Element] = {}
    for block in blocks:
        if block in own:
            is_above = False
            continue
        text = block.text
        earlier = first.setdefault(text, block)
        is_long = block.size >= _SHORTEST_STANDFIRST
        if title and is_above and title in text:
            is_copy = text == title or (is_long and len(text) - len(title) < _LONGEST_SECTION_NAME)
        elif text == title:
            is_copy = is_long or block.name in HEADINGS
        else:
            is_set_alike = (earlier.name, earlier.get("class")) == (block.name, block.get("class"))
            is_copy = earlier is not block and is_long and (text in summaries or not is_set_alike)
        if is_copy:
            yield block


def _innermost_blocks(page: Element, left_out: Container[Element]) -> Iterator[Element]:
    innermost = None
    for node, opens in page.walk(left_out):
        if isinstance(node, str) or node.name not in BLOCKS or not node.size:
            continue
        is_short = node.is_closed and node.size <= _LONGEST_STANDFIRST
        if not opens and node is innermost and is_short and node not in left_out:
            yield node
        innermost = node if opens else None
