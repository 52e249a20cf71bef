"""The one place where a card's `engine` is looked up. Only the backends in use are imported."""

from collections.abc import Mapping
from pkgutil import resolve_name

from vaak.cards import Card
from vaak.engines.backend import Backend
from vaak.errors import BadInput
from vaak.settings import Settings

Backends = Mapping[str, str | type[Backend]]

BACKENDS: Backends = {
    "snac_lm": "vaak.engines.snac_lm.backend:SnacLmBackend",
    "piper": "vaak.engines.onnx.backend:PiperBackend",
    "kokoro": "vaak.engines.onnx.backend:KokoroBackend",
    "vits": "vaak.engines.vits.backend:VitsBackend",
    "command": "vaak.engines.command:CommandBackend",
}


def backend_for(card: Card, settings: Settings, backends: Backends) -> Backend:
    if (named := backends.get(card.engine)) is None:
        message = f"The card {card.name}: engine: choose {', '.join(backends)}."
        raise BadInput(message, param="engine")
    kind: type[Backend] = resolve_name(named) if isinstance(named, str) else named
    return kind(card, settings)
