"""HTML, which is also what an EPUB's chapters are and what a DOCX is turned into."""

from __future__ import annotations

import warnings

import regex
from bs4 import BeautifulSoup, Tag, XMLParsedAsHTMLWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from vaak.books.book import Book, Unreadable

_KINDS = ("toc", "noteref", "footnote", "footnotes", "endnote", "endnotes", "rearnote", "pagebreak")
_UNSPOKEN = ", ".join(
    [
        "head, script, style, nav, img, svg, [hidden], #toc, .toc, .pagenum",
        "sup:has(> a[href*='#']), a[href*='#']:has(> sup:only-child), .footnote-ref",
        ".footnotes, li[id^=footnote-], li[id^=endnote-]",
        *(rf"[epub\:type~={kind}], [role=doc-{kind}]" for kind in _KINDS),
    ]
)
CONTENTS = regex.compile(r"(?i)(?:table of )?contents|विषय[- ]?सूची|अनुक्रम(?:णिका)?")
_HEADING = [f"h{level}" for level in range(1, 7)]


def parse(markup: bytes | str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=XMLParsedAsHTMLWarning):
        if isinstance(markup, str):
            return BeautifulSoup(markup, "html.parser")
        # Left to guess, it can take UTF-8 for something else, and drop letters.
        declared = EncodingDetector.find_declared_encoding(markup, is_html=True)
        return BeautifulSoup(markup, "html.parser", from_encoding=declared or "utf-8")


def as_markdown(page: BeautifulSoup) -> str:
    for element in page.select(_UNSPOKEN):
        element.extract()
    for heading in page.find_all(_HEADING):
        if CONTENTS.fullmatch(heading.get_text().strip()):
            _remove_contents(heading)
    converter = MarkdownConverter(
        heading_style="ATX", strip=["a"], sup_symbol="<sup>", table_infer_header=True
    )
    try:
        markdown: str = converter.convert_soup(page)
    except RecursionError:
        raise Unreadable("has tags nested too deeply, or never closed") from None
    return markdown.strip()


def _remove_contents(heading: Tag) -> None:
    """The heading, and the lists or links that follow it."""
    for following in heading.find_next_siblings():
        if following.name not in ("ol", "ul", "table") and not following.find("a", href=True):
            break
        following.extract()
    heading.extract()


def read(data: bytes) -> Book:
    page = parse(data)
    title = page.title.get_text().strip() if page.title else None
    author, root = page.select_one("meta[name=author][content]"), page.select_one("html[lang]")
    return Book(
        as_markdown(page),
        title,
        str(author["content"]) if author else None,
        str(root["lang"]) if root else None,
    )
