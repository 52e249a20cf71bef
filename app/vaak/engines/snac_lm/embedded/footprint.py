"""What a Llama holds in a GPU's memory, and reads from it for each token, from its config."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vaak.engines.snac_lm.ids import SPEECH_IDS


@dataclass(frozen=True)
class Footprint:
    """Counts of values. Only the layers are quantised: the embedding and head keep 16 bits."""

    layers: int
    embeddings: int
    full_head: int
    speech_head: int
    cache_per_token: int

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Footprint | None:
        """None for a config that does not describe a model of Llama's kind."""
        try:
            width, depth = config["hidden_size"], config["num_hidden_layers"]
            heads, head = config["num_attention_heads"], config["vocab_size"] * width
            feed_forward = 3 * width * config["intermediate_size"]
        except KeyError:
            return None
        head_size = config.get("head_dim") or width // heads
        keys_and_values = 2 * head_size * (config.get("num_key_value_heads") or heads)
        attention = width * (2 * heads * head_size + keys_and_values)
        return cls(
            layers=depth * (attention + feed_forward),
            embeddings=head if config.get("tie_word_embeddings") else 2 * head,
            full_head=head,
            speech_head=SPEECH_IDS * width,
            cache_per_token=depth * keys_and_values,
        )

    def bytes_held(self, weight_bits: int, cache_bits: int, context: int) -> int:
        cache = self.cache_per_token * context * cache_bits
        return (self.layers * weight_bits + self.embeddings * 16 + cache) // 8

    def bytes_read_per_token(self, weight_bits: int, speech_head: bool) -> int:
        head = self.speech_head if speech_head else self.full_head
        return (self.layers * weight_bits + head * 16) // 8
