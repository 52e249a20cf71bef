"""An HTML file: a page that was saved from a site, or a book or script that is all to be read."""

from __future__ import annotations

import warnings
from pathlib import Path

import regex
from bs4 import BeautifulSoup, Tag

from vaak.books import boilerplate, html
from vaak.books.book import Book, Reading
from vaak.files import read_bytes

with warnings.catch_warnings(action="ignore"):  # It asks for a library for downloads, unused here.
    import trafilatura

_FEWEST_SITE_LINKS = 3
_SITE_LINE = regex.compile(
    r"(?im)^[*# ]*(?:advertisement|continue reading.{0,30}|(?:read|show) more|\d+ comments?"
    r"|share this(?: \w+)?|from the section.{0,40}|skip to .{0,20}|image (?:copyright|caption)) *$"
)
_BACK_MATTER = regex.compile(
    r"(?i)see also|references|notes|citations|further reading|external links|related \w+"
    r"|इन्हें भी देखें|सन्दर्भ|संदर्भ|बाहरी कड़ियाँ"
)


def read(path: Path, reading: Reading) -> Book:
    page = html.parse(read_bytes(path))
    title = " ".join(page.title.get_text().split()) if page.title else None
    author, root = page.select_one("meta[name=author][content]"), page.select_one("html[lang]")
    is_from_a_site = _is_from_a_site(page) and reading.leaves_out("the site around the article")
    if is_from_a_site:
        title = _headline(page) or title
    html.strip_furniture(page, reading)
    text = (is_from_a_site and _article(page, title)) or html.as_markdown(page)
    return Book(
        text[boilerplate.work_in(text, reading)],
        title,
        str(author["content"]) if author else None,
        str(root["lang"]) if root else None,
    )


def _is_from_a_site(page: BeautifulSoup) -> bool:
    """It has links to other pages that stand outside its paragraphs."""
    links = page.select("a[href]:not([href^='#'])")
    menu_links = sum(link.find_parent("p") is None for link in links)
    return menu_links >= _FEWEST_SITE_LINKS and not boilerplate.is_gutenbergs(page.get_text())


def _headline(page: BeautifulSoup) -> str | None:
    headline: str | None = trafilatura.extract_metadata(str(page), extensive=False).title
    headings = (" ".join(each.get_text().split()) for each in page.find_all("h1"))
    # A page's own title often has the site's name after it.
    own = [each for each in headings if each and (headline or "").startswith(each)]
    return max(own, key=len, default=headline)


def _article(page: BeautifulSoup, title: str | None) -> str | None:
    for element in page.select(".navbox, .hatnote, .mw-jump, .catlinks, .ambox, .sistersitebox"):
        element.extract()
    found = trafilatura.extract(str(page), output_format="html", include_comments=False)
    if not found:
        return None
    article = html.parse(found)
    for heading in article.find_all(html.HEADINGS):
        if _BACK_MATTER.fullmatch(heading.text.strip()):
            _remove_section(heading)
    for heading in article.find_all(html.HEADINGS):
        following = heading.find_next_sibling()
        is_empty = following is None or following.name == heading.name
        repeats_title = heading.text.strip() in (title or "") and not heading.find_previous("p")
        if is_empty or repeats_title:
            heading.extract()
    text = _SITE_LINE.sub("", html.as_markdown(article))
    return f"# {title}\n\n{text}" if title and not text.startswith(title) else text


def _remove_section(heading: Tag) -> None:
    for following in heading.find_next_siblings():
        if following.name in html.HEADINGS and following.name <= heading.name:
            break
        following.extract()
    heading.extract()
