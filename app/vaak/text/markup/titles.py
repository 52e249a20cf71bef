"""Titles that have no markup."""

import regex

LONGEST_TITLE = 60
_TITLE_IN_CAPITALS = regex.compile(r"(?:(?:[\p{Lu}\d]\S*|\p{Ll}{1,4}|[&–-]) )+[\p{Lu}\d][\w']*")
_TITLE_WITHOUT_CASE = regex.compile(r"(?=\p{Lo})[\w-]+(?: [\w-]+){0,3}")


def is_title(line: str) -> bool:
    """A paragraph's first line, too short to have been wrapped, and with no stop of its own."""
    line = line.strip()
    is_capitalised = (
        line[:1].isupper() and 2 * len(regex.findall(r"\b\p{Ll}", line)) < line.count(" ") + 1
    )
    is_latin_title = is_capitalised and (line.isalpha() or _TITLE_IN_CAPITALS.fullmatch(line))
    return len(line) < LONGEST_TITLE and bool(is_latin_title or _TITLE_WITHOUT_CASE.fullmatch(line))
