"""The patterns that the scanner searches with, made from the table in constructs.py."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from vaak.text.markup import constructs
from vaak.text.markup.constructs import Construct
from vaak.text.scripts import BRAHMIC

# No construct that lacks a space is longer than this. The longest are signed links.
LONGEST_UNSPACED = constructs.LONGEST_LINK + 500
# The patterns, and the scanner, look this many characters back.
CONTEXT = 80

_FLAGS = regex.VERBOSE | regex.DOTALL
# Saying where nothing begins spares most characters all of the alternatives.
_MAY_BEGIN = rf"(?=[^A-Za-z0-9{BRAHMIC}\ ]|(?<!\S)\ |(?<!\w)[A-Za-z\d][\w-]{{0,63}}+[.:]\S)"
_MAY_BEGIN_UNFINISHED = r"(?![\w\ ])"


class Grammar(NamedTuple):
    """A match of `whole` has its construct's name as `lastgroup`. `unfinished` ends the text."""

    whole: regex.Pattern[str]
    unfinished: regex.Pattern[str]


def _any_of(rows: Iterable[Construct]) -> str:
    return "|".join(f"(?P<{row.name}>{row.whole})" for row in rows)


def _grammar(rows: Sequence[Construct]) -> Grammar:
    unfinished = "|".join(dict.fromkeys(each for row in rows for each in row.unfinished))
    return Grammar(
        regex.compile(f"{_MAY_BEGIN}(?:{_any_of(rows)})", _FLAGS),
        regex.compile(rf"{_MAY_BEGIN_UNFINISHED}(?:{unfinished})\Z", _FLAGS),
    )


CLEANED = _grammar(constructs.MARKUP)
AS_TYPED = _grammar(constructs.CONTROLS_ONLY)
VOICE_TAG = regex.compile(_any_of([constructs.VOICE]), _FLAGS)
RULE = regex.compile(_any_of([constructs.RULE]), _FLAGS)
# A text without one of these has no control that could be wrong.
MAY_CONTROL = regex.compile(
    r"(?i)(?:\[|<(?:!--)?)\h{0,9}+(?:voice|pause|cast|break|prosody|phoneme)"
)
END_OF_EMBEDDED = {
    "in_link": regex.compile(r"\)|(?=\n)"),
    "in_definition": regex.compile(r"(?=\s)"),
    "in_tag": regex.compile(r">|(?=<)"),
}
# What says nothing of the script that a text is written in.
NOT_WORDS = regex.compile(
    r"(?is)<[/!?]?[a-z-][^<>]*+(?:>|\Z)"
    rf"| \[(?:voice|pause|cast)[^\]]{{0,220}}+(?:\]|\Z) | {constructs.DATA}[\w+/=]*+"
    r"| \$(?=[^$]*[\\^=])[^$\s][^$]*+(?:\$|\Z) | \\[a-z]++",
    regex.VERBOSE,
)
