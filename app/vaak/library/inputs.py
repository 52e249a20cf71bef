"""The files that the settings have Vaak read, so that no output takes the place of one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vaak.cards import Card, load_card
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
                files += _named_by(load_card(name), path.parent)
    return files


def _named_by(card: Card, folder: Path) -> Iterator[Path]:
    yield from (folder / argument for argument in card.command)
    for source in (card.repository, card.tokenizer, card.codec):
        yield from _model_files(source)
    for voice in card.voices.values():
        yield from _model_files(voice.repository)
        yield from _model_files(voice.adapter)


def _model_files(source: str | None) -> list[Path]:
    """A model's folder may also be where its user works, so not every file in it counts."""
    if not source:
        return []
    return [path for pattern in _MODEL_FILES for path in Path(source).glob(pattern)]
