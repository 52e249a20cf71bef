"""An HTML file: a page that was saved from a site, or a document that is all to be read."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from vaak.books.book import Book, Reading, Reason
from vaak.books.draft import Draft
from vaak.books.html import site
from vaak.books.html.formulas import mark_equations
from vaak.books.html.furniture import furniture_of
from vaak.books.html.notes import LinkedNotes, Links
from vaak.books.html.prose import Writer
from vaak.books.html.repeats import repeats_in
from vaak.books.html.tree import Element, parse
from vaak.files import read_bytes


def read(path: Path, reading: Reading) -> Book:
    page = mark_equations(parse(read_bytes(path), path))
    facts = {e.get("name") or e.get("property"): e.get("content") for e in page.elements("meta")}
    title = next((each.text for each in page.elements("title")), "")
    furniture = _furniture(page)
    if site.is_from_a_site(page) or facts.get("og:type") == "article":
        headline = site.headline_of(page, f"{title} {facts.get('og:title', '')}")
        title = headline.text if headline else facts.get("og:title") or title
        furniture = site.surroundings_of(page, headline, furniture)
        summaries = [facts.get(name, "") for name in ("description", "og:description")]
        furniture |= dict.fromkeys(repeats_in(page, headline, summaries, furniture), Reason.SITE)
    language = next((each.get("lang") for each in page.elements("html")), "")
    book = _written(page, furniture, reading)
    return replace(book, title=title or None, author=facts.get("author"), language=language or None)


def from_markup(markup: str, reading: Reading) -> Book:
    """For a document that another reader has turned into HTML."""
    page = mark_equations(parse(markup))
    return _written(page, furniture_of(page), reading)


def _furniture(page: Element) -> dict[Element, Reason]:
    return dict(LinkedNotes().find(Links(page, "", lambda _: ""))) | furniture_of(page)


def _written(page: Element, furniture: dict[Element, Reason], reading: Reading) -> Book:
    draft = Draft()
    Writer(draft, reading).write(page, furniture)
    return Book(draft.finish(), left_out=tuple(draft.left_out))
