"""The Roman numerals and the letters with which lists and chapters are counted."""

from __future__ import annotations

from string import ascii_uppercase

import regex

_PLACES = (
    ("", "m", "mm", "mmm"),
    ("", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"),
    ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"),
    ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"),
)
# A number that stands alone or before a title, and the paragraph after it if that is short.
_HEADING = regex.compile(
    r"""(?m)(?<=\A|\n\r?\n|\n[ ]+\r?\n)[ ]*+\(?(?P<number>[IVXLC]{1,9}|\d{1,3})
    (?: (?:[.)][ ]++|\.?[ \r]*\n[ ]*+)(?P<title>\S.{0,70}?)[ \r]*(?=\n[ \r]*\n)
      | \.?[ \r]*(?=\n[ \r]*\n)(?:(?=\s++(?P<title>\S.{0,70}?)[ \r]*\n[ \r]*\n))? )""",
    regex.VERBOSE,
)
_TITLE = regex.compile(r"""[_"“]?(?:\p{Lu}\P{Ll}*|[\p{Lu}\p{Lo}].*[^.,;:!?।”"_]_?)""")
_SHORTEST_CHAPTER = 500


def numbered_headings(text: str) -> list[tuple[int, str]]:
    """Where each begins, and its words. They must count up from one, as "I" is also a word.

    Digits also number pages and lists, so those need titles, and room for a chapter between them.
    """
    found = list(_HEADING.finditer(text))
    in_digits = [each for each in found if each["number"].isdigit()]
    numerals = _counting([each for each in found if not each["number"].isdigit()])
    chosen = numerals or _counting(in_digits)
    titles = [each["title"] if _TITLE.fullmatch(each["title"] or "") else "" for each in chosen]
    is_titled = 2 * sum(map(bool, titles)) > len(chosen)
    is_bare = numerals and 2 * sum(not each[0].strip("IVXLC. \r") for each in chosen) > len(chosen)
    room = chosen[-1].start() - chosen[0].start() if chosen else 0
    if not (is_bare or (is_titled and room >= _SHORTEST_CHAPTER * (len(chosen) - 1))):
        return []
    return [
        (each.start(), f"{each['number']}. {title}" if title and is_titled else each["number"])
        for each, title in zip(chosen, titles, strict=True)
    ]


def _counting(headings: list[regex.Match[str]]) -> list[regex.Match[str]]:
    """The count may begin again in each part, and one number may be missing."""
    runs: list[list[regex.Match[str]]] = []
    count = 0
    for heading in headings:
        written = heading["number"]
        value = int(written) if written.isdigit() else _VALUES.get(written, 0)
        if value == 1 or (value == 2 and not runs):
            runs.append([])
        if value == 1 or (runs and count < value <= count + 2):
            runs[-1].append(heading)
            count = value
    return [heading for run in runs if len(run) > 1 for heading in run]


def roman(number: int) -> str:
    """In small letters, or in digits where there is no such numeral."""
    if not 0 < number < 4000:
        return str(number)
    return "".join(place[int(digit)] for place, digit in zip(_PLACES, f"{number:04}", strict=True))


_VALUES = {roman(number).upper(): number for number in range(1, 400)}


def lettered(number: int) -> str:
    """A to Z, then AA."""
    letters = "" if number > 0 else str(number)
    while number > 0:
        number, index = divmod(number - 1, len(ascii_uppercase))
        letters = ascii_uppercase[index] + letters
    return letters
