"""Tells an operator of the voices that a business may not use, before any of them speaks."""

from __future__ import annotations

import re

from vaak.core import Voice
from vaak.models.registry import Model, Registry

_NON_COMMERCIAL = re.compile(r"non-?commercial|\bNC\b", re.IGNORECASE)


def is_non_commercial(voice: Voice, model: Model) -> bool:
    return _NON_COMMERCIAL.search(voice.licence or model.card.licence) is not None


def licence_warning(registry: Registry) -> str | None:
    """Of the voices that speak when a request names no model."""
    usual: dict[str, Voice] = {}
    for model in registry:
        for voice in model.catalog.presets:
            usual.setdefault(voice.id, voice)
    restricted = [
        voice.id for voice in usual.values() if is_non_commercial(voice, registry.model_of(voice))
    ]
    if not restricted:
        return None
    return (
        f"These voices are for non-commercial use only: {', '.join(restricted)}. Kokoro's voices "
        "for the same languages are free for any use (Apache-2.0): set VAAK_MODEL=kokoro."
    )
