"""This engine's options, which a card may give defaults for."""

from __future__ import annotations

from typing import Any

from vaak.options import EngineOptions, SamplingFields


class Sampling(SamplingFields, EngineOptions):
    """How tokens are drawn. None leaves a value to the model's card."""

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def over(self, defaults: Sampling) -> Sampling:
        return defaults.model_copy(update=self.given())

    def limited_to(self, tokens: int) -> Sampling:
        """A take's own budget, which may be more than a request can ask for."""
        return self.model_copy(update={"max_tokens": tokens})
