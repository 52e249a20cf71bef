"""Chooses and starts the engine that a card names."""

from __future__ import annotations

import asyncio
import shutil
import subprocess
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from vaak.cards import Card, load_card
from vaak.core import Engine, Voice
from vaak.engines.snac_lm import checkpoint, preflight
from vaak.errors import ModelUnavailable
from vaak.settings import Settings


def choose_card(settings: Settings) -> tuple[Card, str]:
    """The model to serve, and why that one."""
    if settings.vaak_model:
        name, reason = settings.vaak_model, "it was asked for"
    elif settings.vllm_model:
        name, reason = "svara", "VLLM_MODEL is set"
    elif not nvidia_gpus():
        name, reason = "piper", "there is no CUDA GPU here, which Svara needs"
    elif find_spec("vllm") is None:
        name, reason = "piper", "vLLM is not installed; the extra 'gpu' brings it, for Svara"
    else:
        name, reason = "svara", "a CUDA GPU and vLLM are here"
    card = load_card(name)
    if card.engine == "snac_lm":
        sources = {
            "repository": settings.vllm_model,
            "tokenizer": settings.tokenizer_model,
            "codec": settings.snac_model,
        }
        card = card.model_copy(update={key: value for key, value in sources.items() if value})
    return card, reason


def nvidia_gpus() -> list[str]:
    """Asks the driver, because importing torch for this would take seconds."""
    if (tool := shutil.which("nvidia-smi")) is None:
        return []
    listing = subprocess.run([tool, "-L"], capture_output=True, text=True, check=False).stdout
    return [line.partition(" (UUID")[0] for line in listing.splitlines() if line.startswith("GPU")]


@contextmanager
def needs_gpu_extra(card: Card) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModelUnavailable(
            f"{card.name} needs {error.name}, which is not installed. In Vaak's folder, run "
            "pip install '.[gpu]'; or choose VAAK_MODEL=piper, which needs no GPU."
        ) from error


async def start_engine(card: Card, settings: Settings, warm_voice: Voice) -> Engine:
    """Loads the model, and has it speak once, so that the first request finds it warm."""
    if card.engine == "snac_lm":
        settings.export_library_defaults()
        with needs_gpu_extra(card):
            launch = await asyncio.to_thread(preflight.prepare_launch, card, settings)
            settings.export_library_defaults(**launch.environment())
            from vaak.engines.snac_lm.start import start_snac_lm

            return await start_snac_lm(card, launch, warm_voice)
    from vaak.engines.onnx.engine import OnnxEngine

    return await OnnxEngine.start(card, settings, warm_voice)


def voice_finder(card: Card, settings: Settings) -> Callable[[str], Awaitable[Voice | None]]:
    """`Engine.find_voice`, without starting the engine."""

    async def find(name: str) -> Voice | None:
        from vaak.engines.onnx.engine import model_for

        return None if card.engine == "snac_lm" else model_for(card, settings).find_voice(name)

    return find


def pull(card: Card, settings: Settings, speaker: str | None) -> None:
    """Downloads what the model needs to speak as `speaker`, and loads nothing."""
    if card.engine == "snac_lm":
        checkpoint.fetch_small_files(card, settings)
        if (disk := preflight.check_disk(card, settings)).status == "problem":
            raise ModelUnavailable(str(disk))
        checkpoint.fetch_weights(card, settings)
        return
    from vaak.engines.onnx.engine import model_for

    model_for(card, settings).fetch(str(speaker))
