import io
import subprocess

import numpy as np
import pytest

from tests.support.bit_rates import bit_rate_of
from tests.support.signals import RATE, decoded, tone
from vaak.audio.bit_rates import kilobit_rates
from vaak.audio.encode import FORMATS, Encoder
from vaak.errors import BadInput


def encoded(name, rate, bit_rate, seconds=0.5, file=None):
    noise = np.random.default_rng(0).normal(0, 0.05, int(seconds * RATE)).astype("f4")
    encoder = Encoder(FORMATS[name].at_bit_rate(bit_rate, rate), rate, file)
    return encoder.push(tone(seconds) + noise) + encoder.flush()


@pytest.mark.parametrize("rate", [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000])
def test_every_mp3_rate_that_is_offered_is_the_real_one(rate):
    for kilobits in kilobit_rates("libmp3lame", rate):
        measured = bit_rate_of(encoded("mp3", rate, 1000 * kilobits))
        assert measured == pytest.approx(1000 * kilobits, rel=0.01)


@pytest.mark.parametrize("rate", [8000, 24000, 48000])
@pytest.mark.parametrize("bit_rate", [6_000, 18_000, 64_000, 256_000])
def test_opus_keeps_to_a_chosen_rate(rate, bit_rate):
    assert bit_rate_of(encoded("opus", rate, bit_rate)) == bit_rate


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    """Its pauses are digital silence, as Vaak's are."""
    path = tmp_path_factory.mktemp("speech") / "due.wav"
    text = "Your payment of four thousand rupees is due on Monday. Please pay it by then."
    subprocess.run(["espeak-ng", "-w", path, text], check=True, timeout=60)
    return decoded(path.read_bytes())


@pytest.mark.parametrize("rate", [8000, 16000, 24000, 44100])
@pytest.mark.parametrize("end", [0, -1])
def test_aac_is_near_both_ends_of_its_range(speech, rate, end):
    bit_rate = 1000 * kilobit_rates("aac", rate)[end]
    encoder = Encoder(FORMATS["aac"].at_bit_rate(bit_rate, rate), rate)
    measured = bit_rate_of(encoder.push(speech) + encoder.flush())
    assert measured == pytest.approx(bit_rate, rel=0.25)


def test_only_a_stream_pays_for_short_ogg_pages():
    file = io.BytesIO()
    encoded("opus", 24000, 16_000, 10, file)
    assert 8 * len(file.getvalue()) / 10 < 17_000
    assert 8 * len(encoded("opus", 24000, 16_000, 10)) / 10 == pytest.approx(27_000, rel=0.03)


@pytest.mark.parametrize(
    ("name", "rate", "bit_rate", "told"),
    [
        ("mp3", 8000, 128_000, "56000, 64000 bits a second, not 128000"),
        ("mp3", 44100, 24_000, "takes 32000, 40000"),
        ("mp3", 24000, 100_000, "96000, 112000"),
        ("mp3", 24000, 64, "not 64"),
        ("opus", 24000, 0, "6000 to 256000, in steps of 2000"),
        ("aac", 24000, 128_000, "16000 to 96000"),
        ("flac", 24000, 64_000, "none to choose"),
        ("mulaw", 8000, 64_000, "none to choose"),
    ],
)
def test_any_other_rate_is_refused_with_those_that_there_are(name, rate, bit_rate, told):
    with pytest.raises(BadInput, match=told) as refusal:
        FORMATS[name].at_bit_rate(bit_rate, rate)
    assert refusal.value.param == "bit_rate"
