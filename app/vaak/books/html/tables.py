"""Tells a table of data from one that lays out a page, and rewrites it with its columns' names."""

from __future__ import annotations

from collections.abc import Container, Iterator

from vaak.books import tables
from vaak.books.html.tree import Element
from vaak.books.html.verse import is_verse

# No page can have elements of these names.
SENTENCE, MARK = "#sentence", "#mark"
# A longer row lays out a page, and its cells are read as paragraphs.
_LONGEST_ROW = 1500
_MOST_LINES_IN_A_CELL = 3


def is_layout(table: Element) -> bool:
    return table.get("role") in ("presentation", "none")


def is_one_line(row: Element) -> bool:
    """A cell that is alone in its row, or holds verse, has lines of its own."""
    if row.size > _LONGEST_ROW or row.tables or row.headings:
        return False
    cells = [cell for cell in row.children if isinstance(cell, Element) and cell.size]
    most_lines = _MOST_LINES_IN_A_CELL if len(cells) > 1 else 1
    has_lines = any(len(list(cell.elements("br"))) >= most_lines for cell in cells)
    return not (has_lines or any(map(is_verse, row.elements())))


def with_names(table: Element, left_out: Container[Element]) -> Element | None:
    """The table's own elements, set in a sentence for each row. None if no column has a name."""
    if is_layout(table) or table.tables > 1 or not table.is_closed:
        return None
    rows: list[list[tables.Cell]] = []
    sources: dict[tables.Cell, Element] = {}
    others: list[Element] = []
    for row, is_head in _rows(table, left_out):
        if row.name != "tr" or row in left_out:
            others.append(row)
            continue
        if row.size > _LONGEST_ROW or row.headings:
            return None
        cells = {_cell(each, is_head, left_out): each for each in _inside(row, "td", "th")}
        rows.append(list(cells))
        sources |= cells
    said = tables.arranged(rows)
    has_strays = sum(each.size for each in (*others, *sources.values())) != table.size
    if has_strays or not any(value.names for values in said for value in values):
        return None
    # What these hold is not spoken, but it must be listed.
    others += (source for cell, source in sources.items() if not cell.text)
    sentences = (Element(SENTENCE, children=list(_sentence(each, sources))) for each in said)
    return Element("div", children=[*others, *sentences])


def _inside(parent: Element, *wanted: str) -> list[Element]:
    children = (child for child in parent.children if isinstance(child, Element))
    return [child for child in children if not wanted or child.name in wanted]


def _rows(table: Element, left_out: Container[Element]) -> Iterator[tuple[Element, bool]]:
    """And whatever else it holds, such as its caption. A foot may be written before the body."""
    for part in sorted(_inside(table), key=lambda part: part.name == "tfoot"):
        if part.name in ("thead", "tbody", "tfoot") and part not in left_out:
            yield from ((row, part.name == "thead") for row in _inside(part))
        else:
            yield part, False


def _cell(element: Element, is_head: bool, left_out: Container[Element]) -> tables.Cell:
    """A picture or a formula may be all that a cell holds."""
    words = "".join(node for node, _ in element.walk(left_out) if isinstance(node, str))
    inner = element.elements("img", "math", skipped=left_out)
    text = " ".join(words.split()) or " ".join(e.get("alt") or e.text for e in inner).strip()
    is_header = is_head or element.name == "th"
    spans = (max(1, element.number(name, 1)) for name in ("rowspan", "colspan"))
    return tables.Cell(text, is_header, *spans)


def _sentence(values: list[tables.Value], sources: dict[tables.Cell, Element]) -> Iterator[Element]:
    for value in values:
        if value is not values[0]:
            yield _mark(tables.BETWEEN_VALUES)
        for name in value.names:
            yield sources[name]
            yield _mark(tables.AFTER_NAME if name is value.names[-1] else tables.BETWEEN_NAMES)
        yield sources[value.cell]
    yield _mark(".")


def _mark(sign: str) -> Element:
    return Element(MARK, {"sign": sign.strip()})
