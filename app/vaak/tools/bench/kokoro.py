"""Races Vaak's Kokoro against stock onnxruntime, in turns: the exact way, and then over HTTP."""

from __future__ import annotations

import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from vaak.core import SAMPLE_RATE, Samples
from vaak.engines.onnx.kokoro.backend import KokoroBackend
from vaak.engines.onnx.kokoro.model import model_inputs
from vaak.engines.onnx.kokoro.network import open_network
from vaak.engines.onnx.session import Runner
from vaak.engines.phonemes.kokoro import sentence_phonemes
from vaak.models.backends import load_card
from vaak.settings import Settings, usable_cores
from vaak.tools.bench.local import listen, local_server

# About eight seconds, and one segment.
SENTENCE = (
    "Your order has left our warehouse in the city this morning, and it should reach you "
    "at your home address well before noon on Thursday or Friday."
)
SPEAKER = "af_heart"
_FRAME, _HOP, _BANDS, _RANGE_DB = 1024, 256, 60, 50


def spectral_distance(expected: Samples, samples: Samples) -> float:
    """The mean difference in dB over 60 bands, where `expected` is within 50 dB of its peak."""
    edges = np.unique(np.geomspace(3, _FRAME // 2, _BANDS + 1).astype(int))

    def levels(signal: Samples) -> Samples:
        frames = np.lib.stride_tricks.sliding_window_view(signal, _FRAME)[::_HOP]
        powers = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2
        decibels: Samples = 10 * np.log10(np.add.reduceat(powers, edges, axis=1) + 1e-12)
        return decibels

    theirs, ours = levels(expected), levels(samples)
    return float(np.abs(theirs - ours)[theirs > theirs.max() - _RANGE_DB].mean())


def inputs_for(
    backend: KokoroBackend, text: str, speaker: str, language: str = "en"
) -> dict[str, Any]:
    vocabulary = json.loads(backend.files.tokenizer().read_bytes())["model"]["vocab"]
    phonemes = " ".join(sentence_phonemes(text, speaker, language))
    return model_inputs(
        [vocabulary[p] for p in phonemes if p in vocabulary], backend.open_model().styles(speaker)
    )


def race(settings: Settings, threads: int, rounds: int) -> dict[str, Any]:
    """`threads` are for the exact way, in this process. Over HTTP, both sides use every core."""
    backend = KokoroBackend(load_card("kokoro"), settings)
    backend.files.pull(SPEAKER)
    model, inputs = backend.files.model(), inputs_for(backend, SENTENCE, SPEAKER)
    return _race_exact(model, inputs, settings, threads, rounds) | _race_server(
        model, inputs, rounds
    )


def _stock(model: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(str(model), options)


def _timed(speak: Callable[[], Samples]) -> tuple[Samples, float]:
    started = time.perf_counter()
    samples = speak().reshape(-1)
    took = time.perf_counter() - started
    time.sleep(0.3)  # Stock's threads spin for a while, and would slow ours.
    return samples, took


def _race_exact(
    model: Path, inputs: dict[str, Any], settings: Settings, threads: int, rounds: int
) -> dict[str, Any]:
    stock, ours = _stock(model, threads), open_network(model, settings.vaak_cache_dir, threads)
    times = []
    for _ in range(1 + rounds):  # The first warms both.
        expected, theirs = _timed(lambda: stock.run(None, inputs)[0])
        samples, own = _timed(lambda: ours.speak(inputs, Runner())[0])
        times.append((theirs, own))
    seconds, (stock_times, own_times) = len(expected) / SAMPLE_RATE, np.array(times[1:]).T
    noise = np.square(expected - samples).sum() + 1e-30
    return {
        "threads": threads,
        "stock_times_real_time": round(seconds / statistics.median(stock_times), 2),
        "vaak_times_real_time": round(seconds / statistics.median(own_times), 2),
        "speed_ratio": round(statistics.median(stock_times / own_times), 2),
        "snr_db": round(float(10 * np.log10(np.square(expected).sum() / noise)), 1),
        "spectral_distance_db": round(spectral_distance(expected, samples), 2),
    }


def _race_server(model: Path, inputs: dict[str, Any], rounds: int) -> dict[str, Any]:
    stock = _stock(model, usable_cores())
    with local_server("kokoro") as client:
        opening, *rows = [
            (_timed(lambda: stock.run(None, inputs)[0])[1], listen(client, SENTENCE, SPEAKER))
            for _ in range(1 + rounds)
        ]
    theirs, first, whole = np.array([(t, own.first_audio, own.took) for t, own in rows]).T
    return {
        "audio_seconds": round(rows[0][1].audio_seconds, 1),
        "stock_first_audio_ms": round(1000 * statistics.median(theirs)),
        "vaak_first_audio_ms": round(1000 * statistics.median(first)),
        "vaak_first_audio_ms_of_the_first_request": round(1000 * (opening[1].first_audio or 0)),
        "first_audio_ratio": round(statistics.median(theirs / first), 2),
        "streamed_speed_ratio": round(statistics.median(theirs / whole), 2),
        "dry_ms": round(1000 * sum(own.dry_seconds for _, own in [opening, *rows])),
    }
