"""Tells an operator of the voices whose use is restricted, before any of them speaks."""

from __future__ import annotations

from vaak.engines.built_in import FOR_COMMERCIAL_USE
from vaak.models.registry import Registry


def licence_warning(registry: Registry) -> str | None:
    warnings = [
        f"The licence of {model.name} restricts its use. {model.card.restriction}"
        for model in registry
        if model.card.restriction
    ]
    return " ".join(filter(None, [*warnings, voices_warning(registry)])) or None


def voices_warning(registry: Registry) -> str | None:
    if named := ", ".join(_not_cleared(registry)):
        return f"These voices are not cleared for commercial use: {named}. {FOR_COMMERCIAL_USE}"
    return None


def _not_cleared(registry: Registry) -> list[str]:
    """Only the models that the operator named can leave an id with no other voice."""
    presets = [each for each in registry.presets if not registry.model_of(each).card.restriction]
    free = {voice.id for voice in presets if voice.commercial}
    return list(dict.fromkeys(voice.id for voice in presets if voice.id not in free))
