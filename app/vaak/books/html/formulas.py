"""Finds a page's equations, and writes them and its superscripts and subscripts into a draft.

A page often holds an equation twice: to be seen, and as MathML or LaTeX. `mark_equations` leaves
one element for it, before anything else looks at what the page hides.
"""

from __future__ import annotations

from collections.abc import Iterator

import regex

from vaak.books.book import Omission, Reading, Reason
from vaak.books.draft import Draft
from vaak.books.equations import mathml
from vaak.books.equations.notation import UnknownNotation
from vaak.books.html.tree import Element, names, parse
from vaak.text.markup import raised
from vaak.text.markup.latex import equations

# The first holds LaTeX, and the second whatever is known of an equation that cannot be read.
EQUATION, UNREAD = "vaak-equation", "vaak-unread-equation"
UNDESCRIBED = "A picture with no description"
_TYPESET = regex.compile(
    r"(?:^| )(?:katex|mwe-math-element|MathJax(?:_(?:Display|SVG|CHTML|SVG_Display))?)(?: |$)"
)
_HOLDS_SOURCE = names("math arithmatex math-container math-tex tex latex equation")
_PICTURE_OF_ONE = regex.compile(r"(?i)\b(?:math|latex|tex|equation|eqn|formula)(?:\b|_)|codecogs")
_ONLY_A_LABEL = regex.compile(r"(?i)(?:eqn?|equation)s?[. _-]*\(?\d[\d.-]*[a-z]?\)?")
_COMMAND = regex.compile(r"(?<![:\w]\\\w*|:)\\[A-Za-z]{2,}|^\$.*\$$|[\^_]\{")
_DELIMITED = regex.compile(
    r"(?s)(?:\$\$?|\\[(\[])(?P<formula>[^$]*?)(?:\$\$?|\\[)\]])|(?P<formula>\\begin.*)"
)
_TYPESETTER = regex.compile(r"(?i)mathjax|katex")
_VERBATIM = names("code pre kbd samp textarea script")
_LONGEST_SCRIPT = 24
_DENOMINATOR = "data-vaak-over"


def mark_equations(page: Element) -> Element:
    waiting, is_typeset_later = [page], False
    while waiting:
        parent = waiting.pop()
        for index, child in enumerate(parent.children):
            if isinstance(child, str):
                continue
            if child.name in ("script", "link"):
                is_typeset_later |= bool(_TYPESETTER.search(child.get("src") + child.get("href")))
            if child.name == "sup":
                _join_fraction(parent, index)
            if not (child.is_closed and _marked(child, parent, index)):
                waiting.append(child)
    if is_typeset_later:
        _mark_delimited(page)
    return page


def _marked(element: Element, parent: Element, index: int) -> bool:
    name, classes = element.name, element.get("class")
    if name == "script" and element.get("type").startswith("math/tex"):
        _drop_renderings(parent, index)
        _become(element, EQUATION, element.get("source"))
        element.attributes["from"] = "script"
    elif name == "img":
        return bool(_picture(element, _before(parent, index)))
    elif _is_typeset(element):
        _become(element, *_source_of(element))
    elif classes and not _HOLDS_SOURCE.isdisjoint(classes.split()):
        found = _DELIMITED.fullmatch(element.text)
        if found:
            _become(element, EQUATION, found["formula"])
        return bool(found)
    else:
        return False
    return True


def _is_typeset(element: Element) -> bool:
    name, classes = element.name, element.get("class")
    if name == "epub:switch":
        return _mathml_in(element) is not None
    is_mathml = name == "math" or name.endswith(":math")
    return is_mathml or name == "mjx-container" or bool(classes and _TYPESET.search(classes))


def _become(element: Element, name: str, text: str) -> None:
    element.name, element.children = name, [text]
    element.attributes = {"id": element.get("id")} if element.get("id") else {}


def _before(parent: Element, index: int) -> Iterator[Element]:
    """The elements just before this child, with no words between."""
    for place in reversed(range(max(0, index - 6), index)):
        child = parent.children[place]
        if isinstance(child, Element):
            yield child
        elif child.strip():
            return


def _drop_renderings(parent: Element, index: int) -> None:
    """MathJax 2 puts a preview and the typeset equation before the script that has its source."""
    for element in _before(parent, index):
        if element.get("from") == "script":
            return
        is_rendering = regex.search("(?i)mjx|mathjax", element.get("class"))
        if not is_rendering and element.name not in (EQUATION, UNREAD, "noscript"):
            return
        _become(element, "span", "")


def _mathml_in(element: Element) -> Element | None:
    return next((each for each in element.elements() if mathml.local_name(each) == "math"), None)


def _source_of(typeset: Element) -> tuple[str, str]:
    """MathML comes first, because an author's own LaTeX commands are expanded in it."""
    inner = list(typeset.elements())
    hidden = next(filter(None, (each.get("data-mathml") for each in inner)), "")
    math = _mathml_in(typeset) or _mathml_in(parse(hidden))
    try:
        if math and (latex := mathml.latex_of(math)).strip():
            return EQUATION, latex
    except (UnknownNotation, RecursionError):
        pass
    for each in inner:
        is_tex = mathml.local_name(each) == "annotation" and "tex" in each.get("encoding").lower()
        source = each.get("alttext") or each.get("data-latex") or each.get("alt")
        if source := each.text if is_tex else source:
            return EQUATION, source
    is_empty = math is not None and not typeset.size
    return (EQUATION, "") if is_empty else (UNREAD, typeset.text)


def _picture(picture: Element, before: Iterator[Element]) -> bool:
    description = picture.get("alt").strip()
    is_marked = _PICTURE_OF_ONE.search(picture.get("class")) or regex.search(
        r"(?i)latex|codecogs|/math/|\b(?:eqn|equation)[_-]?\d", picture.get("src")[:200]
    )
    if _ONLY_A_LABEL.fullmatch(description):
        _become(picture, UNREAD, description)
        return True
    if not is_marked and not _COMMAND.search(description):
        return False
    previous = next(before, None)
    is_file_name = regex.search(r"(?i)\.(?:png|gif|svg|jpe?g)$|^(?:image|equation)?$", description)
    if previous and previous.name == EQUATION and previous.get("from") != "picture":
        _become(picture, "span", "")  # It is for a browser that cannot show that equation.
    elif is_file_name:
        _become(picture, UNREAD, description or picture.get("src")[:200])
    elif not _COMMAND.search(description) and regex.search(r"[a-z]{3} +[a-z]{3}", description):
        _become(picture, "span", description)
    else:
        found = _DELIMITED.fullmatch(description)
        _become(picture, EQUATION, found["formula"] if found else description)
        picture.attributes["from"] = "picture"
    return True


def _mark_delimited(page: Element) -> None:
    """The LaTeX that MathJax or KaTeX would find in the page's text."""
    skipped: set[Element] = set()
    for element in page.elements(skipped=skipped):
        if element.name in _VERBATIM or element.name in (EQUATION, UNREAD):
            skipped.add(element)
        else:
            element.children = [each for child in element.children for each in _split(child)]


def _split(child: Element | str) -> Iterator[Element | str]:
    if not isinstance(child, str) or ("$" not in child and "\\" not in child):
        yield child
        return
    position = 0
    for found in equations().finditer(child):
        yield child[position : found.start()]
        yield Element(EQUATION, children=[found["formula"]], is_closed=True, size=len(found[0]))
        position = found.end()
    yield child[position:]


def _join_fraction(parent: Element, index: int) -> None:
    match parent.children[index : index + 3]:
        case [Element() as top, str() as stroke, Element(name="sub") as bottom]:
            if stroke.strip() in ("/", "⁄", "∕"):
                top.attributes[_DENOMINATOR] = bottom.text
                parent.children[index + 1 : index + 3] = ["", ""]


def is_formula(element: Element) -> bool:
    if element.name in ("sup", "sub"):
        return element.is_closed and element.size <= _LONGEST_SCRIPT and not element.links
    return element.name in (EQUATION, UNREAD)


def write_formula(element: Element, draft: Draft, reading: Reading, file: str | None) -> None:
    """An equation, a superscript or a subscript."""
    if element.name == UNREAD:
        draft.unread_equation(Omission(Reason.EQUATION, element.text, file=file))
        return
    kind, text = _meaning(element, draft)
    if kind == "equation":
        draft.equation(text)
    elif kind == "words":
        draft.write(text)
    elif reading.leaves_out(Reason.NOTE_MARK):
        draft.omit(Omission(Reason.NOTE_MARK, text, file=file))
    else:
        draft.write(f" {text}")
    last = element.children[-1] if element.children else ""
    if element.name != EQUATION and isinstance(last, str) and last[-1:].isspace():
        draft.write(" ")


def _meaning(element: Element, draft: Draft) -> raised.Meaning:
    if element.name == EQUATION:
        return raised.Meaning("equation", "".join(_scripts_as_latex(element)))
    text, before = element.text, draft.last_words
    if _DENOMINATOR in element.attributes:
        return raised.of_fraction(before, text, element.get(_DENOMINATOR))
    is_nested = len(list(element.elements("sup", "sub"))) > 1
    if text and (is_nested or draft.follows_equation):
        return raised.Meaning("equation", "".join(_scripts_as_latex(element)))
    if not text:
        return raised.Meaning("words", "")
    return (raised.of_superscript if element.name == "sup" else raised.of_subscript)(before, text)


def _scripts_as_latex(element: Element) -> Iterator[str]:
    for node, opens in element.walk():
        if isinstance(node, str):
            yield node
        elif node.name in ("sup", "sub"):
            yield {"sup": "^{", "sub": "_{"}[node.name] if opens else "}"
