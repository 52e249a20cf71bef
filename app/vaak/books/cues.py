"""SRT and WebVTT files, as the words that are to be dubbed."""

from __future__ import annotations

import html
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pysubs2
import regex

from vaak.books.book import Book, Reading, Unreadable
from vaak.core import TimedText
from vaak.files import read_text

LATEST_SECONDS = 24 * 3600
# pysubs2 takes WebVTT's comments, styles and cue names for the text of the cue before.
_NOT_CUE_TEXT = regex.compile(
    r"(?m)(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|(?!.*-->).+\n(?=.*-->))"
)
_TAG = regex.compile(r"</?[a-z][^<>]*>|<[\d:.]+>|\{\\[^}]*\}")
_SOUND = regex.compile(
    r"""(?m)(?<!\[)\[(?!\[|(?i:voice|cast|pause)\b)[^\[\]]*\](?![(\]]) :?
    | (?<=^|^[-–>]+[ ]?|[.!?:।][ ]) \([^()]*\) :?
    | \([\p{Lu}\s]*\p{Lu}{3}(?:S|ING)\)
    | [♪♫][^♪♫]{0,30}(?i:music)[^♪♫]{0,20}[♪♫] | ^\*[^*]+\*$""",
    regex.VERBOSE,
)
_TURN = regex.compile(r"(?m)^ *(?:>>+|[-–—](?!\d)) *|[♪♫]")
_LABEL = regex.compile(
    r"(?m)^ *(?P<name>\p{L}[\w.'’]*(?: [\w.'’#]+){0,2})(?: ?\([^()]*\))?:(?:\s+|$)"
)


def read(path: Path, reading: Reading) -> Book:
    cues = _said_once(_parse(read_text(path), path.suffix[1:].lower()))
    cues = [replace(cue, text=_without_sounds(cue.text, reading)) for cue in cues]
    names = Counter(found["name"] for cue in cues for found in _LABEL.finditer(cue.text))

    def without_label(found: regex.Match[str]) -> str:
        is_name = found["name"].isupper() or names[found["name"]] > 1
        return "" if is_name and reading.leaves_out("speakers' labels") else found[0]

    cues = [replace(c, text=" ".join(_LABEL.sub(without_label, c.text).split())) for c in cues]
    spoken = tuple(cue for cue in cues if any(map(str.isalnum, cue.text)))
    if not spoken:
        raise Unreadable("has no words to speak in its cues")
    for cue in spoken:
        if not cue.start < cue.end <= LATEST_SECONDS:
            raise Unreadable(
                f"has a cue at {cue.start:g} s that ends before it starts, or after 24 hours"
            )
    return Book("\n\n".join(cue.text for cue in spoken), cues=spoken)


def _parse(text: str, form: str) -> list[TimedText]:
    text = regex.sub(r"[ \t]*(?:\r\n?|\n)", "\n", text)
    events = pysubs2.SSAFile.from_string(
        _NOT_CUE_TEXT.sub("", text) if form == "vtt" else text, form
    )
    if not events:
        raise Unreadable("has no cues. Each needs a line such as 00:00:01,000 --> 00:00:03,000")
    events.sort()
    return [
        TimedText(html.unescape(_TAG.sub("", e.plaintext)).strip(), e.start / 1000, e.end / 1000)
        for e in events
    ]


def _without_sounds(text: str, reading: Reading) -> str:
    if _SOUND.search(text) and reading.leaves_out("sound captions"):
        text = _SOUND.sub("", text)
    return _TURN.sub("", text)


def _said_once(cues: list[TimedText]) -> list[TimedText]:
    """Rolling captions show each line again above the next. Elsewhere, a repeat is meant."""
    repeated = [0, *(_repeated(before.text, cue.text) for before, cue in pairwise(cues))]
    goes_on = sum(0 < length < len(c.text) for length, c in zip(repeated, cues, strict=True))
    if 4 * goes_on < len(cues):
        return cues
    said: list[TimedText] = []
    for length, cue in zip(repeated, cues, strict=True):
        if new := cue.text[length:].strip():
            said.append(replace(cue, text=new))
        elif said and length:
            said[-1] = replace(said[-1], end=cue.end)
    return said


def _repeated(before: str, text: str) -> int:
    """The length of the last lines of `before` with which `text` begins."""
    lines = before.split("\n")
    endings = ("\n".join(lines[first:]) for first in range(len(lines)))
    shown = (e for e in endings if text.startswith(e) and not text[len(e) :][:1].strip())
    return len(next(shown, ""))
