"""Settles whether the model can run here before its weights are downloaded.

Start-up and `vaak doctor` run the same checks. Only small files are fetched.
"""

from __future__ import annotations

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

from vaak.engines.snac_lm import checkpoint
from vaak.engines.snac_lm.card import SnacLmCard
from vaak.engines.snac_lm.embedded import host, requirements
from vaak.engines.snac_lm.embedded.adapters import fetch_adapters
from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.requirements import gigabytes
from vaak.errors import ModelUnavailable
from vaak.findings import Finding
from vaak.hub import CACHE
from vaak.settings import Settings

log = logging.getLogger(__name__)

# An estimate for the compiled decoder, and for vLLM's compiled model and kernels.
COMPILED_BYTES = 2 * 10**9


def prepare_launch(card: SnacLmCard, settings: Settings) -> Launch:
    """Raises at the first problem."""
    for step in _steps(card, settings):
        if isinstance(step, Launch):
            return step
        if step.status == "problem":
            raise ModelUnavailable(f"{card.name} cannot run here. {step}")
        log.log(logging.WARNING if step.status == "note" else logging.DEBUG, "%s", step)
    raise AssertionError("the steps end with a launch or a problem")


def examine(card: SnacLmCard, settings: Settings) -> Iterator[Finding]:
    """Goes on after a problem for as long as it can."""
    try:
        yield from (step for step in _steps(card, settings) if isinstance(step, Finding))
    except ModelUnavailable as error:
        yield Finding("Model's files", str(error), "problem")


def _steps(card: SnacLmCard, settings: Settings) -> Iterator[Finding | Launch]:
    yield (packages := check_packages())
    if packages.status == "problem":
        return
    machine = host.describe_host()
    yield from requirements.check_host(machine, settings)
    config = checkpoint.fetch_config(card, settings)
    launch = Launch(settings, config, machine, fetch_adapters(card, settings, config))
    for adapter in launch.adapters:
        yield Finding("Adapter", f"{adapter.source} fits, with rank {adapter.rank}")
    yield from requirements.check_memory(launch)
    yield check_disk(card, settings)
    yield launch


def check_packages() -> Finding:
    version = host.vllm_version()
    remedy = "In Vaak's folder, run pip install '.[gpu]'; or choose VAAK_MODEL=piper."
    if version is None or host.installed_version("snac") is None:
        return Finding("vLLM", "it or snac is not installed", "problem", remedy)
    if not version.startswith("0.32."):
        return Finding("vLLM", f"{version}, where Vaak is tested with 0.32", "note", remedy)
    return Finding("vLLM", version)


def check_disk(card: SnacLmCard, settings: Settings) -> Finding:
    models, compiled = _nearest_existing(CACHE), _nearest_existing(settings.vaak_cache_dir)
    download = checkpoint.bytes_to_download(card, settings)
    shares_disk = models.stat().st_dev == compiled.stat().st_dev
    needed = download + COMPILED_BYTES if download and shares_disk else download
    free = shutil.disk_usage(models).free
    if free < needed:
        detail = f"a first start needs {gigabytes(needed)}, and {CACHE} has {gigabytes(free)} free"
        return Finding("Disk", detail, "problem", "Free some, or set HF_HOME to a larger disk.")
    if (spare := shutil.disk_usage(compiled).free) < COMPILED_BYTES:
        detail = f"{settings.vaak_cache_dir} has {gigabytes(spare)} free for compiled code"
        return Finding("Disk", detail, "note", "Free some, or set VAAK_CACHE_DIR to a larger disk.")
    return Finding("Disk", f"{gigabytes(free)} free, and {gigabytes(download)} to download")


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if each.exists())
