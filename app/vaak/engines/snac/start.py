"""Settles the decoder's precision, compiles it, sizes the pool and measures what it can carry."""

from __future__ import annotations

import logging
import math
import time
from typing import Any

import numpy as np
import torch

from vaak.core import Frame, Samples
from vaak.engines.snac import graphs
from vaak.engines.snac.decoder import FRAME_SECONDS, Decoder
from vaak.engines.snac.pool import DecodePool
from vaak.errors import ModelUnavailable
from vaak.settings import Settings, usable_cores

log = logging.getLogger(__name__)

LOWEST_SNR = 40.0
USABLE_SHARE = 0.8


def sample_frames(count: int, seed: int = 0) -> list[Frame]:
    return list(map(tuple, np.random.default_rng(seed).integers(4096, size=(count, 7)).tolist()))


def snr(exact: Samples, other: Samples) -> float:
    return 10 * math.log10(
        np.square(exact).sum() / (np.square(exact - other).sum() + 1e-30) + 1e-30
    )


def has_native_bfloat16() -> bool:
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def choose_dtype(snac: Any, native_bfloat16: bool) -> torch.dtype:
    """By rule and never by a timing, so that one machine always makes the same choice."""
    if not native_bfloat16:
        return torch.float32
    exact, fast = (
        Decoder(snac, dtype).decode(sample_frames(8), seed=0)
        for dtype in (torch.float32, torch.bfloat16)
    )
    ratio = snr(exact, fast)
    log.info("bfloat16 keeps %.1f dB on these weights, and needs %.0f", ratio, LOWEST_SNR)
    return torch.bfloat16 if ratio >= LOWEST_SNR else torch.float32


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
    if settings.snac_dtype == "auto":
        dtype = choose_dtype(snac, device == "cpu" and has_native_bfloat16())
    else:
        dtype = getattr(torch, settings.snac_dtype)
    decoder = Decoder(snac, dtype, device)
    if settings.snac_compile and device != "mps":
        if graphs.has_cpp_compiler():
            log.info("Compiling the decoder: a few minutes the first time, then from the cache")
            try:
                decoder.compile()
            except torch._dynamo.exc.TorchDynamoException as error:
                raise ModelUnavailable(
                    f"The decoder did not compile: {str(error)[:500]}\nIt needs a C++ compiler "
                    "and Python's headers. SNAC_COMPILE=false runs it uncompiled."
                ) from error
        else:
            log.warning("There is no C++ compiler, so the decoder runs uncompiled and slower")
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
    pool.capacity = max(1, int(USABLE_SHARE * min(workers, usable_cores()) * FRAME_SECONDS / cost))
    log.info(
        "Decoder ready in %.1f s (%s): %.1f ms a frame, enough for %d live streams",
        time.perf_counter() - started,
        pool.description,
        cost * 1000,
        pool.capacity,
    )
    return pool
