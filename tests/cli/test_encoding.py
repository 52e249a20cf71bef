"""A bit rate and a frame size, from `vaak say` and the library."""

from pathlib import Path

import pytest

from tests.support.bit_rates import bit_rate_of
from tests.support.fakes import ToneEngine
from tests.support.signals import RATE, tone
from vaak import BadInput, Speech
from vaak.synthesis.report import Stats


def test_say_takes_a_bit_rate_and_a_frame_size(run):
    engine = ToneEngine(lambda _: [tone(0.5)])
    assert run("say", "Hi.", "-o", "a.ogg", "--bit-rate", "16k", engine=engine).code == 0
    assert bit_rate_of(Path("a.ogg").read_bytes()) == 16_000
    assert run("say", "Hi.", "-o", "a.alaw", "--frame-ms", "200", engine=engine).code == 0
    assert Path("a.alaw").read_bytes()[4000:] == b"\xd5" * 800


def test_say_refuses_a_bit_rate_before_it_speaks(run):
    engine = ToneEngine()
    refused = run("say", "Hi.", "-o", "a.mp3", "--bit-rate", "100k", engine=engine)
    assert refused.code and "96000, 112000" in refused.err
    assert not engine.texts and not Path("a.mp3").exists()


def test_speech_is_saved_and_encoded_with_both(tmp_path):
    speech = Speech(tone(0.5), RATE, [], [], Stats())
    speech.save(tmp_path / "a.mp3", bit_rate=32_000)
    assert bit_rate_of((tmp_path / "a.mp3").read_bytes()) == 32_000
    assert bit_rate_of(speech.encode("opus", bit_rate=12_000)) == 12_000
    speech.save(tmp_path / "a.ulaw", frame_ms=200)
    assert (tmp_path / "a.ulaw").read_bytes()[4000:] == b"\xff" * 800
    assert len(speech.encode("pcm", 8000, frame_ms=200)) == 3 * 3200
    with pytest.raises(BadInput, match="none to choose"):
        speech.encode("wav", bit_rate=64_000)
