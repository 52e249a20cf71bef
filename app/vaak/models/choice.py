"""Which models to serve on this machine."""

from __future__ import annotations

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from vaak.settings import Settings


def choose_models(settings: Settings) -> tuple[list[str], str]:
    """Their names, most preferred first, and the reason for the choice."""
    if settings.vaak_model:
        return _names(settings.vaak_model), "it was asked for"
    if settings.vaak_token_server:
        return ["svara"], "VAAK_TOKEN_SERVER is set"
    if settings.vllm_model:
        return ["svara"], "VLLM_MODEL is set"
    if not nvidia_gpus():
        return ["piper", "kokoro"], "there is no CUDA GPU here, which Svara needs"
    if find_spec("vllm") is None:
        return ["piper", "kokoro"], "vLLM is not installed; the extra 'gpu' brings it, for Svara"
    return ["svara"], "a CUDA GPU and vLLM are here"


def _names(listed: str) -> list[str]:
    if Path(listed).expanduser().is_file():  # A card's path may have a comma in it.
        return [listed]
    return list(dict.fromkeys(name.strip() for name in listed.split(",") if name.strip())) or [
        listed
    ]


def nvidia_gpus() -> list[str]:
    """Asks the driver, because importing torch for this would take seconds."""
    tool = shutil.which("nvidia-smi")
    if tool is None:
        return []
    listing = subprocess.run([tool, "-L"], capture_output=True, text=True, check=False).stdout
    return [line.partition(" (UUID")[0] for line in listing.splitlines() if line.startswith("GPU")]
