"""HTML as markdown. It is what an EPUB's chapters are, and what documents are turned into."""

from __future__ import annotations

import warnings

import regex
from bs4 import BeautifulSoup, Tag, XMLParsedAsHTMLWarning
from bs4.dammit import EncodingDetector
from bs4.element import PreformattedString
from markdownify import MarkdownConverter

from vaak.books.book import Reading, Unreadable

CONTENTS = regex.compile(
    r"(?i)(?:(?:table of )?contents|विषय[- ]?सूची|अनुक्रम(?:णिका)?|সূচিপত্র|(?:பொருள|உள்ள)டக்கம்)[.:]?"
)
HEADINGS = [f"h{level}" for level in range(1, 7)]
_MARKUP = {"head", "script", "style", "svg", "template", "noscript", "rt", "rp", "epub:case"}
_MARKUP |= {"audio", "video", "object", "iframe", "button", "select", "annotation"}
# Words in an element's name, epub:type, role, class or id that mark it as no part of the work.
_FURNITURE = {
    "the table of contents": "nav toc landmarks loi lot page-list",
    "page and verse numbers": "pagebreak pagenum pageno pagenumber page-number x-ebookmaker-pageno "
    "lnum linenum linenumber line-number lineno versenum verse-number verse-num",
    "notes": "noteref footnote footnotes endnote endnotes rearnote rearnotes footnote-ref fnanchor "
    "references reflist mw-editsection inline-template",
    "the publisher's pages": "imprint colophon copyright-page other-credits transnote",
}
_KIND_OF = {word: kind for kind, words in _FURNITURE.items() for word in words.split()}
_HIDDEN = regex.compile(r"display: *none")
_NOTE_ID = regex.compile(r"(?:foot|end)note-\d")
_NOTE_MARK = regex.compile(r"\W*\w{0,4}(?: \d+)?\W*")
_VERSE = {"linegroup", "stanza", "lg", "verse"}


def parse(markup: bytes | str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=XMLParsedAsHTMLWarning):
        if isinstance(markup, str):
            return BeautifulSoup(markup, "html.parser")
        # Left to guess, it can take UTF-8 for something else, and drop letters.
        declared = EncodingDetector.find_declared_encoding(markup, is_html=True)
        return BeautifulSoup(markup, "html.parser", from_encoding=declared or "utf-8")


def strip_furniture(page: BeautifulSoup, reading: Reading) -> None:
    for declaration in page.find_all(string=lambda text: isinstance(text, PreformattedString)):
        declaration.extract()
    for element in page.find_all():
        is_hidden = element.has_attr("hidden") or _HIDDEN.search(str(element.get("style", "")))
        if element.name in _MARKUP or (is_hidden and element.name not in ("html", "body")):
            element.extract()
        elif element.name == "img":  # A chapter's first letter is often a picture.
            letter = str(element.get("alt", "")).strip()
            element.replace_with(letter if regex.fullmatch(r"\W?\p{Lu}", letter) else "")
        elif (kind := _furniture_kind(element)) and reading.leaves_out(kind):
            element.extract()
    for title in page.find_all([*HEADINGS, "p"]):
        if CONTENTS.fullmatch(title.get_text().strip()) and reading.leaves_out(_KIND_OF["toc"]):
            _remove_contents(title)
    _run_on(page)


def _furniture_kind(element: Tag) -> str | None:
    classes = element.get_attribute_list("class")
    labels = [element.name, *classes, *(element.get(key) for key in ("epub:type", "role", "id"))]
    for word in " ".join(str(each) for each in labels if each).lower().split():
        if element.name not in HEADINGS and (kind := _KIND_OF.get(word.removeprefix("doc-"))):
            return kind
    is_note = element.name == "li" and _NOTE_ID.match(str(element.get("id", "")))
    is_raised_link = (element.name == "sup" and element.select_one("a[href*='#']")) or (
        element.name == "a" and "#" in str(element.get("href", "")) and element.sup
    )
    return "notes" if is_note or (is_raised_link and _NOTE_MARK.fullmatch(element.text)) else None


def _remove_contents(heading: Tag) -> None:
    """The heading, and the lists or links that follow it."""
    for following in heading.find_next_siblings():
        is_entry = following.name in ("ol", "ul", "table") or following.find("a", href=True)
        if following.name in HEADINGS or not (is_entry or not following.text.strip()):
            break
        following.extract()
    heading.extract()


def _run_on(page: BeautifulSoup) -> None:
    """A list in a table's cell, and the lines of a stanza, are read as one text."""
    for cell in page.find_all(["td", "th"]):
        if not cell.text.strip():
            cell.extract()
        elif not cell.find(["p", "table", *HEADINGS]):  # Such a cell lays out a whole page.
            for item in cell.find_all("li"):
                item.append(", " if item.find_next_sibling("li") else " ")
                item.unwrap()
            for each in cell.find_all(["ul", "ol", "div"]):
                each.append(" ")
                each.unwrap()
    for row in page.find_all("tr"):
        if not row.text.strip():
            row.extract()
    for stanza in page.find_all(class_=_VERSE.__contains__):
        for line in stanza.find_all(["div", "p"], recursive=False):
            line.name = "span"
            line.append(" ")


def as_markdown(page: BeautifulSoup) -> str:
    converter = MarkdownConverter(
        heading_style="ATX",
        # Emphasis is not spoken, and its marks would part the letters of a word.
        strip=["a", "b", "strong", "i", "em", "hr"],
        sup_symbol="<sup>",
        table_infer_header=True,
        wrap=True,  # With no width, this only joins the source's own lines.
        wrap_width=None,
    )
    try:
        markdown: str = converter.convert_soup(page)
    except RecursionError:
        raise Unreadable("has tags nested too deeply, or never closed") from None
    return markdown.strip()


def work_as_markdown(markup: str, reading: Reading) -> str:
    page = parse(markup)
    strip_furniture(page, reading)
    return as_markdown(page)
