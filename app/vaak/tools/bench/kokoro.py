"""Races Vaak's Kokoro against stock onnxruntime on the same weights, in turns."""

from __future__ import annotations

import json
import statistics
import time
from typing import Any

import numpy as np
import onnxruntime

from vaak.cards import load_card
from vaak.core import SAMPLE_RATE
from vaak.engines.onnx.kokoro.model import Kokoro, model_inputs
from vaak.engines.onnx.kokoro.network import open_network
from vaak.engines.onnx.session import Runner
from vaak.engines.phonemes.kokoro import sentence_phonemes
from vaak.settings import Settings

SENTENCE = "Your order has left our warehouse and should reach you before noon tomorrow."
SPEAKER = "af_heart"


def race(settings: Settings, threads: int, rounds: int) -> dict[str, Any]:
    kokoro = Kokoro(load_card("kokoro"), settings)
    styles, (model, tokenizer) = kokoro.styles(SPEAKER), kokoro.fetch_model()
    vocabulary = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    (phonemes,) = sentence_phonemes(SENTENCE, SPEAKER, "en")
    inputs = model_inputs([vocabulary[each] for each in phonemes], styles)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    stock = onnxruntime.InferenceSession(str(model), options)
    ours = open_network(model, settings.vaak_cache_dir, threads)
    times = []
    for _ in range(1 + rounds):  # The first warms both.
        started = time.perf_counter()
        expected = stock.run(None, inputs)[0]
        between = time.perf_counter()
        samples = ours(inputs, Runner())[0]
        times.append((between - started, time.perf_counter() - between))
    seconds = expected.size / SAMPLE_RATE
    return {
        "threads": threads,
        "stock_times_real_time": round(seconds / statistics.median(t[0] for t in times[1:]), 2),
        "vaak_times_real_time": round(seconds / statistics.median(t[1] for t in times[1:]), 2),
        "speed_ratio": round(statistics.median(theirs / own for theirs, own in times[1:]), 2),
        "snr_db": round(
            float(
                10
                * np.log10(
                    np.square(expected).sum() / (np.square(expected - samples).sum() + 1e-30)
                )
            ),
            1,
        ),
    }
