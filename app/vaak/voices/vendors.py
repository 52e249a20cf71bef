"""Which names are other vendors' voices, for which one of ours may stand in."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from typing import Any

from vaak.core import Gender
from vaak.files import asset, read_text

_SARVAM_PERSONA = re.compile(r"(?P<speaker>[a-z]+)_(?:[a-z]{2}|enhi)_[a-z_]+")
_SHAPES = {
    "ElevenLabs": re.compile(r"[A-Za-z0-9]{20}"),
    "Cartesia": re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    # jambonz passes on whatever its application names.
    "Google, Azure and IBM": re.compile(r"[a-z]{2,3}-[A-Z]{2}[-_][A-Z][\w:-]+"),
    "Deepgram and others": re.compile(r"(?!voice-)[a-z]{4,}(?:-[a-z0-9]+)+"),
    "none in particular": re.compile(r"(?i)default"),
}


def gender_of(name: str) -> Gender | None:
    """None if the name is not listed."""
    name = name.strip().casefold()
    persona = _SARVAM_PERSONA.fullmatch(name)
    return _genders().get(persona["speaker"] if persona else name)


def is_vendors_voice(name: str) -> bool:
    return bool(gender_of(name)) or any(each.fullmatch(name.strip()) for each in _SHAPES.values())


@cache
def _genders() -> dict[str, Gender]:
    table: dict[Any, str] = tomllib.loads(read_text(asset("vendor_voices.toml")))
    return {name: gender for gender, names in table.items() for name in names.casefold().split()}
