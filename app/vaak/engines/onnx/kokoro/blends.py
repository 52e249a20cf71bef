"""A blend of Kokoro's speakers, written as af_bella(2)+af_sky(1)."""

from __future__ import annotations

import re

from vaak.errors import BadInput

MOST_PARTS = 8
_PART = re.compile(
    r"\s*([a-z][a-z0-9_]{0,50})\s*(?:\(\s*(\d{1,6}(?:\.\d{0,6})?|\.\d{1,6})\s*\)\s*)?"
)


def parts_of(name: str) -> list[tuple[str, float]]:
    """Each voice with its weight. A plain name has one part, and what is no blend has none."""
    matches = [_PART.fullmatch(part) for part in name.lower().split("+")]
    parts = [(each[1], float(each[2] or 1)) for each in matches if each]
    if len(parts) < len(matches):
        return []
    if len(parts) > MOST_PARTS or not any(weight for _, weight in parts):
        message = f"voice: a blend has {MOST_PARTS} voices at most, and some weight above 0."
        raise BadInput(message, param="voice")
    return parts


def name_of(parts: list[tuple[str, float]]) -> str:
    """The same for any weights in the same proportion."""
    total = sum(weight for _, weight in parts)
    return "+".join(f"{speaker}({weight / total:.3f})" for speaker, weight in parts)
