"""LoRA adapters in PEFT's format, checked against the model before its weights are downloaded."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.voices import by_adapter
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings

# vLLM sets memory aside for one of these ranks.
RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
_CONFIG, _WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
_UNSUPPORTED = (
    "use_dora",
    "lora_bias",
    "modules_to_save",
    "layer_replication",
    "rank_pattern",
    "alpha_pattern",
)


@dataclass(frozen=True)
class Adapter:
    """`source` is the folder or repository that the card names, with any revision."""

    source: str
    folder: Path
    rank: int
    changes_head: bool


def fetch_adapters(
    card: SnacLmCard, settings: Settings, model: Mapping[str, Any]
) -> tuple[Adapter, ...]:
    adapters = []
    for source in by_adapter(card.presets()):
        folder = Hub(settings).folder(source, (_CONFIG, _WEIGHTS))
        try:
            rank, shapes = _read_rank(folder / _CONFIG), _read_shapes(folder / _WEIGHTS)
            _check_shapes(shapes, rank, model)
        except (OSError, ValueError) as cause:
            message = f"The adapter {source} cannot be used with {card.repository}: {cause}."
            raise ModelUnavailable(message) from cause
        adapters.append(Adapter(source, folder, rank, any("lm_head" in name for name in shapes)))
    return tuple(adapters)


def _read_rank(path: Path) -> int:
    config = json.loads(path.read_bytes())
    if not isinstance(config, dict) or config.get("peft_type", "LORA") != "LORA":
        raise ValueError("it is not a LoRA")
    for key in filter(config.get, _UNSUPPORTED):
        raise ValueError(f"it sets {key}, which vLLM cannot serve. Merge it into the model")
    rank = config.get("r")
    if not isinstance(rank, int) or not 1 <= rank <= RANKS[-1]:
        raise ValueError(f"its rank is {rank}, and must be from 1 to {RANKS[-1]}")
    return rank


def _read_shapes(path: Path) -> dict[str, list[int]]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            return {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise ValueError(f"{path.name} is damaged ({error})") from error


def _check_shapes(shapes: Mapping[str, list[int]], rank: int, model: Mapping[str, Any]) -> None:
    """vLLM would pad a smaller model's adapter, and pass over layers that the model lacks."""
    sizes, layers = _module_sizes(model), model["num_hidden_layers"]
    factors = {name: shape for name, shape in shapes.items() if ".lora_" in name}
    if not factors:
        raise ValueError("it has no LoRA weights")
    for name, shape in factors.items():
        path, _, factor = name.partition(".lora_")
        module = path.rpartition(".")[2]
        layer = path.partition(".layers.")[2].partition(".")[0]
        if module not in sizes or (layer and int(layer) >= layers):
            raise ValueError(f"the model has no {path}")
        inputs, outputs = sizes[module]
        expected = (
            [rank, inputs] if factor.removeprefix("embedding_")[0] == "A" else [outputs, rank]
        )
        if shape != expected:
            raise ValueError(f"{name} has the shape {shape}, where the model needs {expected}")


def _module_sizes(model: Mapping[str, Any]) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of each part of a Llama that an adapter may change."""
    width, inner, heads = (
        model[key] for key in ("hidden_size", "intermediate_size", "num_attention_heads")
    )
    head_width = model.get("head_dim") or width // heads
    queries, keys = heads * head_width, (model.get("num_key_value_heads") or heads) * head_width
    return {
        "q_proj": (width, queries),
        "k_proj": (width, keys),
        "v_proj": (width, keys),
        "o_proj": (queries, width),
        "gate_proj": (width, inner),
        "up_proj": (width, inner),
        "down_proj": (inner, width),
        "embed_tokens": (model["vocab_size"], width),
        "lm_head": (width, model["vocab_size"]),
    }
