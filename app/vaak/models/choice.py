"""Which models to serve."""

from __future__ import annotations

from pathlib import Path

from vaak.engines.built_in import default_models
from vaak.settings import Settings


def choose_models(settings: Settings) -> tuple[list[str], str]:
    """Their names, most preferred first, and the reason for the choice."""
    if settings.vaak_model:
        return _names(settings.vaak_model), "it was asked for"
    return default_models(settings)


def _names(listed: str) -> list[str]:
    if Path(listed).expanduser().is_file():  # A card's path may have a comma in it.
        return [listed]
    names = filter(None, (name.strip() for name in listed.split(",")))
    return list(dict.fromkeys(names)) or [listed]
