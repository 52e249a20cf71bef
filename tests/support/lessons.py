"""What the miniature is asked through a server, and the audio that must come back."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from httpx import RemoteProtocolError

from tests.support.servers import SPEECH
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


def assert_is_lesson(samples, miniature, lesson, seed=5, attempt=0):
    noise = derive_seed(seed, 0, attempt)
    expected = stock_decode_seeded(miniature.snac, miniature.frames[lesson], noise)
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


def assert_says_a_broken_take_again(server, miniature):
    """Half of this lesson's takes loop, so a seed is sought with which only the first does."""

    def streamed(seed):
        asked = {"input": "Mind the step.", "response_format": "f32", "stream_format": "sse"}
        asked |= {"seed": seed, "word_timestamps": True}
        events = []
        with suppress(RemoteProtocolError), server.http.stream("POST", SPEECH, json=asked) as reply:
            events.extend(json.loads(line[6:]) for line in reply.iter_lines() if line)
        audio = b"".join(base64.b64decode(event.get("audio", "")) for event in events)
        return decoded(audio, "f32"), events[-1]

    for seed in range(50):
        samples, last = streamed(seed)
        if [(w["code"], w["action"]) for w in last.get("warnings", ())] == [("loop", "retried")]:
            break
    else:
        raise AssertionError("no take looped and was said again")
    broken, good = np.split(samples, [-4 * 2048])
    assert len(broken) > 20 * 2048
    assert_is_lesson(good, miniature, "stumble", seed, attempt=1)
    assert [word["text"] for word in last["words"]] == ["Mind", "the", "step."]
    assert last["words"][0]["start"] >= len(broken) / 24000 - 0.001
    np.testing.assert_allclose(streamed(seed)[0], samples, atol=1e-4)


EXTREME_SAMPLING = [
    {"temperature": 0, "top_p": 0, "top_k": -1, "seed": 2**64 - 1},
    {"top_k": 0, "min_p": 1, "seed": -(2**63)},
]
