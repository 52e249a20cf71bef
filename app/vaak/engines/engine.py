"""A loaded model, which turns one utterance into samples."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping
from typing import Any

from vaak.core import EngineInfo, Samples, Utterance, Voice


class Engine(ABC):
    """A subclass must write `speak`. It holds the weights, and lets them go in `aclose`."""

    def __init__(self, info: EngineInfo) -> None:
        self._info = info

    @property
    def info(self) -> EngineInfo:
        return self._info

    @abstractmethod
    def speak(self, utterance: Utterance) -> AsyncGenerator[Samples, None]:
        """Samples at `SAMPLE_RATE`. Closing the generator aborts the work."""

    async def prepare(self, voice: Voice) -> Voice:
        """Fetches or derives what the voice needs, or refuses it, before any byte is sent.

        `speak` is given the cloned voice that this returns, which may be of a subclass.
        """
        return voice

    def segment_limit(self, voice: Voice, options: Any) -> int | None:
        """In place of the backend's, if the loaded model knows better. It may refuse the voice."""
        return None

    def streams_sentences(self, voice: Voice) -> bool:
        """For one that `is_slow_to_start`: whether this voice is not so after all."""
        return False

    def failure(self) -> str | None:
        """Why it cannot speak until the process is restarted."""
        return None

    def outage(self) -> str | None:
        """Why it cannot speak for now, as when another server is down."""
        return None

    def batch_sizes(self) -> Mapping[int, int]:
        """How many decoding steps there have been, by the number of streams in each."""
        return {}

    async def aclose(self) -> None:  # noqa: B027 - some hold nothing.
        """Ends its threads and processes, and frees its memory."""
