"""Races a Vaak server, over HTTP, against piper-tts in this process, in turns."""

from __future__ import annotations

import re
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from piper import PiperVoice

from vaak.cards import load_card
from vaak.core import SAMPLE_RATE
from vaak.engines.onnx.piper.graph import NOISE_LENGTH
from vaak.engines.onnx.piper.model import Piper
from vaak.engines.onnx.piper.network import PiperGraph
from vaak.engines.onnx.session import Runner
from vaak.errors import ModelUnavailable
from vaak.settings import Settings

SPEAKER = "en_US-ljspeech-medium"
# About eight seconds, and one segment.
SENTENCE = (
    "Your order has left our warehouse, and if the roads stay dry, it should reach you "
    "before noon on Monday, as we agreed."
)


@contextmanager
def _server() -> Iterator[httpx.Client]:
    key = uuid.uuid4().hex
    flags = ["--model", "piper", "--host", "127.0.0.1", "--port", "0", "--api-key", key]
    command = [sys.executable, "-m", "vaak", "serve", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            addresses = (re.search(r"Ready at (http\S+\d)", line) for line in process.stderr)
            if (ready := next(filter(None, addresses), None)) is None:
                raise ModelUnavailable("The server did not start. `vaak serve` will say why.")
            headers = {"authorization": f"Bearer {key}"}
            with httpx.Client(base_url=ready[1], headers=headers, timeout=120) as client:
                yield client
        finally:
            process.terminate()
            process.communicate()


def largest_difference(model: Path, stock: PiperVoice, text: str) -> float:
    """Between the windows and the stock graph. Both have their noise turned off."""
    ids = stock.phonemes_to_ids(stock.phonemize(text)[0])
    inputs: dict[str, Any] = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, 1, 0], np.float32),
    }
    expected = stock.session.run(None, inputs)[0].reshape(-1)
    inputs["noise"] = np.zeros(NOISE_LENGTH, np.float32)
    _, windows = PiperGraph(model, Settings.load().vaak_cache_dir).speak(inputs, True, Runner())
    return float(np.abs(np.concatenate(list(windows)) - expected).max())


def race(settings: Settings, rounds: int) -> dict[str, Any]:
    model, config = Piper(load_card("piper"), settings).fetch(SPEAKER)
    stock = PiperVoice.load(model, config)
    with _server() as client:
        rows = [(*_time_stock(stock), *_time_server(client)) for _ in range(1 + rounds)][1:]
    stock_first, stock_speed, own_first, own_speed = map(np.array, zip(*rows, strict=True))
    return {
        "piper_first_audio_ms": round(1000 * statistics.median(stock_first)),
        "vaak_first_audio_ms": round(1000 * statistics.median(own_first)),
        "first_audio_ratio": round(statistics.median(stock_first / own_first), 2),
        "piper_times_real_time": round(statistics.median(stock_speed), 1),
        "vaak_times_real_time": round(statistics.median(own_speed), 1),
        "speed_ratio": round(statistics.median(own_speed / stock_speed), 2),
        "largest_difference": float(f"{largest_difference(model, stock, SENTENCE):.1e}"),
    }


def _time_stock(stock: PiperVoice) -> tuple[float, float]:
    """Seconds to the first audio, and the speed against real time."""
    started = time.perf_counter()
    (chunk,) = stock.synthesize(SENTENCE)
    took = time.perf_counter() - started
    time.sleep(0.3)  # Its threads spin for a while, and would slow the server's.
    return took, len(chunk.audio_float_array) / chunk.sample_rate / took


def _time_server(client: httpx.Client) -> tuple[float, float]:
    body = {"input": SENTENCE, "voice": SPEAKER, "response_format": "pcm"}
    started = time.perf_counter()
    with client.stream("POST", "/v1/audio/speech", json=body) as reply:
        pieces = reply.raise_for_status().iter_raw()
        length = len(next(pieces))
        first = time.perf_counter() - started
        length += sum(map(len, pieces))
    return first, length / 2 / SAMPLE_RATE / (time.perf_counter() - started)
