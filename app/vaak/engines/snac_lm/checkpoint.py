"""Where a SNAC language model's files are. All but the weights are small."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from vaak.cards import Card
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings

# Some repositories also hold optimiser states of many gigabytes.
_WEIGHTS = ("*config.json", "model*.safetensors", "model.safetensors.index.json")


def fetch_config(card: Card, settings: Settings) -> dict[str, Any]:
    path = Hub(settings).file(card.repository, "config.json")
    try:
        config: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelUnavailable(f"{path} is not valid JSON: {error}.") from error
    return config


def fetch_tokenizer(card: Card, settings: Settings) -> Path:
    return Hub(settings).file(card.tokenizer or card.repository, "tokenizer.json")


def fetch_codec(card: Card, settings: Settings) -> tuple[Path, Path]:
    hub = Hub(settings)
    return hub.file(card.codec, "config.json"), hub.file(card.codec, "pytorch_model.bin")


def fetch_weights(card: Card, settings: Settings) -> Path:
    return Hub(settings).folder(card.repository, _WEIGHTS)


def bytes_to_download(card: Card, settings: Settings) -> int:
    return Hub(settings).missing_bytes(card.repository, _WEIGHTS)
