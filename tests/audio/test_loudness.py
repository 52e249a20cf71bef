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


async def streamed(text, play, settings=None, **options):
    async with synthesizer_over(ToneEngine(play), **settings or {}) as synthesizer:
        return np.concatenate(
            [e.samples async for e in synthesizer.stream(text, Options(**options))]
        )


async def test_a_short_prompt_lands_on_the_operators_loudness_though_it_is_streamed():
    def swelling(_):
        return [tone(0.1, 1000, level) for level in (0.02, 0.05, 0.4, 0.4, 0.3, 0.05)]

    usual = {"vaak_loudness": -23}
    assert measured(await streamed("Yes.", swelling, usual)).lufs == pytest.approx(-23, abs=0.2)
    asked = await streamed("Yes.", swelling, usual, loudness=-30)
    assert measured(asked).lufs == pytest.approx(-30, abs=0.2)


async def test_each_sentence_is_levelled_though_its_voice_wanders():
    def wandering(utterance):
        return [tone(0.5, 1000, 0.2 if "loud" in utterance.text else 0.1)] * 10

    text = (
        "This one is a long sentence that is soft.\n\nThis other one is a long sentence and loud."
    )
    samples = await streamed(text, wandering, loudness=-20)
    soft, loud = (measured(part).lufs for part in (samples[: 5 * RATE], samples[-5 * RATE :]))
    assert soft == pytest.approx(-20, abs=0.5)
    assert loud - soft < 2.5


async def test_what_the_limiter_takes_is_made_up_and_no_true_peak_passes_the_limit():
    syllable = np.concatenate([tone(0.01, 1000, 0.9), tone(0.04, 1000, 0.2)])
    found = measured(await streamed("Yes.", lambda _: [syllable] * 20, loudness=-10))
    assert found.lufs == pytest.approx(-10, abs=0.5)
    assert found.true_peak_db < -1
