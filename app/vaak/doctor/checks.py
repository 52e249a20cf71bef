"""The machine, the packages, the models and the settings, each problem with its remedy."""

from __future__ import annotations

import os
import platform
from collections.abc import Callable, Iterator

from vaak import engines
from vaak.cards import Card
from vaak.engines.snac_lm import checkpoint, preflight
from vaak.engines.snac_lm.host import installed_version
from vaak.errors import VaakError
from vaak.findings import Finding
from vaak.hearing import whisper
from vaak.settings import Settings, usable_cores
from vaak.voices.catalog import Catalog

_PACKAGES = ("vaak", "av", "onnxruntime", "piper-tts", "fastapi", "torch", "snac", "transformers")
TROUBLESHOOTING = "DEPLOYMENT.md has a remedy for each sign, under Troubleshooting."


def _version(name: str) -> str | None:
    version = installed_version(name)
    return version and f"{name} {version}"


def examine(card: Card, reason: str, settings: Settings) -> Iterator[Finding]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    yield Finding("Machine", f"{platform.platform()}, {usable_cores()} cores, {memory:.0f} GiB")
    yield Finding(
        "Versions",
        ", ".join([f"Python {platform.python_version()}", *filter(None, map(_version, _PACKAGES))]),
    )
    yield Finding("Model", f"{card.name} ({card.repository}), because {reason}")
    yield Finding("Licence", card.licence)
    if card.engine == "snac_lm":
        yield from preflight.examine(card, settings)
    else:
        yield from _what_svara_would_need()
    yield _attempt("Model access", lambda: _reach(card, settings))
    if whisper.is_installed():
        yield Finding("Hearing", f"{settings.vaak_asr_model}, fetched on first use")
    else:
        yield Finding("Hearing", "Whisper is not installed", "note", "pip install '.[hear]'")


def _what_svara_would_need() -> Iterator[Finding]:
    if gpus := engines.nvidia_gpus():
        yield Finding("GPU", "; ".join(gpus))
    else:
        remedy = "Svara needs an NVIDIA card and its driver. Piper and Kokoro need none."
        yield Finding("GPU", "none", "note", remedy)
    packages = preflight.check_packages()
    if packages.status == "ok":
        yield packages
    else:
        yield Finding("vLLM", packages.detail, "note", "Svara needs it: pip install '.[gpu]'")


def _reach(card: Card, settings: Settings) -> str:
    """Fetches only small files: the weights themselves are for `vaak pull`."""
    if card.engine != "snac_lm":
        catalog = Catalog(card, settings)
        voice = catalog.preset(catalog.default) or catalog.presets[0]
        engines.pull(card, settings, voice.speaker)
        return f"{voice.speaker} is here"
    checkpoint.fetch_small_files(card, settings)
    return f"{card.repository} and {card.codec} can be read"


def _attempt(subject: str, action: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, action())
    except VaakError as error:
        remedy = "Check the name, the network and HF_TOKEN, or name a local folder."
        return Finding(subject, str(error), "problem", remedy)


def resolved_settings(settings: Settings) -> dict[str, str]:
    """Secrets show as asterisks."""
    values = settings.model_dump(mode="json")
    return {
        name.upper(): "(default)" if v in (None, [], {}) else str(v) for name, v in values.items()
    }
