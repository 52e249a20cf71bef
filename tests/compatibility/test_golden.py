"""Spoken text, seeded audio and a stored voice, through the public surface alone.

Change a file beside this one only to correct a wrong result. The stored voice never changes.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, spoken
from tests.support.servers import SPEECH
from vaak import Speaker

HERE = Path(__file__).parent


def golden(name):
    return [json.loads(line) for line in (HERE / name).read_text().splitlines()]


def test_spoken_text(serve):
    server = serve(ToneEngine())
    for case in golden("spoken.jsonl"):
        preview = server.http.post(f"{SPEECH}/text", json=case["request"]).json()
        segments = [[each["text"], each["style"]] for each in preview["segments"]]
        assert [preview["voice"], preview["language"], segments] == case["preview"]


def envelope(samples):
    """The level of each 50 ms, which survives another CPU's rounding as single samples do not."""
    frames = samples[: len(samples) // 1200 * 1200].reshape(-1, 1200)
    return np.sqrt(np.square(frames).mean(axis=1))


@pytest.mark.xdist_group("onnx")
def test_seeded_audio():
    with Speaker("piper") as speaker:
        for case in golden("seeded.jsonl"):
            speech = speaker.speak(**case["request"])
            assert [each.end for each in speech.segments] == pytest.approx(case["ends"], abs=0.002)
            np.testing.assert_allclose(envelope(speech.samples), case["envelope"], atol=0.003)


def test_a_stored_voice_of_format_1_is_listed_and_speaks(serve, tmp_path):
    shutil.copytree(HERE / "stored_voice", folder := tmp_path / "voices" / "asha")
    server = serve(source := ScriptedTokens(lambda *_: spoken(frames_for(0, 1))))
    listed = server.http.get("/v1/voices").json()["voices"][-1]
    assert (listed["name"], listed["language"], listed["type"]) == ("आशा", "mr", "audio_sample")
    assert server.speak("2", voice="आशा").status_code == 200
    assert source.texts == ["नमस्कारदोन"]
    frames = json.loads((folder / "codes.json").read_text())["frames"]
    codes = [128266 + 4096 * slot + code for frame in frames for slot, code in enumerate(frame)]
    assert [token for token in source.asked[0]["prompt"] if 128266 <= token < 156938] == codes
