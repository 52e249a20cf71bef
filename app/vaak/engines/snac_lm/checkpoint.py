"""Where a SNAC language model's files are."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaak.cards import Card
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings

# Some repositories also hold optimiser states of many gigabytes.
_WEIGHTS = ("*config.json", "model*.safetensors", "model.safetensors.index.json")


@dataclass(frozen=True)
class Checkpoint:
    model: Path
    config: dict[str, Any]
    tokenizer: Path
    codec: tuple[Path, Path]


def fetch_codec(card: Card, settings: Settings) -> tuple[Path, Path]:
    hub = Hub(settings)
    return hub.file(card.codec, "config.json"), hub.file(card.codec, "pytorch_model.bin")


def fetch_checkpoint(card: Card, settings: Settings) -> Checkpoint:
    hub = Hub(settings)
    config = hub.file(card.repository, "config.json")
    tokenizer = hub.file(card.tokenizer or card.repository, "tokenizer.json")
    codec = fetch_codec(card, settings)
    try:
        described = json.loads(config.read_bytes())
    except ValueError as error:
        raise ModelUnavailable(f"{config} is not valid JSON: {error}.") from error
    return Checkpoint(hub.folder(card.repository, _WEIGHTS), described, tokenizer, codec)
