"""The limiter, and levelling a stream."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fakes import ToneEngine
from tests.support.servers import synthesizer_over
from tests.support.signals import RATE, in_pieces, measured, rms, tone
from vaak.audio.leveller import Leveller
from vaak.audio.limiter import CEILING, Limiter
from vaak.audio.loudness import Meter, decibels, true_peaks
from vaak.options import Options

PEAKY = np.concatenate([tone(0.03, level=0.5), tone(0.01, level=2), tone(0.03, level=0.5)])


def limited(pieces):
    limiter = Limiter()
    return np.concatenate([*map(limiter.push, pieces), limiter.flush()])


@given(st.data())
def test_the_limiter_holds_peaks_touches_nothing_else_and_gives_in_pieces_what_it_gives_whole(data):
    whole = limited([PEAKY])
    assert len(whole) == len(PEAKY)
    assert np.abs(whole).max() <= CEILING + 1e-6
    assert np.array_equal(whole[:600], PEAKY[:600])
    np.testing.assert_allclose(limited(data.draw(in_pieces(PEAKY))), whole, atol=1e-6)


def uneven(utterance):
    return [tone(1, 1000, 0.5 if utterance.voice.gender == "male" else 0.05)] * 5


async def speak(text, **options):
    async with synthesizer_over(ToneEngine(uneven)) as synthesizer:
        return await synthesizer.speak(text, Options(**options))


@pytest.mark.parametrize("voice", ["en_female", "en_male"])
@pytest.mark.parametrize("loudness", [-30, -16])
async def test_a_stream_comes_to_the_loudness_that_was_asked_for(voice, loudness):
    speech = await speak("Hello there.", voice=voice, loudness=loudness)
    assert measured(speech.samples).lufs == pytest.approx(loudness, abs=1.5)
    assert len(speech.samples) == 5 * RATE


async def test_a_second_voice_is_brought_to_the_first_which_is_left_alone():
    samples = (await speak("Hello there. [voice: en_male] Good morning.")).samples
    assert np.abs(samples[: 5 * RATE]).max() == pytest.approx(0.05, abs=1e-4)
    assert 20 * np.log10(rms(samples[-4 * RATE :]) / rms(samples[: 4 * RATE])) == pytest.approx(
        0, abs=1.5
    )


@pytest.mark.parametrize("rate", [8000, 24000, 44100])
def test_the_meter_agrees_with_ffmpegs(rate):
    noise = np.random.default_rng(0).standard_normal(9 * rate)
    rumble = np.convolve(noise, np.hanning(rate // 1000), "same")
    syllables = np.abs(np.sin(np.arange(9 * rate) * 2 / rate)) ** 6
    samples, meter = (0.03 * rumble * syllables).astype(np.float32), Meter(rate)
    for piece in np.array_split(samples, 23):
        meter.push(piece)
    assert meter.lufs == pytest.approx(measured(samples, rate).lufs, abs=0.15)


def test_a_peak_between_samples_is_seen_and_limited():
    crests_missed = (1.2 * np.sin(np.pi * (np.arange(RATE) + 0.5) / 2)).astype(np.float32)
    crests_missed *= np.hanning(RATE)
    assert np.abs(crests_missed).max() < CEILING
    assert true_peaks(crests_missed).max() == pytest.approx(1.2, abs=0.01)
    assert measured(limited([crests_missed])).true_peak_db <= decibels(CEILING) + 0.1


def test_the_gain_never_jumps_within_a_segment():
    leveller = Leveller(-30)
    leveller.begin_segment("voice", known_lufs=-10)
    levelled = np.concatenate([leveller.push(tone(0.5, 1000, 0.02)) for _ in range(8)])
    heights = 20 * np.log10(np.abs(levelled[: 3 * RATE]).reshape(-1, RATE // 100).max(axis=1))
    assert heights[-1] > heights[0] + 3
    assert np.abs(np.diff(heights)).max() < 0.1
