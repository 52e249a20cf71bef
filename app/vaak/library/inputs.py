"""The files that the settings have Vaak read, so that no output takes the place of one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vaak.cards import read_card
from vaak.errors import BadInput
from vaak.models.choice import choose_models
from vaak.settings import Settings

_MODEL_FILES = ("*config.json", "tokenizer*", "vocab.*", "*.onnx*", "*.bin", "*.safetensors")


def inputs_of(settings: Settings) -> list[Path]:
    named = (
        settings.vaak_pronunciations,
        settings.vaak_api_key_file,
        settings.vaak_tls_cert,
        settings.vaak_tls_key,
    )
    files = [Path(".env"), *filter(None, named), *settings.vaak_voice_dir.glob("*/*")]
    for source in (settings.vllm_model, settings.snac_model, settings.vaak_asr_model):
        files += _model_files(source)
    for name in choose_models(settings)[0] if settings.vaak_model else ():
        path = Path(name).expanduser()
        if path.suffix.lower() == ".toml":
            files.append(path)
            with suppress(BadInput):  # A command that needs the card refuses it.
                files += _named_by(read_card(name).table, path.parent)
    return files


def _named_by(value: object, folder: Path) -> Iterator[Path]:
    """Only its engine knows a card's keys, so any string in it may name a file or a folder."""
    if isinstance(value, str):
        beside = folder / re.sub(
            r"(?<=\.py):\w+$", "", value
        )  # An engine's class follows its file.
        yield from (beside, *_model_files(str(beside)), *_model_files(value))
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _named_by(each, folder)


def _model_files(source: str | None) -> list[Path]:
    """A model's folder may also be where its user works, so not every file in it counts."""
    if not source or not os.path.isdir(source):  # noqa: PTH112 - it may be too long for a path.
        return []
    return [path for pattern in _MODEL_FILES for path in Path(source).glob(pattern)]
