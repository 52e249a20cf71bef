"""The SSML that Vaak obeys, and its bracketed short forms, as events."""

from __future__ import annotations

import html

import regex

from vaak.errors import BadInput
from vaak.text.markup.events import (
    Boundary,
    Break,
    CastMember,
    Event,
    LanguageChange,
    Restore,
    VoiceChange,
)
from vaak.text.markup.prosody import prosody_of

LONGEST_BREAK = 10.0
_STRENGTHS = {
    "none": 0.0,
    "x-weak": 0.1,
    "weak": 0.25,
    "medium": 0.5,
    "strong": 0.75,
    "x-strong": 1.25,
}
_ATTRIBUTE = regex.compile(
    r"""(?<![\w:-])([\w:-]++)\s*+=\s*+(?:["“”]([^"“”]*+)["“”]|['‘’]([^'‘’]*+)['‘’]|([^\s/>]++))"""
)
_MEMBER = regex.compile(
    r"(?i)(?P<name>[^=]+)=(?P<voice>[^,]+)(?:, *(?:speed[ :=]*)?(?P<speed>\d*\.?\d+)[x×]?)?"
)
_TIME = regex.compile(r"(?i)(\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}) ?(ms|s|secs?|seconds?)?")


def attributes_of(written: str | None) -> dict[str, str]:
    found = _ATTRIBUTE.findall(written or "")
    return {name.lower(): html.unescape("".join(values)).strip() for name, *values in found}


def break_of(time: str | None, strength: str | None = None) -> Break:
    if not (time and time.strip()):
        if (seconds := _STRENGTHS.get((strength or "medium").lower())) is None:
            raise BadInput(
                f"input: a break's strength is one of {', '.join(_STRENGTHS)}.", param="input"
            )
        return Break(seconds)
    parts = _TIME.fullmatch(time.strip())
    if parts is None:
        raise BadInput(
            f"input: {time.strip()[:40]!r} is not a length of pause. Write it as 2s or 500ms.",
            param="input",
        )
    seconds = float(parts[1]) / (1000 if (parts[2] or "").lower() == "ms" else 1)
    if seconds > LONGEST_BREAK:
        raise BadInput(
            f"input: a pause may last {LONGEST_BREAK:g} seconds at most, not {seconds:g}.",
            param="input",
            code="pause_too_long",
        )
    return Break(seconds)


def cast_member(written: str) -> CastMember:
    parts = _MEMBER.fullmatch(written.strip())
    if parts is None or not 0.25 <= float(parts["speed"] or 1) <= 4:
        message = "input: write a member of the cast as [cast: Asha = hi_female, speed 1.1]"
        raise BadInput(f"{message}, with a speed from 0.25 to 4.", param="input")
    return CastMember(parts["name"].strip(), parts["voice"].strip(), float(parts["speed"] or 1))


def ipa_of(attributes: dict[str, str]) -> str:
    """Empty if the phonemes are in another alphabet, such as X-SAMPA."""
    return attributes.get("ph", "") if attributes.get("alphabet", "ipa").lower() == "ipa" else ""


def events_for(
    name: str, is_closing: bool, written_attributes: str | None, position: int
) -> list[str | Event] | None:
    """None if it is no tag of ours. `position` is where the text after it begins."""
    if name not in ("break", "voice", "lang", "speak", "prosody"):
        return None
    attributes = attributes_of(written_attributes)
    if name == "break":
        return (
            []
            if is_closing
            else [" ", break_of(attributes.get("time"), attributes.get("strength"))]
        )
    gap: list[str | Event] = [" ", Boundary.LINE] if name == "speak" else []
    if is_closing:
        return [*gap, Restore()]
    if name == "prosody":
        return [prosody_of(attributes)]
    if name == "voice" and attributes.get("name"):
        return [VoiceChange(attributes["name"], position, is_scoped=True)]
    language = attributes.get("xml:lang") or attributes.get("lang") or attributes.get("language")
    return [*gap, LanguageChange(language, position)]
