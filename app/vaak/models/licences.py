"""Tells an operator of the voices that a business may not use, before any of them speaks."""

from __future__ import annotations

from vaak.engines.built_in import FOR_COMMERCIAL_USE
from vaak.models.registry import Registry


def licence_warning(registry: Registry) -> str | None:
    """Only the models that the operator named can leave an id with no other voice."""
    presets = registry.presets
    free = {voice.id for voice in presets if voice.commercial}
    restricted = dict.fromkeys(voice.id for voice in presets if voice.id not in free)
    if not restricted:
        return None
    named = ", ".join(restricted)
    return f"These voices are not cleared for commercial use: {named}. {FOR_COMMERCIAL_USE}"
