"""A list of contents in plain text, known by its title and by entries that come again later."""

from __future__ import annotations

from collections.abc import Iterator

import regex

_TITLES = (
    r"(?:table of )?contents|(?:विषय|अनुक्रम)[- ]?(?:सूची|सूचि)|सूचीपत्र|(?:विषया|अ)नुक्रम(?:णिका)?"
    r"|বিষয়[- ]?সূচ[িী]|সূচ[িী][- ]?পত্[রৰ]|(?:பொருள|உள்ள)டக்கம்|విషయ ?సూచిక|ಪರಿವಿಡಿ|ವಿಷಯ ?ಸೂಚಿ(?:ಕೆ)?"
    r"|ഉള്ളടക്കം|અનુક્રમ(?:ણિકા)?|ਤਤਕਰਾ|ସୂଚୀପତ୍ର"
)
CONTENTS = regex.compile(rf"(?i)(?:{_TITLES}) ?[.:।]?")
_TITLE_LINE = regex.compile(
    rf"(?im)^[ \t_]*+(?:{_TITLES}|(?:list of )?illustrations)[.:।_]*+[ \r]*$"
)
_PARAGRAPH = regex.compile(r"(?m)(?:^[^\S\n]*+\S.*\n?)+")
_NUMBER = regex.compile(
    r"^\W*(?:(?i:chapter|part|book|act|canto)\s+\w+|[IVXLC]+(?=[.:]|\s|$)|\d+)[\s.:—–-]*"
)
_PAGE = regex.compile(r"(?:\s\s|\t|\.\s?\.\s?|…\s?)(?:\d{1,4}|[ivxl]{1,6})$", regex.REVERSE)
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_LONGEST_LINE, _FEWEST_ENTRIES, _MOST_STRAYS = 90, 3, 2


def key_of(line: str) -> str:
    """What an entry and its heading have in common: the title, or else the label."""
    line = _PAGE.sub("", line.strip())
    title = _NOT_LETTERS.sub("", _NUMBER.sub("", line))
    return (title or regex.sub(r"\W+", "", line)).casefold()


def headings_in(text: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each paragraph that is short enough to be a heading: where it begins, and its lines."""
    for paragraph in _PARAGRAPH.finditer(text, start):
        if len(paragraph[0]) < 2 * _LONGEST_LINE and len(lines := _lines(paragraph)) <= 3:
            yield paragraph.start(), lines


def lists_in(text: str) -> Iterator[tuple[int, int]]:
    titles = list(_TITLE_LINE.finditer(text))
    headings = headings_in(text, titles[0].end()) if titles else ()
    last_places = {key_of(line): start for start, lines in headings for line in lines}
    end = 0
    for title in titles:
        if title.start() >= end and (end := _end_of_list(text, title.end(), last_places)):
            yield title.start(), end


def _lines(paragraph: regex.Match[str]) -> list[str]:
    return [line.strip() for line in paragraph[0].splitlines() if line.strip()]


def _end_of_list(text: str, start: int, last_places: dict[str, int]) -> int:
    """It ends at prose, or where its first entries come again. It is 0 if there is no list."""
    end = entries = strays = 0
    opening: set[str] = set()
    for paragraph in _PARAGRAPH.finditer(text, start):
        lines = _lines(paragraph)
        has_page = any(map(_PAGE.search, lines))
        is_apart = end and text.count("\n", end, paragraph.start()) > 3
        is_again = opening.intersection(map(key_of, lines[:2]))
        if max(map(len, lines), default=0) > _LONGEST_LINE or (
            (is_again or is_apart) and not has_page
        ):
            break
        listed = [
            line
            for line in lines
            if _PAGE.search(line) or last_places.get(key_of(line), 0) >= paragraph.end()
        ]
        if listed and 2 * len(listed) >= len(lines):
            if entries < _FEWEST_ENTRIES:
                opening.update(map(key_of, listed[:_FEWEST_ENTRIES]))
            end, entries, strays = (
                paragraph.start() + len(paragraph[0].rstrip()),
                entries + len(listed),
                0,
            )
        elif len(lines) > 2 or (strays := strays + 1) > _MOST_STRAYS:
            break
    return end if entries >= _FEWEST_ENTRIES else 0
