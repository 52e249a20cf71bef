"""What surrounds the article on a page that was saved from a site."""

from __future__ import annotations

import regex

from vaak.books.book import Reason
from vaak.books.html.tree import BLOCKS, HEADINGS, Element, names

_FEWEST_SITE_LINKS = 3
_ROLES = names("banner navigation contentinfo complementary search menu menubar dialog")
_LANDMARKS = names("header footer aside")
# Classes that mean one thing wherever they are used. Most are MediaWiki's.
_CLASSES = names(
    "navbox vertical-navbox hatnote mw-jump mw-jump-link catlinks ambox sistersitebox printfooter "
    "mw-editsection inline-template noprint comment-list commentlist comments-area comment-respond "
    "advertisement adsbygoogle skip-link sitesub jp-relatedposts related-posts"
)
# These may mean other things, so the element must also be made largely of links.
_HINT = regex.compile(
    r"(?<![a-z])(?:ads?|breadcrumbs?|comments?|cookies?|footer|menu|nav|navigation|newsletter"
    r"|promo|related|share|sharing|sidebar|social|subscribe|tags|widget)(?![a-z])"
)


def is_from_a_site(page: Element) -> bool:
    """It has links to other pages that stand outside its paragraphs and tables."""
    prose = {each for each in page.elements("p", "table") if not (each.tables > 1 or each.headings)}
    links = [link.get("href") for link in page.elements("a", skipped=prose)]
    return sum(not href.startswith("#") for href in links if href) >= _FEWEST_SITE_LINKS


def headline_of(page: Element, title: str) -> Element | None:
    """A page's own title often has the site's name after it."""
    headings = [each for each in page.elements("h1") if 0 < each.size <= len(title)]
    own = [each for each in headings if each.text in title]
    return max(own, key=lambda heading: heading.size, default=None)


def surroundings_of(
    page: Element, headline: Element | None, furniture: dict[Element, Reason]
) -> dict[Element, Reason]:
    """All that is left out of the page, of which `furniture` is a part."""
    found = {e: Reason.SITE if e.name == "nav" else reason for e, reason in furniture.items()}
    articles = _articles(page, found)
    kept = _with_ancestors(page, articles | {headline} if headline else articles)
    articles_open = tables_open = 0
    for node, opens in page.walk(found):
        if isinstance(node, str):
            continue
        step = 1 if opens else -1
        articles_open += step * (node in articles or node is headline)
        tables_open += step * (node.name == "table" and node.tables == 1)
        if not opens or node in kept or node in found or not node.is_closed:
            continue
        if articles and not articles_open:
            is_site = node.name != "head"
        elif 2 * _prose_size(node) > _prose_size(page):
            is_site = False
        else:
            is_site = _is_marked(node) or (not articles_open and not tables_open and _is_menu(node))
        if is_site and node.name != "title":
            found[node] = Reason.SITE
    return found | _emptied_headings(page, found)


def _prose_size(element: Element) -> int:
    return element.size - element.linked_size


def _articles(page: Element, skipped: dict[Element, Reason]) -> set[Element]:
    """What the page marks as its main part, unless most of its prose is elsewhere."""
    shown = [each for each in page.elements(skipped=skipped) if each not in skipped]
    mains = {each for each in shown if each.name == "main" or each.get("role") == "main"}
    articles = {each for each in shown if each.name == "article"}
    paragraphs = [each for each in shown if each.name == "p"]
    for parts in (mains, articles):
        outside = set(page.elements("p", skipped=parts))
        elsewhere = sum(_prose_size(each) for each in paragraphs if each in outside)
        if sum(map(_prose_size, parts)) > elsewhere:
            return parts
    return set()


def _with_ancestors(page: Element, elements: set[Element]) -> set[Element]:
    found = set(elements)
    for node, opens in page.walk():
        if not opens and isinstance(node, Element) and not found.isdisjoint(node.children):
            found.add(node)
    return found


def _is_marked(element: Element) -> bool:
    labels = element.words_of("class", "id")
    if _ROLES.intersection(element.words_of("role")) or _CLASSES.intersection(labels):
        return True
    if "comments" in labels and element.links:
        return True
    is_hinted = element.name in _LANDMARKS or _HINT.search(" ".join(labels))
    is_linked = element.links and 3 * element.linked_size >= element.size
    return bool(is_hinted and is_linked and element.name in BLOCKS - HEADINGS)


def _is_menu(element: Element) -> bool:
    if element.name == "footer":
        return element.links > 0
    is_all_links = element.links > 1 and element.linked_size > 0.8 * element.size
    return is_all_links and element.name in ("div", "ul", "ol", "section")


def _emptied_headings(page: Element, found: dict[Element, Reason]) -> dict[Element, Reason]:
    """Those of sections, such as "References", that hold only what is left out."""
    emptied: dict[Element, Reason] = {}
    heading, reason = None, None
    for node, opens in page.walk(found.keys() | set(page.elements(*HEADINGS))):
        if isinstance(node, str):
            heading = None if node.strip() else heading
        elif opens and node in found:
            reason = found[node] if found[node] in (Reason.NOTE, Reason.SITE) else reason
        elif (opens and node.name in HEADINGS) or (node is page and not opens):
            if heading and reason and heading.name != "h1" and node.name <= heading.name:
                emptied[heading] = reason
            heading, reason = node if node.is_closed else None, None
    return emptied
