"""The captions of a file, with their times and without their tags."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from vaak.books.book import Omission, Reason, Unreadable

LATEST_SECONDS = 24 * 3600
TIME = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,:]\d{1,3})?"
# SRT's counter may stand on the same line, and so may words. The rest are settings.
_TIMING = regex.compile(
    rf"\s*(?:\d+ +)?(?P<start>{TIME})\s*[-–—]+ ?>\s*(?P<end>{TIME})(?!\S)"
    r"(?:\s+\w+:\S+)*(?P<words>.*)"
)
_BROKEN_TIMING = regex.compile(r"\s*-?\w{1,4}:\w\w:\S*\s*-->")
_COMMENT = regex.compile(r"NOTE(?:\s|$)")
_DEFINITION = regex.compile(r"WEBVTT|(?:STYLE|REGION)\s*(?:\n|$)")
# Only the tags that these formats have, so that "x<y and y>z" is text.
_TAG = regex.compile(
    r"""(?ix) <\ ?/?\ ?(?:[ibusc]|v|em|strong|lang|ruby|font|span)(?:\.[\w.-]+)?\ ?>
    | <(?:font|span)\ +[\w-]+\ ?=[^<>]*> | <lang\ [\w-]+> | <\d[\d:]*:\d\d\.\d+>
    | \{(?:\\(?:an?\d+|[ibus]\d+|\d?c&H\w+&?|f[ns][^\\{}]+|[a-z]+\([-\d., ]*\)))+\}"""
)
_BREAK = regex.compile(r"(?i:<br ?/?>)|\\N(?!\p{Ll})")
_HARD_SPACE = regex.compile(r"\\h(?!\p{Ll})")
_ENTITY = regex.compile(r"&#?\w+;")
_NOT_SHOWN = {
    Reason.SPEAKER_LABEL: regex.compile(r"(?<!\w)<v(?:\.[\w.-]+)?\s(?P<words>[^<>]*)>"),
    Reason.RUBY: regex.compile(r"<rt>(?P<words>[^<>]*)(?:</rt>|(?=</ruby>))"),
}


@dataclass
class Caption:
    text: str
    start: float
    end: float
    left_out: list[Omission] = field(default_factory=list)

    def omit(self, reason: Reason, words: str) -> None:
        if any(map(str.isalnum, words)):
            self.left_out.append(Omission(reason, " ".join(words.split())))


def captions_in(text: str, is_vtt: bool) -> list[Caption]:
    """In the order of their times."""
    lines = regex.split(r"\r*\n|\r", text)
    timings = {}
    for number, line in enumerate(lines):
        if timing := _TIMING.match(line):
            timings[number] = timing
        elif _BROKEN_TIMING.match(line):
            raise Unreadable(f"has times that cannot be read on line {number + 1}: {line.strip()}")
    if not timings:
        raise Unreadable("has no cues. Each needs a line such as 00:00:01,000 --> 00:00:03,000")
    opening = _without_name(["", *lines[: min(timings)]], is_vtt, 1)
    captions: list[Caption] = []
    for first, last in pairwise([*timings, len(lines)]):
        timing, own = timings[first], lines[first + 1 : last]
        if last in timings:
            own = _without_name(own, is_vtt, len(captions) + 2)
        caption = Caption("", seconds_of(timing["start"]), seconds_of(timing["end"]))
        if not captions:
            caption.omit(Reason.UNTIMED, _words_of(_blocks(opening), caption, is_vtt))
        shown, *others = _blocks(own)
        words = "\n".join([timing["words"], shown, _words_of(others, caption, is_vtt)])
        caption.text = _without_tags(words, caption)
        captions.append(caption)
    return sorted(captions, key=lambda caption: (caption.start, caption.end))


def _without_name(lines: list[str], is_vtt: bool, counter: int) -> list[str]:
    """The line above a cue's times is its name or its counter, unless it ends the cue before."""
    if not is_vtt and len(lines) > 2 and not (lines[-1].strip() or lines[-3].strip()):
        return lines[:-2] if lines[-2].strip() == str(counter) and any(lines[:-2]) else lines
    last = lines[-1].strip("\ufeff \t") if lines else ""
    stands_apart = len(lines) > 1 and not lines[-2].strip()
    if is_vtt:
        return lines[:-1] if stands_apart and (len(lines) > 2 or not lines[0]) else lines
    return lines[:-1] if last == str(counter) or (stands_apart and last.isdigit()) else lines


def _blocks(lines: list[str]) -> list[str]:
    return regex.split(r"\n(?:[ \t]*\n)+", "\n".join(lines))


def _words_of(blocks: list[str], caption: Caption, is_vtt: bool) -> str:
    """Of the blocks that follow a cue, those that are not WebVTT's own are more of its words."""
    words = []
    for block in map(str.strip, blocks):
        if is_vtt and _COMMENT.match(block):
            caption.omit(Reason.COMMENT, block.removeprefix("NOTE"))
        elif not (is_vtt and _DEFINITION.match(block)):
            words.append(block)
    return "\n".join(words)


def _without_tags(text: str, caption: Caption) -> str:
    for reason, pattern in _NOT_SHOWN.items():
        for found in pattern.finditer(text):
            caption.omit(reason, found["words"])
        text = pattern.sub("", text)
    text = _HARD_SPACE.sub(" ", _BREAK.sub("\n", _TAG.sub("", text)))
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def seconds_of(time: str) -> float:
    fields = regex.split(r"\D", time)
    fraction = fields.pop() if len(fields) == 4 or regex.search("[.,]", time) else "0"
    whole = sum(int(each) * 60**place for place, each in enumerate(reversed(fields)))
    return float(f"{whole}.{fraction}")
