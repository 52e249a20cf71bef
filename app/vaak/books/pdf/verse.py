"""Verse, whose lines each begin with a capital and end where the poet chose."""

from __future__ import annotations

from itertools import pairwise

import regex

from vaak.books.pdf.page import Line

_OPENING = regex.compile(r"""["'“‘(]*(?:\p{Lu}[\p{Ll}’' ,!]|\p{Lo})(?![.)] )""")
_PAUSE = regex.compile(r"""[,;!?—।॥]["'”’]?$""")
_FEWEST_LINES, _LONGEST_LINE = 4, 70


def verse_among(lines: list[Line], heading_size: float) -> dict[int, int]:
    """For the index of each line of verse, that of its stanza's first."""
    runs: list[list[int]] = []
    for number, line in enumerate(lines):
        if len(line.text) > _LONGEST_LINE or line.cells or line.size >= heading_size:
            continue
        if not _OPENING.match(line.text):
            continue
        if runs and runs[-1][-1] == number - 1 and _is_next(lines[number - 1], line):
            runs[-1].append(number)
        else:
            runs.append([number])
    stanzas = (run for run in runs if _is_stanza([lines[number] for number in run]))
    return {number: run[0] for run in stanzas for number in run}


def _is_next(above: Line, line: Line) -> bool:
    is_close = 0 < line.top - above.top < 1.9 * line.size
    return is_close and above.size == line.size and above.shares_column_with(line)


def _is_stanza(lines: list[Line]) -> bool:
    """Prose has an even right edge, and a list or a dialogue has a stop on each line or on none."""
    if len(lines) < _FEWEST_LINES or sum(len(e.text.split()) for e in lines) < 3 * len(lines):
        return False
    ragged = sum(abs(a.right - b.right) > 0.5 * a.size for a, b in pairwise(lines))
    pauses = sum(bool(_PAUSE.search(line.text)) for line in lines)
    stops = sum(bool(regex.search(r"""[.?!]["'”’]?$""", line.text)) for line in lines)
    # A script without capitals shows its verse only by the marks that end its lines.
    fewest_pauses = 1 if any(map(str.isupper, lines[0].text[:3])) else 0.75 * len(lines)
    return 2 * ragged >= len(lines) - 1 and pauses >= fewest_pauses and 2 * stops <= len(lines)
