"""Races a Vaak server, over HTTP, against piper-tts in this process, in turns."""

from __future__ import annotations

import statistics
import time
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from piper import PiperVoice

from vaak.core import Samples
from vaak.engines.onnx.piper.files import PiperFiles
from vaak.engines.onnx.piper.graph import NOISE_LENGTH
from vaak.engines.onnx.piper.network import PiperGraph
from vaak.engines.onnx.piper.rounding import signal_to_noise
from vaak.engines.onnx.session import Runner
from vaak.models.backends import load_card
from vaak.settings import Settings
from vaak.tools.bench.local import listen, local_server

SPEAKER = "en_US-ljspeech-medium"
# About eight seconds, and one segment.
SENTENCE = (
    "Your order has left our warehouse, and if the roads stay dry, it should reach you "
    "before noon on Monday, as we agreed."
)


def stock_and_own(
    model: Path, stock: PiperVoice, text: str, may_round: bool = True
) -> tuple[Samples, Samples]:
    """The samples of the stock graph and of the windows. Both have their noise turned off."""
    ids = stock.phonemes_to_ids(stock.phonemize(text)[0])
    inputs: dict[str, Any] = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, 1, 0], np.float32),
    }
    expected = stock.session.run(None, inputs)[0].reshape(-1)
    inputs["noise"] = np.zeros(NOISE_LENGTH, np.float32)
    graph = PiperGraph(model, Settings.load().vaak_cache_dir, may_round)
    _, windows = graph.speak(inputs, True, Runner())
    return expected, np.concatenate(list(windows))


def race(settings: Settings, rounds: int) -> dict[str, Any]:
    model, config = PiperFiles(load_card("piper").source, settings).fetch(SPEAKER)
    stock = PiperVoice.load(model, config)
    with local_server("piper") as client:
        rows = [(*_time_stock(stock), *_time_server(client)) for _ in range(1 + rounds)][1:]
    stock_first, stock_speed, own_first, own_speed = map(np.array, zip(*rows, strict=True))
    expected, samples = stock_and_own(model, stock, SENTENCE)
    return {
        "piper_first_audio_ms": round(1000 * statistics.median(stock_first)),
        "vaak_first_audio_ms": round(1000 * statistics.median(own_first)),
        "first_audio_ratio": round(statistics.median(stock_first / own_first), 2),
        "piper_times_real_time": round(statistics.median(stock_speed), 1),
        "vaak_times_real_time": round(statistics.median(own_speed), 1),
        "speed_ratio": round(statistics.median(own_speed / stock_speed), 2),
        "signal_to_noise_db": round(signal_to_noise(expected, samples), 1),
        "largest_difference": float(f"{np.abs(samples - expected).max():.1e}"),
    }


def _time_stock(stock: PiperVoice) -> tuple[float, float]:
    """Seconds to the first audio, and the speed against real time."""
    started = time.perf_counter()
    (chunk,) = stock.synthesize(SENTENCE)
    took = time.perf_counter() - started
    time.sleep(0.3)  # Its threads spin for a while, and would slow the server's.
    return took, len(chunk.audio_float_array) / chunk.sample_rate / took


def _time_server(client: httpx.Client) -> tuple[float, float]:
    heard = listen(client, SENTENCE, SPEAKER)
    return heard.first_audio or 0, heard.audio_seconds / heard.took
