"""SRT and WebVTT files."""

from __future__ import annotations

import html

import pysubs2
import regex

from vaak.books.book import Book, Unreadable
from vaak.core import TimedText

LATEST_SECONDS = 24 * 3600
# pysubs2 takes WebVTT's comments, styles and cue names for the text of the cue before.
_NOT_CUE_TEXT = regex.compile(
    r"(?m)(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|(?!.*-->).+\n(?=.*-->))"
)
_TAG = regex.compile(r"</?[a-z][^<>]*>|<[\d:.]+>|\{\\[^}]*\}")


def read_cues(text: str, form: str) -> Book:
    text = regex.sub(r"[ \t]*(?:\r\n?|\n)", "\n", text)
    events = pysubs2.SSAFile.from_string(
        _NOT_CUE_TEXT.sub("", text) if form == "vtt" else text, form
    )
    events.sort()
    cues = tuple(
        TimedText(
            " ".join(html.unescape(_TAG.sub("", each.plaintext)).split()),
            each.start / 1000,
            each.end / 1000,
        )
        for each in events
    )
    if not cues:
        raise Unreadable("has no cues. Each needs a line such as 00:00:01,000 --> 00:00:03,000")
    for cue in cues:
        if not cue.start < cue.end <= LATEST_SECONDS:
            raise Unreadable(
                f"has a cue at {cue.start:g} s that ends before it starts, or after 24 hours"
            )
    return Book("\n\n".join(cue.text for cue in cues), cues=cues)
