"""The one place where a card's `engine` is looked up."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from vaak.cards import Card, CardFile, read_card
from vaak.engines.backend import Backend
from vaak.engines.built_in import BUILT_IN
from vaak.errors import BadInput, ModelUnavailable
from vaak.settings import Settings

Backends = Mapping[str, str | type[Backend]]

BACKENDS: Backends = BUILT_IN


def load_backend(model: str, settings: Settings, backends: Backends = BACKENDS) -> Backend:
    """For a card of ours by name, or a user's by path."""
    file = read_card(model)
    kind = _backend_type(file, backends)
    return kind(kind.card_type.of(file), settings)


def load_card(model: str) -> Card:
    """Validated by its own engine."""
    file = read_card(model)
    return _backend_type(file, BACKENDS).card_type.of(file)


def _backend_type(file: CardFile, backends: Backends) -> type[Backend]:
    named = backends.get(str(file.engine), str(file.engine))
    if not isinstance(named, str):
        return named
    place, _, class_name = named.rpartition(":")
    if not place or not (place.endswith(".py") or place[0].isalpha()):
        choices = ", ".join(backends)
        raise _wrong_engine(file, f"choose {choices}, or name a class as my_engine.py:MyBackend")
    kind = getattr(_module(place, file), class_name, None)
    if not (isinstance(kind, type) and issubclass(kind, Backend)):
        raise _wrong_engine(file, f"{place} has no Backend named {class_name}")
    return kind


def _module(place: str, file: CardFile) -> ModuleType:
    """An installed module, or a file beside the card."""
    path = file.path.parent / place
    if path.suffix == ".py" and not path.is_file():
        raise _wrong_engine(file, f"there is no file {path}")
    try:
        return _import_file(path.resolve()) if path.suffix == ".py" else import_module(place)
    except ModuleNotFoundError as error:
        message = f"{file.path}: its engine needs {error.name}, which is not installed."
        raise ModelUnavailable(message) from error


def _import_file(path: Path) -> ModuleType:
    """Once, and under a name of its own, so that it hides no installed module."""
    name = f"vaak_engine_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module_from_spec(spec)  # pydantic looks its annotations up there.
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _wrong_engine(file: CardFile, cause: str) -> BadInput:
    return BadInput(f"{file.path}: engine: {cause}.", param="engine")
