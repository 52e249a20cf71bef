"""A book's chapters: from its own contents, or else from its headings."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from vaak.books.book import Book, Chapter, Entry, Reason
from vaak.books.numerals import numbered_headings
from vaak.books.printed_contents import headings_in, key_of
from vaak.errors import BadInput
from vaak.text.markup.escapes import unescaped

_PART = "part|book|volume|भाग|खंड|खण्ड|பாகம்|பகுதி|খণ্ড|ভাগ|భాగం|ಭಾಗ|ഭാഗം|ભાગ|ਭਾਗ"
_CHAPTER = "chapter|act|canto|अध्याय|प्रकरण|परिच्छेद|அத்தியாயம்|অধ্যায়|পরিচ্ছেদ|అధ్యాయం|ಅಧ್ಯಾಯ|അധ്യായം|પ્રકરણ|ਅਧਿਆਇ"
_ORDINAL = (
    r"\d+|(?-i:[IVXLC]+)|(?:the\s)?(?:one|two|three|four|five|six|seven|eight|nine|ten|first)"
)
_IS_PART = regex.compile(rf"(?i)(?:{_PART})[ -]+(?:{_ORDINAL}|\p{{Lo}}\w*)\b")
_IS_CHAPTER = regex.compile(rf"(?i){_CHAPTER}|\d|preface|introduction|appendix")
_LABEL_LINE = regex.compile(
    rf"""(?im)(?<=\A|\n\r?\n)[ *_]*
    (?P<title>(?:{_PART}|{_CHAPTER})[ -]+(?:{_ORDINAL})\b(?:[.:\ –—-].{{0,70}}?)?(?:<br>)?
    (?:\r?\n.{{1,70}}?)?)[ *_]*(?=\r?\n\r?\n)""",
    regex.VERBOSE,
)
_HEADING = regex.compile(
    r"""(?m)^```(?s:.*?)^```(*SKIP)(*FAIL) | \A---\r?\n(?s:.{0,5000}?)\n---(*SKIP)(*FAIL)
    | ^[ ]{0,3}(?P<hashes>\#{1,6})[ \t]+(?P<title>.*\S)
    | ^(?P<title>\S.*)\n(?P<underline>={3,}|-{3,})[ \r]*$""",
    regex.VERBOSE,
)
_TITLE_PAGE = regex.compile(r"(?i)cover|(?:half[ -]?)?title ?(?:page)?|.*\.docx?")
_NOT_TITLE = regex.compile(
    r"\\.(*SKIP)(*FAIL)|[*_`]|[ #]+$|\[(?:cast|voice|pause):[^\]]*\]|<[^<>]*>|\]\([^)]*\)|\["
)
_RANGE = regex.compile(r"(\d{1,6})(?:\s*([-–])\s*(\d{1,6})?)?")
_LONGEST_PREAMBLE = 500


def find_chapters(book: Book) -> tuple[Chapter, ...]:
    """The first of these that gives several, or else that gives one."""
    text, plain = book.text, unescaped if book.is_converted else _without_markup
    lone: tuple[Chapter, ...] = ()
    sources = (book.contents, _headings(text, plain), _labels(text, plain), _as_listed(book, plain))
    for entries in sources:
        chapters = _as_chapters(text, sorted(entries, key=lambda entry: entry.start))
        if len(chapters) > 1:
            return chapters
        lone = lone or chapters
    return lone


def _headings(text: str, plain: Callable[[str], str]) -> Iterator[Entry]:
    for found in _HEADING.finditer(text):
        level = len(found["hashes"] or "") or (1 if "=" in found["underline"] else 2)
        yield Entry(level, " ".join(plain(found["title"]).split()), found.start())


def _labels(text: str, plain: Callable[[str], str]) -> Iterator[Entry]:
    """Lines such as "Chapter 3", or else "III", that stand alone in a text with no headings."""
    labels = [Entry(1, _title(f["title"], plain), f.start()) for f in _LABEL_LINE.finditer(text)]
    yield from labels
    if all(_IS_PART.match(label.title) for label in labels):
        first_part = labels[0].start if labels else len(text)
        for start, title in numbered_headings(text):
            yield Entry(1 + (start > first_part), _title(title, plain), start)


def _as_listed(book: Book, plain: Callable[[str], str]) -> Iterator[Entry]:
    """The paragraphs that repeat the entries of a printed list of contents."""
    lists = (each for each in book.left_out if each.reason is Reason.CONTENTS)
    if not (contents := next(lists, None)):
        return
    waiting = set(map(key_of, contents.text.splitlines()[1:])) - {""}
    for start, lines in headings_in(book.text, contents.span[1]) if waiting else ():
        if keys := waiting & {key_of(lines[0]), key_of(" ".join(lines))}:
            waiting -= keys
            yield Entry(1, _title(" ".join(lines), plain), start)


def _title(lines: str, plain: Callable[[str], str]) -> str:
    return " ".join(plain(lines.replace("<br>\n", "\n")).split())


def _without_markup(title: str) -> str:
    return unescaped(_NOT_TITLE.sub("", title))


def _as_chapters(text: str, entries: list[Entry]) -> tuple[Chapter, ...]:
    """What has nothing to say but titles goes with the chapter after it."""
    chapters: list[Chapter] = []
    start, end = 0, len(text.rstrip())
    chosen = [*_at_chapter_level(entries, end), (Entry(0, "", end), False)]
    for (entry, is_preamble), (following, _) in pairwise(chosen):
        body = _HEADING.sub("", text[entry.start : following.start])
        own_words = len(regex.findall(r"\w+", body)) - len(entry.title.split())
        has_body = own_words > 0 or (_HEADING.match(text, entry.start) and body.strip())
        if has_body and not (is_preamble and len(body.strip()) < _LONGEST_PREAMBLE):
            chapters.append(Chapter(len(chapters) + 1, entry.title, start))
            start = following.start
    if len(chapters) == 1:  # Its last title may be only an author or a date.
        return (replace(chapters[0], title=entries[0].title),)
    return tuple(chapters)


def _at_chapter_level(entries: list[Entry], end: int) -> Iterator[tuple[Entry, bool]]:
    """Goes into parts, but not into a chapter's sections. A part's own text is a preamble."""
    tops: list[tuple[Entry, list[Entry]]] = []
    for entry in entries:
        if tops and entry.level > tops[-1][0].level:
            tops[-1][1].append(entry)
        else:
            tops.append((entry, []))
    for number, (entry, inner) in enumerate(tops, start=1):
        its_end = tops[number][0].start if number < len(tops) else end
        is_whole_book = len(tops) == 1 or (
            its_end - entry.start > 0.9 * (end - tops[0][0].start) > 10_000
        )
        files = {each.file for each in inner} - {entry.file}
        has_files = len(files) > 1 and not _IS_CHAPTER.match(entry.title)
        is_part = len(inner) > 1 and bool(is_whole_book or has_files or _IS_PART.match(entry.title))
        yield entry, is_part or bool(_TITLE_PAGE.fullmatch(entry.title))
        if is_part:
            yield from _at_chapter_level(inner, its_end)


def texts_of(book: Book) -> list[str]:
    edges = [*(chapter.start for chapter in book.chapters), len(book.text)]
    return [book.text[start:end] for start, end in pairwise(edges)]


def chapter_at(book: Book, position: int) -> Chapter | None:
    begun = bisect_right(book.chapters, position, key=lambda chapter: chapter.start)
    return book.chapters[begun - 1] if begun else None


def choose_chapters(book: Book, wanted: str | None) -> list[Chapter] | None:
    """None is the whole book. The book stays whole, so its spans and its cast hold for any part."""
    if wanted is None:
        return None
    numbers = _numbers_in(wanted, len(book.chapters))
    return [chapter for chapter in book.chapters if chapter.number in numbers]


def _numbers_in(wanted: str, count: int) -> set[int]:
    if not count:
        raise BadInput("chapters: the script has no contents and no headings.", param="chapters")
    numbers: set[int] = set()
    for item in wanted.strip(", ").split(","):
        if not (found := _RANGE.fullmatch(item.strip())):
            raise BadInput("chapters: write them as 2-5,9.", param="chapters")
        first = int(found[1])
        last = int(found[3] or count) if found[2] else first
        if not 1 <= first <= last <= count:
            message = f"chapters: {item.strip()} is not a rising range within 1 to {count}."
            raise BadInput(message, param="chapters")
        numbers.update(range(first, last + 1))
    return numbers
