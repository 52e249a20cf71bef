"""Lines that were ended on purpose, as a poem's are, and so must not run together."""

from __future__ import annotations

from collections.abc import Sequence

import regex

# It is as long as the line break or the space that it replaces, so nothing in the text moves.
_LINE_SEPARATOR = "\u2028"
# Prose is seldom wrapped as narrowly as the first, and verse is seldom as wide as the second.
_SHORT_LINE, _LONGEST_VERSE = 45, 80
_PARAGRAPH = regex.compile(r"(?m)(?:^[^\S\n]*+\S.*\n?){2,}")
_FIRST_LETTER = regex.compile(r"\p{L}")
_UNPUNCTUATED = r"""(?<=[\w)\]’”"—]|--)(?<![,;:.!?।॥][’”"_)]+)"""
_BARE_END = regex.compile(rf"{_UNPUNCTUATED}([ \r]*)\n(?=[^\S\n]*\S)")
_HARD_BREAK = regex.compile(
    rf"{_UNPUNCTUATED} (?= +\r?\n[^\S\n]*\S)|(?<=[^\\])\\(?=\r?\n[^\S\n]*\S)"
)
# A script with no capitals shows wrapped prose only by a sentence that ends within a line.
_STOP_WITHIN = regex.compile(r"[।.?!] +\p{Lo}")
_MARKUP = regex.compile(r"(?m)^\s*(?:[#|>`~<\[$]|[-*+•=_]+\s|\d+[.)]\s)|\$\$|\\")


def keeps_its_lines(lines: Sequence[str]) -> bool:
    """They are all short, or each begins with a capital, or they end as a shloka does."""
    lines = [line for line in lines if line]
    widest = max(map(len, lines), default=0)
    if widest < _SHORT_LINE:
        return True
    letters = [found[0] for line in lines if (found := _FIRST_LETTER.search(line))]
    has_capitals = all(map(str.isupper, letters)) and not all(map(str.isupper, lines))
    is_enough = len(lines) > 2 or widest < 60
    return widest <= _LONGEST_VERSE and ((has_capitals and is_enough) or "॥" in lines[-1][-8:])


def with_verses(text: str) -> str:
    """For plain text, in which only their shape tells verses from wrapped prose."""

    def separated(paragraph: regex.Match[str]) -> str:
        lines = [line.strip() for line in paragraph[0].splitlines()]
        starts = sum(line[:1].islower() for line in lines)
        is_indented = all(line.startswith(("  ", "\t")) for line in paragraph[0].splitlines())
        runs_on = _STOP_WITHIN.search(paragraph[0]) and "॥" not in paragraph[0]
        is_wrapped = (starts or runs_on) and not is_indented
        if is_wrapped or not keeps_its_lines(lines) or _MARKUP.search(paragraph[0]):
            return paragraph[0]
        return _BARE_END.sub(lambda end: " " * len(end[1]) + _LINE_SEPARATOR, paragraph[0])

    return _PARAGRAPH.sub(separated, text)


def with_hard_breaks(markdown: str) -> str:
    """Markdown ends a line with two spaces or a backslash."""

    def separated(paragraph: regex.Match[str]) -> str:
        is_markup = _MARKUP.search(regex.sub(r"(?m)(?<!\\)\\\r?$|^\s*>", "", paragraph[0]))
        if is_markup or paragraph[0].startswith("---"):
            return paragraph[0]
        return _HARD_BREAK.sub(_LINE_SEPARATOR, paragraph[0])

    return _PARAGRAPH.sub(separated, markdown) if _HARD_BREAK.search(markdown) else markdown
