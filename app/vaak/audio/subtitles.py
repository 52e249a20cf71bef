"""Timed text as SRT or WebVTT."""

from __future__ import annotations

import html
from collections.abc import Iterable

from vaak.core import TimedText

SUBTITLE_FORMATS = ("srt", "vtt")


def clock(seconds: float, point: str = ".") -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


def subtitles(cues: Iterable[TimedText], form: str) -> str:
    vtt = form == "vtt"
    blocks, point = (["WEBVTT\n"], ".") if vtt else ([], ",")
    for number, cue in enumerate(cues, start=1):
        # A blank line or an arrow in the text would be read as the format's own.
        text = " ".join(cue.text.replace("-->", "→").split())
        timing = f"{clock(cue.start, point)} --> {clock(cue.end, point)}"
        blocks.append(f"{number}\n{timing}\n{html.escape(text, quote=False) if vtt else text}\n")
    return "\n".join(blocks)
