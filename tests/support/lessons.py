"""What the miniature is asked through a server, and the audio that must come back."""

import base64
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.support.signals import decoded
from vaak.audio.join import EDGE_FADE
from vaak.engines.snac.stock import stock_decode_seeded
from vaak.synthesis.segment_job import derive_seed

HINDI = "नमस्ते दोस्तों।"
LESSONS = {
    "hindi": (HINDI, " hindi (MALE) ", {}),
    "hindi female": (HINDI, "alloy", {}),
    "morning": ("Good morning.", "en_female", {}),
    "evening": ("Good evening.", "en_female", {}),
    "happy": ("Good morning.", "en_female", {"style": "happy"}),
}


def say(server, text, voice, extra):
    reply = server.sdk.audio.speech.create(
        model="tts-1",
        input=text,
        voice=voice,
        response_format="f32",
        extra_body={"seed": 5, **extra},
    )
    return decoded(reply.content, "f32")


def assert_is_lesson(samples, miniature, lesson):
    expected = stock_decode_seeded(miniature.snac, miniature.frames[lesson], derive_seed(5, 0, 0))
    assert len(samples) == 2048 * len(miniature.frames[lesson])
    assert np.abs(samples - expected)[EDGE_FADE:-EDGE_FADE].max() < 1e-4


def assert_speaks_every_lesson(server, miniature):
    """All at once. Each must be the stock decode of its own frames, from any source of tokens."""
    cloning = {"reference_audio": base64.b64encode(miniature.reference).decode()}
    lessons = LESSONS | {
        "clone": ("Good morning.", "alloy", cloning),
        "clone with transcript": ("Good morning.", "alloy", cloning | {"ref_text": "A hum."}),
    }
    with ThreadPoolExecutor(len(lessons)) as threads:
        heard = list(threads.map(lambda asked: say(server, *asked), lessons.values()))
    for lesson, samples in zip(lessons, heard, strict=True):
        assert_is_lesson(samples, miniature, lesson)
    assert np.abs(heard[2] - heard[3]).max() > 0.01


EXTREME_SAMPLING = [
    {"temperature": 0, "top_p": 0, "top_k": -1, "seed": 2**64 - 1},
    {"top_k": 0, "min_p": 1, "seed": -(2**63)},
]
