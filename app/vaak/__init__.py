"""Text to speech for 20 Indian languages."""

from importlib import import_module
from typing import TYPE_CHECKING

from vaak import telemetry

if TYPE_CHECKING:
    from vaak.core import Chunk, Voice
    from vaak.errors import BadInput, GenerationFailed, ModelUnavailable, StorageFailed, VaakError
    from vaak.library.async_speaker import AsyncSpeaker
    from vaak.library.speaker import Speaker
    from vaak.narration.narrate import Narration
    from vaak.synthesis.speech import Speech

__version__ = "0.2.0"

__all__ = [
    "AsyncSpeaker",
    "BadInput",
    "Chunk",
    "GenerationFailed",
    "ModelUnavailable",
    "Narration",
    "Speaker",
    "Speech",
    "StorageFailed",
    "VaakError",
    "Voice",
]

telemetry.switch_off()

_HOMES = {
    "AsyncSpeaker": "library.async_speaker",
    "Speaker": "library.speaker",
    "Speech": "synthesis.speech",
    "Narration": "narration.narrate",
    "Chunk": "core",
    "Voice": "core",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that `vaak --help` and vLLM's plugin loader pay for nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'vaak' has no attribute {name!r}")
    return getattr(import_module(f"vaak.{_HOMES.get(name, 'errors')}"), name)
