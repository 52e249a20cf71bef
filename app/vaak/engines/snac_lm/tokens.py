"""Where a model's token ids come from: a `Provider`, which starts a `TokenSource`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Protocol

from vaak.engines.engine import Engine
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.ids import (
    CODES,
    END_OF_AI,
    END_OF_SPEECH,
    END_OF_TEXT,
    END_OF_TURN,
    FRAME_TOKENS,
)
from vaak.engines.snac_lm.sampling import Sampling
from vaak.engines.snac_lm.voices import PresetVoice
from vaak.findings import Finding
from vaak.settings import Settings

STOPS = (END_OF_SPEECH, END_OF_AI)
# Llama's own ends never follow speech in training, but Indic-Speak is reported to give one early,
# and a server would stop there. The speech head cannot give them, and other heads get this bias.
TEXT_ENDS_BIAS = dict.fromkeys((END_OF_TEXT, END_OF_TURN), -100.0)


class TokenSource(Protocol):
    @property
    def context_length(self) -> int: ...

    @property
    def concurrency(self) -> int | None:
        """How many prompts it answers at once, if that is a fixed few."""

    @property
    def outage(self) -> str | None:
        """The state of the server that it reads from, while that cannot be used."""

    def generate(
        self,
        prompt: Sequence[int],
        sampling: Sampling,
        seed: int | None,
        urgent: bool,
        stops: Sequence[int] = STOPS,
        adapter: str | None = None,
    ) -> AsyncGenerator[Sequence[int], None]:
        """New ids as they come, up to and including a stop. Closing it aborts the request."""

    def failure(self) -> str | None:
        """Why it will give no more tokens until this process is restarted."""

    async def aclose(self) -> None: ...


class Provider(ABC):
    """The part of a `Backend` that depends on where the model runs. `extra` installs it."""

    extra: str

    def __init__(self, card: SnacLmCard, settings: Settings) -> None:
        self.card = card
        self.settings = settings

    @abstractmethod
    async def start(self, warm_voice: PresetVoice) -> Engine: ...

    @abstractmethod
    def download(self) -> None:
        """All but the tokenizer and the codec."""

    @abstractmethod
    def examine(self) -> Iterator[Finding]: ...

    async def wait_until_startable(self) -> None:  # noqa: B027 - most have nothing to wait for.
        pass


def sampling_values(sampling: Sampling) -> dict[str, float]:
    """By vLLM's names."""
    values = sampling.given()
    if values.get("top_p") == 0:  # vLLM refuses 0, which can only mean the likeliest token.
        return values | {"top_p": 1, "top_k": 1}
    if values.get("top_p", 1) < 1 and not 0 < values.get("top_k", 0) <= FRAME_TOKENS * CODES:
        # With no top-k, vLLM's Triton top-p takes its statistics from the first 8,192 logits.
        # The speech head makes those -inf, and a large logit then lets every token through.
        return values | {"top_k": FRAME_TOKENS * CODES}
    return values
