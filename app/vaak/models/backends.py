"""The one place where a card's `engine` is looked up."""

from vaak.engines.backend import Backend
from vaak.engines.command import CommandBackend
from vaak.engines.onnx.backend import KokoroBackend, PiperBackend
from vaak.engines.snac_lm.backend import SnacLmBackend
from vaak.engines.vits.backend import VitsBackend

BACKENDS: dict[str, type[Backend]] = {
    "snac_lm": SnacLmBackend,
    "piper": PiperBackend,
    "kokoro": KokoroBackend,
    "vits": VitsBackend,
    "command": CommandBackend,
}
