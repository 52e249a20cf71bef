"""Where a SNAC language model's files are. All but the weights are small."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from vaak.engines.snac_lm.card import SnacLmCard
from vaak.hub import Hub
from vaak.settings import Settings

# Some repositories also hold optimiser states of many gigabytes.
_WEIGHTS = ("*config.json", "model*.safetensors", "model.safetensors.index.json")


def fetch_config(card: SnacLmCard, settings: Settings) -> dict[str, Any]:
    config: dict[str, Any] = json.loads(Hub(settings).file(card.source, "config.json").read_bytes())
    return config


def fetch_tokenizer(card: SnacLmCard, settings: Settings) -> Path:
    return Hub(settings).file(card.pinned(card.tokenizer or card.repository), "tokenizer.json")


def fetch_codec(card: SnacLmCard, settings: Settings) -> tuple[Path, Path]:
    config, weights = Hub(settings).files(
        card.pinned(card.codec), "config.json", "pytorch_model.bin"
    )
    return config, weights


def fetch_weights(card: SnacLmCard, settings: Settings) -> Path:
    return Hub(settings).folder(card.source, _WEIGHTS)


def bytes_to_download(card: SnacLmCard, settings: Settings) -> int:
    return Hub(settings).missing_bytes(card.source, _WEIGHTS)
