"""A whole EPUB, with the chapters that could not be read."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from html import escape
from itertools import pairwise
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import regex

from vaak.books import archive
from vaak.books.book import Book, Entry, Omission, Reading, Reason, Unread, Unreadable
from vaak.books.draft import Draft
from vaak.books.epub import wikisource
from vaak.books.epub.package import Link, Package, Part, resolve
from vaak.books.html.formulas import mark_equations
from vaak.books.html.furniture import furniture_of
from vaak.books.html.notes import LinkedNotes, Links
from vaak.books.html.prose import Writer
from vaak.books.html.tree import HEADINGS, Element, names, parse
from vaak.errors import BadInput

_MEDIA = ("image/", "audio/", "video/")
_FILES_OF_NOTES = 2
_ROLES = {
    "toc": Reason.CONTENTS,
    **dict.fromkeys(("copyright-page", "colophon", "imprint"), Reason.PUBLISHER),
}
# A file with more prose than this holds more than the package says, and may be the whole book.
_MOST_PROSE = {Reason.CONTENTS: 500, Reason.PUBLISHER: 3000}
_NOT_CHAPTERS = names("cover title-page titlepage halftitlepage frontispiece frontmatter part")
_TITLE_OF_A_COVER = regex.compile(r"(?i)(?:front |back )?cover(?: page)?|title ?page|frontispiece")


@dataclass
class _Chapter:
    """The files from one that the contents list to the next. Covers and parts need no prose."""

    name: str
    needs_prose: bool
    has_prose: bool = False
    has_picture: bool = False


def read(path: Path, reading: Reading) -> Book:
    with archive.opened(path) as files:
        package = Package(files)
        parts = list(package.spine())
        if package.encrypted_files() & {part.file for part in parts}:
            raise Unreadable(archive.LOCKED)
        spine = _Spine(files, package, reading)
        for part in parts:
            spine.add(part)
        cover = files.read(spine.cover_file) if spine.cover_file else None
    text = spine.draft.finish()
    unread = spine.unread(len(text))
    if not any(map(str.isalpha, text)):
        if spine.lost:
            raise Unreadable(f"is damaged. In {spine.lost[0].part}, {spine.lost[0].cause}")
        raise Unreadable("has only pictures, and no text to read")
    return Book(
        text,
        *archive.dublin_core(package.root),
        cover,
        contents=tuple(spine.entries()),
        left_out=tuple(spine.draft.left_out),
        unread=unread,
    )


class _Spine:
    def __init__(self, files: ZipFile, package: Package, reading: Reading) -> None:
        self.draft, self.cover_file = Draft(), package.cover_file()
        self.lost: list[Unread] = []
        self._files, self._reading = files, reading
        self._is_from_wikisource = wikisource.is_its_book(package)
        self._notes = LinkedNotes(lru_cache(_FILES_OF_NOTES)(partial(_links_in, files)))
        self._chapters: list[_Chapter] = []
        self._targets: list[tuple[Link, Element]] = []
        self._links: dict[str, list[Link]] = defaultdict(list)
        links = list(package.contents())
        for link in links:
            self._links[link.file].append(link)
        self._files_of_parts = {a.file for a, b in pairwise(links) if b.level > a.level}

    def add(self, part: Part) -> None:
        links = self._links.get(part.file, [])
        name = f'the chapter "{links[0].title}" ({part.file})' if links else part.file
        self.draft.anchor(name)
        try:
            page = self._page(part)
        except (KeyError, BadZipFile, zlib.error, BadInput) as error:
            cause = "is missing" if isinstance(error, KeyError) else "is damaged"
            self.lost.append(Unread(name, f"its file {cause}"))
            return
        reason = _reason_for(part, page)
        if reason and self._reading.leaves_out(reason):
            Writer(self.draft, self._reading, part.file).write(page, {page: reason})
            return
        furniture = dict(self._notes.find(_links_of(page, part.file))) | furniture_of(page)
        if self._is_from_wikisource:
            furniture |= wikisource.furniture_of(page, part.file)
        targets = list(_targets(page, links))
        elements = {element for _, element in targets}
        Writer(self.draft, self._reading, part.file, elements).write(page, furniture)
        self._targets += targets
        self._take_stock(part, page, furniture, name)

    def entries(self) -> Iterator[Entry]:
        for link, target in self._targets:
            if target in self.draft.anchors:
                yield Entry(link.level, link.title, self.draft.anchors[target], link.file)

    def unread(self, end: int) -> tuple[Unread, ...]:
        pictures = (
            Unread(each.name, "it is only a picture")
            for each in self._chapters
            if each.needs_prose and each.has_picture and not each.has_prose
        )
        starts = self.draft.anchors
        return tuple(replace(e, start=starts.get(e.part, end)) for e in (*self.lost, *pictures))

    def _page(self, part: Part) -> Element:
        if part.media_type.startswith(_MEDIA):
            return parse(f'<img src="{escape(Path(part.file).name)}">')
        return mark_equations(parse(self._files.read(part.file)))

    def _take_stock(
        self, part: Part, page: Element, furniture: dict[Element, Reason], name: str
    ) -> None:
        links = self._links.get(part.file, [])
        pictures = {
            resolve(part.file, each.get("src") or each.get("xlink:href") or each.get("data"))
            for each in page.elements("img", "image", "svg", "object", skipped=_marked(furniture))
        }
        if links or page.headings or not self._links or not self._chapters:
            is_cover = self.cover_file in pictures or (
                _TITLE_OF_A_COVER.fullmatch(links[0].title)
                if links
                else not (self._chapters or page.headings)
            )
            types = {word for each in page.elements() for word in each.words_of("epub:type")}
            is_exempt = _NOT_CHAPTERS & {part.role, *types} or part.file in self._files_of_parts
            self._chapters.append(_Chapter(name, needs_prose=not (is_cover or is_exempt)))
        unspoken = furniture.keys() | set(page.elements("title", *HEADINGS))
        texts = (node for node, _ in page.walk(unspoken) if isinstance(node, str))
        has_prose = any(any(map(str.isalnum, text)) for text in texts)
        self._chapters[-1].has_prose |= has_prose
        self._chapters[-1].has_picture |= bool(pictures)
        if pictures and not has_prose and self.cover_file not in pictures:
            self.draft.omit(Omission(Reason.PICTURE, "", file=part.file))


def _links_of(page: Element, file: str) -> Links:
    return Links(page, file, partial(resolve, file))


def _links_in(files: ZipFile, file: str) -> Links | None:
    """A file that cannot be read is reported when the spine comes to it."""
    try:
        return _links_of(parse(files.read(file), file), file)
    except (KeyError, BadZipFile, zlib.error, BadInput):
        return None


def _marked(furniture: dict[Element, Reason]) -> set[Element]:
    """A picture in one of these, such as a publisher's logo, is no part of the work."""
    return {element for element, reason in furniture.items() if reason is not Reason.PICTURE}


def _reason_for(part: Part, page: Element) -> Reason | None:
    reason = _ROLES.get(part.role)
    if reason and page.size - page.linked_size <= max(_MOST_PROSE[reason], page.linked_size):
        return reason
    return None if part.is_linear else Reason.OUTSIDE_READING_ORDER


def _targets(page: Element, links: list[Link]) -> Iterator[tuple[Link, Element]]:
    """Some editors give no anchors, and then a link is found by its title."""
    anchors = {each.get("id") or each.get("name"): each for each in page.elements()}
    headings: dict[str, list[Element]] = defaultdict(list)
    for heading in reversed([each for each in page.elements(*HEADINGS) if each.is_closed]):
        headings[heading.text].append(heading)
    at_top = 0
    for number, link in enumerate(links):
        target = anchors.get(link.anchor) if link.anchor else None
        if not link.anchor and number and headings[link.title]:
            target = headings[link.title].pop()
        if target and target.name not in ("html", "body"):
            yield link, target
        elif target or number == at_top:
            yield link, page
            at_top += 1
