"""The machine, the packages, the models and the settings, each problem with its remedy."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterator

from vaak.asr import transcriber
from vaak.asr.choice import whispers
from vaak.engines.gpus import ask_driver
from vaak.engines.snac_lm.embedded import preflight
from vaak.engines.snac_lm.embedded.host import installed_version
from vaak.errors import VaakError
from vaak.findings import Finding
from vaak.models.licences import voices_warning
from vaak.models.model import Model
from vaak.models.registry import Registry
from vaak.settings import Settings, usable_cores

_PACKAGES = ("vaak", "av", "onnxruntime", "piper-tts", "fastapi", "torch", "snac", "transformers")
TROUBLESHOOTING = "DEPLOYMENT.md has a remedy for each sign, under Troubleshooting."


def _version(name: str) -> str | None:
    version = installed_version(name)
    return version and f"{name} {version}"


def examine(registry: Registry, settings: Settings) -> Iterator[Finding]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    yield Finding("Machine", f"{platform.platform()}, {usable_cores()} cores, {memory:.0f} GiB")
    yield Finding(
        "Versions",
        ", ".join([f"Python {platform.python_version()}", *filter(None, map(_version, _PACKAGES))]),
    )
    for model in registry:
        yield from _examine_model(model, registry)
    if warning := voices_warning(registry):
        yield Finding("Licence", warning, "note")
    if not any(model.capabilities.needs_gpu for model in registry):
        yield from _what_svara_would_need()
    if transcriber.is_installed():
        yield Finding("Hearing", f"{' and '.join(whispers(settings))}, fetched on first use")
    else:
        yield Finding("Hearing", "Whisper is not installed", "note", "pip install '.[hear]'")


def _what_svara_would_need() -> Iterator[Finding]:
    if gpus := ask_driver().gpus:
        yield Finding("GPU", "; ".join(gpu.name for gpu in gpus))
    else:
        remedy = "Svara needs an NVIDIA card, or a token server. Piper and Kokoro need none."
        yield Finding("GPU", "none", "note", remedy)
    packages = preflight.check_packages()
    if packages.status == "ok":
        yield packages
    else:
        yield Finding("vLLM", packages.detail, "note", "Svara needs it: pip install '.[gpu]'")


def _examine_model(model: Model, registry: Registry) -> Iterator[Finding]:
    source = model.card.repository or model.card.engine
    yield Finding("Model", f"{model.name} ({source}), because {registry.reason}")
    card = model.card
    yield Finding("Licence", card.licence, "note" if card.is_restricted else "ok", card.restriction)
    yield from model.backend.examine()
    if model is not registry.default:
        yield Finding("Model access", f"{model.name} is fetched on first use")
        return
    try:
        found = model.backend.files.check_access(model.catalog.default_preset)
        yield Finding("Model access", found)
    except VaakError as error:
        remedy = "Check the name, the network and HF_TOKEN, or name a local folder."
        yield Finding("Model access", str(error), "problem", remedy)


def resolved_settings(settings: Settings) -> dict[str, str]:
    """Secrets show as asterisks."""
    values = settings.model_dump(mode="json")
    return {
        name.upper(): "(default)" if v in (None, [], {}) else str(v) for name, v in values.items()
    }
