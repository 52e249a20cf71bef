"""What is left out of each construct that the scanner reads, and for which reason."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence

import regex

from vaak.text.ledger import Reason
from vaak.text.mapped import MappedText
from vaak.text.markup.events import Break, Control, Event, Sounded
from vaak.text.urls import worth_saying

_REASONS: dict[str | None, Reason] = {
    "front_matter": "front_matter",
    "hidden": "hidden",
    **dict.fromkeys(("citation", "raised"), "citation"),
    "link": "link",
    **dict.fromkeys(("in_link", "in_definition", "in_tag"), "embedded_file"),
    **dict.fromkeys(("voice", "cast", "pause"), "control"),
}
_SILENT_SIGN = regex.compile(r"(?![&%#@])\p{P}")
# The group that is spoken, and the reason for the rest.
_PARTLY_SPOKEN: dict[str | None, tuple[str, Reason]] = {
    "reading": ("content", "control"),
    "sounded": ("sounded_word", "control"),
    "slashes": ("linked_word", "link"),
    "math": ("formula", "markup"),
    "mentioned": ("word", "markup"),
}


def of(token: regex.Match[str], items: Sequence[str | Event]) -> Iterator[tuple[int, int, Reason]]:
    """`items` are what takes the token's place."""
    start, end = token.span()
    if token[0].isspace():
        return
    if token.lastgroup == "url":
        said = worth_saying(token[0])
        yield from ((start, start + said.start, "link"), (start + said.stop, end, "link"))
    elif token.lastgroup == "raised" and items:
        yield start, token.start("raised_text"), "markup"
        yield token.end("lowered_text" if token["lowered_text"] else "raised_text"), end, "markup"
    elif token.lastgroup in _PARTLY_SPOKEN:
        group, reason = _PARTLY_SPOKEN[token.lastgroup]
        if any(isinstance(item, Sounded) and item.ipa for item in items):
            reason = "control"
        if token[group] is not None:
            yield from ((start, token.start(group), reason), (token.end(group), end, reason))
    elif token.lastgroup == "entity" and _SILENT_SIGN.fullmatch(html.unescape(token[0])):
        yield start, end, "markup"
    elif all(item == " " or not _is_words(item) for item in items):
        yield start, end, _reason(token, items)


def _is_words(item: str | Event) -> bool:
    return isinstance(item, str | MappedText)


def _reason(token: regex.Match[str], items: Sequence[str | Event]) -> Reason:
    if token.lastgroup == "bracketed":
        return "stage_direction" if token["manner"] else "citation"
    is_obeyed = any(isinstance(item, Break | Control) for item in items)
    return _REASONS.get(token.lastgroup, "control" if is_obeyed else "markup")
