"""The W3C's Pronunciation Lexicon Specification, which is XML."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from vaak.dictionaries.entries import Entry, alphabet_named, distinct
from vaak.errors import BadInput

_NAMESPACE = "http://www.w3.org/2005/01/pronunciation-lexicon"
# The parser holds the GIL for as long as it is fed.
_BLOCK = 1 << 16


class _WithoutDoctype(ElementTree.TreeBuilder):
    """Only a DOCTYPE can declare the entities by which a small file becomes a huge one."""

    def doctype(self, *_: object) -> None:
        raise ElementTree.ParseError("remove its DOCTYPE, which PLS does not need")


def read_pls(data: bytes, name: str) -> list[Entry]:
    root = _parse(data.lstrip(), name)
    if _kind(root) != "lexicon":
        raise BadInput(f"{name} is not a PLS file: its outer element must be <lexicon>.")
    return distinct(_entries(root, name))


def _parse(data: bytes, name: str) -> Element:
    parser = ElementTree.XMLParser(target=_WithoutDoctype())
    try:
        for start in range(0, len(data), _BLOCK):
            parser.feed(data[start : start + _BLOCK])
        root: Element = parser.close()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BadInput(f"{name} is not valid PLS: {error}.") from None
    return root


def _entries(root: Element, name: str) -> Iterator[Entry]:
    lexemes = (each for each in root if _kind(each) not in ("meta", "metadata"))
    for number, lexeme in enumerate(lexemes, start=1):
        place = f"{name}, lexeme {number}"
        graphemes = [each for each in lexeme if _kind(each) == "grapheme"]
        readings = [each for each in lexeme if _kind(each) in ("phoneme", "alias")]
        if not (graphemes and readings):
            raise BadInput(f"{place}: it needs a <grapheme>, and a <phoneme> or an <alias>.")
        reading = next((each for each in readings if each.get("prefer") == "true"), readings[0])
        alphabet = None
        if _kind(reading) == "phoneme":
            alphabet = alphabet_named(reading.get("alphabet", root.get("alphabet", "ipa")), place)
        for grapheme in graphemes:
            written, spoken = _text(grapheme), _text(reading)
            yield Entry.at(place, written=written, spoken=spoken, alphabet=alphabet, case="exact")


def _kind(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def write_pls(entries: Iterable[Entry]) -> bytes:
    """PLS has no place for an entry's own language, or for how it is matched."""
    about = {"version": "1.0", "xmlns": _NAMESPACE, "alphabet": "ipa", "xml:lang": "und"}
    root = Element("lexicon", about)
    for entry in entries:
        lexeme = SubElement(root, "lexeme")
        SubElement(lexeme, "grapheme").text = entry.written
        if entry.alphabet:
            SubElement(lexeme, "phoneme", alphabet=entry.alphabet).text = entry.spoken
        else:
            SubElement(lexeme, "phoneme" if entry.ipa else "alias").text = entry.ipa or entry.spoken
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document
