"""Timed text as SRT or WebVTT."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import regex

from vaak.core import TimedText

_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}—]\Z")
SUBTITLE_FORMATS = ("srt", "vtt")
LINE_LENGTH, LONGEST_CUE = 42, 7.0
_SHORTEST_CUE = 0.8


def clock(seconds: float, point: str = ".") -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


def subtitles(cues: Iterable[TimedText], form: str) -> str:
    vtt = form == "vtt"
    blocks, point = (["WEBVTT\n"], ".") if vtt else ([], ",")
    for number, cue in enumerate(cues, start=1):
        # A blank line or an arrow in the text would be read as the format's own.
        lines = (" ".join(line.split()) for line in cue.text.replace("-->", "→").splitlines())
        text = "\n".join(filter(None, lines))
        timing = f"{clock(cue.start, point)} --> {clock(cue.end, point)}"
        blocks.append(f"{number}\n{timing}\n{html.escape(text, quote=False) if vtt else text}\n")
    return "\n".join(blocks)


def cues_of(words: Sequence[TimedText]) -> Iterator[TimedText]:
    """A sentence as cues of at most two lines, cut near its middle and if it can be at a clause."""
    text, start, end = " ".join(word.text for word in words), words[0].start, words[-1].end
    lines = textwrap.wrap(text, LINE_LENGTH, break_on_hyphens=False)
    # Inside a sentence, a full stop ends a title or an initial. Those make no cue by themselves.
    titles = len(list(takewhile(lambda word: word.text.endswith("."), words)))
    cuts = range(titles + 1, len(words))
    if cuts and (len(lines) > 2 or end - start > LONGEST_CUE):

        def cost(cut: int) -> float:
            before = words[cut - 1].text
            if before.endswith("."):
                return 1.0
            is_fleeting = min(words[cut].start - start, end - words[cut].start) < _SHORTEST_CUE
            ends_clause = _CLAUSE_END.search(before) is not None
            return abs(cut / len(words) - 0.5) - 0.25 * ends_clause + 0.5 * is_fleeting

        cut = min(cuts, key=cost)
        yield from cues_of(words[:cut])
        yield from cues_of(words[cut:])
        return
    # Only a single word, such as a long address, can need more than one cue here.
    pairs = [lines[first : first + 2] for first in range(0, len(lines), 2)]
    each = (end - start) / len(pairs)
    for number, pair in enumerate(pairs):
        begins = start + number * each
        yield TimedText("\n".join(pair), begins, begins + each)
