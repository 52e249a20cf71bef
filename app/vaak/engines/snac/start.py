"""Settles the decoder's precision, compiles it, sizes the pool and measures what it can carry."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from vaak.core import Samples
from vaak.engines.acceleration import accelerated
from vaak.engines.native import find_compiler
from vaak.engines.snac import int16
from vaak.engines.snac.decoder import FRAME_SECONDS, Decoder
from vaak.engines.snac.frame import Frame
from vaak.engines.snac.pool import DecodePool
from vaak.errors import ModelUnavailable
from vaak.settings import Settings, usable_cores

log = logging.getLogger(__name__)

LOWEST_SNR = 40.0
# What the brief measurement at start-up counts for, beside the real work that follows.
_FIRST_MEASURE_FRAMES = 30
# It has the machine to itself. Among live streams, which start and end, a frame costs more.
_LIVE_SURCHARGE = 1.25


def sample_frames(count: int, seed: int = 0) -> list[Frame]:
    return list(map(tuple, np.random.default_rng(seed).integers(4096, size=(count, 7)).tolist()))


def snr(exact: Samples, other: Samples) -> float:
    return 10 * math.log10(
        np.square(exact).sum() / (np.square(exact - other).sum() + 1e-30) + 1e-30
    )


def has_native_bfloat16() -> bool:
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def fast_dtypes(settings: Settings) -> list[torch.dtype]:
    """Those that this machine runs faster than float32, the most preferred first."""
    if settings.snac_device != "cpu":
        return []
    can_build = settings.snac_compile and int16.usable_paths() and find_compiler()
    # int16 does as much an instruction as bfloat16 without a matrix unit, and is far more exact.
    return [torch.int16] * bool(can_build) + [torch.bfloat16] * has_native_bfloat16()


def kept_decibels(snac: Any, dtype: torch.dtype) -> float:
    exact, fast = (
        Decoder(snac, each).decode(sample_frames(4), seed=0) for each in (torch.float32, dtype)
    )
    return snr(exact, fast)


def choose_dtype(snac: Any, candidates: Sequence[torch.dtype]) -> torch.dtype:
    """By rule and never by a timing, so that one machine always makes the same choice."""
    for dtype in candidates:
        ratio = kept_decibels(snac, dtype)
        log.info("%s keeps %.1f dB on these weights, and needs %.0f", dtype, ratio, LOWEST_SNR)
        if ratio >= LOWEST_SNR:
            return dtype
    return torch.float32


def _settled_dtype(snac: Any, settings: Settings) -> torch.dtype:
    if settings.snac_dtype == "int16":
        if settings.snac_device != "cpu" or not int16.usable_paths():
            raise ModelUnavailable("SNAC_DTYPE: int16 needs SNAC_DEVICE=cpu and AVX2.")
        int16.load_kernel(settings.vaak_cache_dir)
    if settings.snac_dtype != "auto":
        asked: torch.dtype = getattr(torch, settings.snac_dtype)
        return asked
    candidates = fast_dtypes(settings)
    if torch.int16 in candidates:
        accelerated(
            lambda: int16.load_kernel(settings.vaak_cache_dir),
            lambda: candidates.remove(torch.int16),
            "The decoder does without 16-bit integers",
        )
    return choose_dtype(snac, candidates)


def worker_count(settings: Settings, cores: int) -> int:
    """The event loop keeps a core, and so does each of vLLM's processes."""
    if settings.snac_device != "cpu":
        return 1
    cards = settings.vllm_tensor_parallel_size
    vllm_processes = settings.vaak_data_parallel_size * (1 if cards == 1 else 1 + cards)
    return settings.snac_workers or max(1, cores - 1 - vllm_processes)


def build_decoder(snac: Any, settings: Settings) -> Decoder:
    device = settings.snac_device
    if device != "cpu" and not getattr(torch, device).is_available():
        raise ModelUnavailable(f"SNAC_DEVICE: torch finds no {device} device here.")
    torch.set_num_threads(1)
    decoder = Decoder(snac, _settled_dtype(snac, settings), device)
    if settings.snac_compile and device != "mps":
        log.info("Compiling the decoder: a few minutes the first time, then from the cache")
        accelerated(decoder.compile, lambda: None, "The decoder runs uncompiled, at half its speed")
    if device == "cuda":
        decoder.capture_cuda_graphs()
    return decoder


def frame_seconds(decoder: Decoder, batch: int, steps: int = 3) -> float:
    """The median time for one frame of one running stream, at this batch size."""
    streams = [decoder.stream() for _ in range(batch)]
    for stream in streams:
        stream.position = 3
    times = []
    for frame in sample_frames(steps):
        for stream in streams:
            stream.write(frame)
        started = time.perf_counter()
        list(decoder.step(streams))
        times.append(time.perf_counter() - started)
    return float(np.median(times)) / batch


def start_pool(snac: Any, settings: Settings) -> DecodePool:
    started = time.perf_counter()
    decoder = build_decoder(snac, settings)
    workers = worker_count(settings, usable_cores())
    # A worker's batches are no larger than the streams that it carries, and small ones cost more.
    carried = int(FRAME_SECONDS / frame_seconds(decoder, decoder.largest_batch))
    cost = frame_seconds(decoder, max(1, min(decoder.largest_batch, carried)), steps=7)
    pool = DecodePool(decoder, workers, settings.snac_window_size // 7, settings.vaak_stall_seconds)
    pool.cost.add(
        _FIRST_MEASURE_FRAMES * cost * _LIVE_SURCHARGE, _FIRST_MEASURE_FRAMES * FRAME_SECONDS
    )
    log.info(
        "Decoder ready in %.1f s (%s): %.1f ms a frame, enough for %d live streams",
        time.perf_counter() - started,
        pool.description,
        cost * 1000,
        pool.capacity,
    )
    return pool
