"""The comments in which a script keeps all that is not its text.

They are taken out before the text is read, so one may stand anywhere, even inside a word.
"""

from __future__ import annotations

import regex

from vaak.text.markup.escapes import escaped, unescaped

VERSION_KEY, VERSION = "vaak-script", "1"

# Any other comment is the editor's own, and is markdown's to skip.
_HEAD = r"""[ ]*+(?i: (?P<kind>chapter)[ ]*+(?::|(?=-->)) | (?P<kind>cue|unread)[ ]*+:
    | (?P<kind>left[ ]out)[ ]*+\((?P<source>[^<\n]*?)\): )"""
COMMENT = regex.compile(
    rf"<!--(?P<head>{_HEAD})(?P<body>(?s:(?!<!--|-->).)*+)(?P<closing>-->)?", regex.VERBOSE
)
_LOOKALIKE = regex.compile(rf"(?<=<!--)(?=\\*+{_HEAD})", regex.VERBOSE)
_DISARMED = regex.compile(rf"(?<=<!--)\\(?=\\*+{_HEAD})", regex.VERBOSE)
_ASIDE = r"(?s:<!--.{0,5000}?-->)|\[(?:cast|voice|pause):[^\]\n]*\]"
_FIRST_LINE = regex.compile(rf"(?:\s|{_ASIDE})*+(?:#{{1,6}}[ \t])?(.*)")
_NOT_TITLE = regex.compile(rf"\\.(*SKIP)(*FAIL)|{_ASIDE}")


def comment(head: str, words: str | None = None) -> str:
    """Its words are escaped as a book's are, so that they stay text if the editor frees them."""
    inside = head if words is None else f"{head}: {escaped(words)}".rstrip()
    return "<!-- " + inside.replace("<!--", r"<!\--").replace("-->", r"--\>") + " -->"


def disarmed(text: str) -> str:
    """With a backslash in whatever would pass for one of these comments."""
    return _LOOKALIKE.sub(r"\\", text)


def rearmed(text: str) -> str:
    return _DISARMED.sub("", text)


def heading_at(text: str, position: int) -> str:
    """The title of a chapter whose comment gives none: its first line."""
    line = _FIRST_LINE.match(text, position)
    return " ".join(unescaped(_NOT_TITLE.sub("", line[1])).split()) if line else ""
