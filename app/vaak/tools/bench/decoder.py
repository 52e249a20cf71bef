"""Times the streaming decoder beside the stock window, in turns, on one thread."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from snac import SNAC
from tqdm import trange

from vaak.engines.gpus import ask_driver
from vaak.engines.snac.decoder import CPU_BATCH
from vaak.engines.snac.model import CONFIG_24KHZ, stock_decode
from vaak.engines.snac.start import (
    build_decoder,
    fast_dtypes,
    frame_seconds,
    kept_decibels,
    sample_frames,
)
from vaak.settings import Settings

WINDOW_FRAMES = 4


def seeded_snac(**changes: Any) -> Any:
    """The real shape with seeded weights: the same arithmetic, and nothing to download."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return SNAC(**CONFIG_24KHZ | changes).eval().requires_grad_(False)


def window_seconds(snac: Any) -> float:
    """The usual method decodes four frames for every new one."""
    frames, started = sample_frames(WINDOW_FRAMES), time.perf_counter()
    stock_decode(snac, frames)
    return time.perf_counter() - started


def measure(settings: Settings, rounds: int) -> dict[str, Any]:
    snac = seeded_snac()
    variants = {"float32": ("cpu", "float32")}
    for fast in fast_dtypes(settings.model_copy(update={"snac_device": "cpu"})):
        name = str(fast).removeprefix("torch.")
        variants[name] = ("cpu", name)
    if ask_driver().gpus and torch.version.cuda:
        variants["cuda"] = ("cuda", "float32")
    batched: dict[str, Callable[[], float]] = {"window": partial(window_seconds, snac)}
    lone: dict[str, Callable[[], float]] = {}
    ready, decibels = {}, {}
    for name, (device, dtype) in variants.items():
        started = time.perf_counter()
        chosen = settings.model_copy(update={"snac_device": device, "snac_dtype": dtype})
        decoder = build_decoder(snac, chosen)
        ready[name] = round(time.perf_counter() - started, 1)
        if dtype != "float32":
            decibels[name] = round(kept_decibels(snac, decoder.dtype), 1)
        batched[name] = partial(frame_seconds, decoder, decoder.largest_batch, 1)
        lone[name] = partial(frame_seconds, decoder, 1, 1)
    timers = [*batched.values(), *lone.values()]
    # TorchScript tunes the stock Snake over its first calls, so two rounds are not counted.
    table = [[timer() for timer in timers] for _ in trange(2 + rounds, leave=False, disable=None)]
    medians = {
        timer: round(1000 * statistics.median(column), 2)
        for timer, column in zip(timers, zip(*table[2:], strict=True), strict=True)
    }
    return {
        "ms_per_frame": {name: medians[timer] for name, timer in batched.items()},
        "ms_per_frame_alone": {name: medians[timer] for name, timer in lone.items()},
        "seconds_to_ready": ready,
        "snr_db": decibels,
        "batch": CPU_BATCH,
        "compiled": decoder.is_compiled,
        "rounds": rounds,
    }
