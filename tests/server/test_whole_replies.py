"""Replies that carry whole files in JSON."""

import base64
import tracemalloc

import pytest

from tests.support.fakes import ToneEngine, timed_words
from tests.support.signals import tone

SARVAM = "/text-to-speech"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"inputs": ["a" * 25_000, "b" * 25_001]}, "50,001 characters in all"),
        ({"inputs": ["One."], "text": "Two."}, "not both"),
    ],
)
def test_sarvams_inputs_are_refused_as_a_whole(serve, body, cause):
    refused = serve(engine := ToneEngine()).http.post(SARVAM, json=body)
    assert refused.status_code == 400
    assert cause in refused.json()["error"]["message"]
    assert not engine.asked


def test_each_of_sarvams_inputs_has_its_audio_and_its_report(serve):
    inputs = ["<think>Hm.</think> One.", "One two " * 20 + "<think>Hm.</think>"]
    body = {"inputs": inputs, "output_audio_codec": "linear16", "speech_sample_rate": 24_000}
    server = serve(ToneEngine(timed_words))
    reply = server.http.post(SARVAM, json=body).json()
    alone = [server.speak(text, response_format="pcm", stream=False).content for text in inputs]
    assert [base64.b64decode(each, validate=True) for each in reply["audios"]] == alone
    assert [each["input_index"] for each in reply["left_out"]] == [0, 1]


@pytest.mark.parametrize(
    "path", [SARVAM, "/v1/text-to-speech/default/with-timestamps?output_format=wav_48000"]
)
def test_a_long_reply_is_never_all_in_memory(serve, path):
    server, second = serve(ToneEngine(lambda _: [second] * 5)), tone(1)
    body = {"text": "One more line.\n\n" * 60, "speech_sample_rate": 48_000}
    server.http.post(path, json=body | {"text": "One more line."})
    tracemalloc.start()
    try:
        with server.http.stream("POST", path, json=body) as reply:
            size = sum(map(len, reply.iter_raw()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size > 30e6
    assert peak < size / 3
