"""Room tone is trimmed by its level, and speech keeps its softest edges."""

import numpy as np
import pytest
from hypothesis import given, settings

from tests.support.signals import RATE, in_pieces, quiet, tone
from vaak.audio.join import CROSSFADE, EDGE_FADE, Trimmer

SPEECH = tone(0.3)


def noise(seconds, level=0.002, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE)).astype("f4")


def trimmed(*pieces):
    trimmer = Trimmer()
    return np.concatenate([*map(trimmer.push, pieces), trimmer.flush()])


def seconds_kept_before_speech(*lead_in):
    return (len(trimmed(*lead_in, SPEECH)) - len(SPEECH)) / RATE


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("seconds", [0.2, 0.4, 0.413, 2])
def test_noise_before_speech_is_trimmed(seconds, seed):
    lead_in = noise(seconds, seed=seed)
    assert np.abs(lead_in).max() > 0.006
    assert seconds_kept_before_speech(lead_in) == pytest.approx(0.05, abs=0.02)


def test_noise_that_swells_past_the_threshold_is_trimmed():
    swelling = noise(0.6, 1) * np.linspace(0.0014, 0.006, round(0.6 * RATE), dtype="f4")
    assert seconds_kept_before_speech(swelling) < 0.22


def test_noise_that_follows_silence_is_trimmed():
    assert seconds_kept_before_speech(quiet(1), noise(0.4)) == pytest.approx(0.05, abs=0.02)


def test_a_click_does_not_start_the_speech():
    click = np.full(2, 0.03, "f4")
    assert seconds_kept_before_speech(quiet(0.1), click, quiet(0.4)) == 0.05


def test_noise_after_speech_is_trimmed():
    assert (len(trimmed(SPEECH, noise(1))) - len(SPEECH)) / RATE == pytest.approx(0.15, abs=0.02)


def test_noise_alone_is_not_heard_and_counts_as_quiet():
    trimmer = Trimmer()
    assert len(trimmer.push(noise(3))) == 0
    assert not trimmer.heard
    assert trimmer.quiet == 3 * RATE


SOFT_ONSETS = {
    "a breathy h": (quiet(0.4), noise(0.15)),
    "one at the very start": (quiet(0.01), noise(0.12)),
    "one over room tone": (noise(0.4, 0.001), noise(0.14, 0.0025, seed=1)),
    "a slow swell": (quiet(0.4), tone(0.3) * np.linspace(0, 0.025, 7200, dtype="f4")),
    "voicing before a burst": (quiet(0.4), np.append(tone(0.08, 120, 0.003), quiet(0.04))),
}


@pytest.mark.parametrize("name", SOFT_ONSETS)
def test_a_soft_onset_stays_whole(name):
    before, onset = SOFT_ONSETS[name]
    kept = trimmed(before, onset, SPEECH)[: -len(SPEECH)]
    assert np.array_equal(kept[-len(onset) :], onset)
    assert EDGE_FADE <= len(kept) - len(onset) <= CROSSFADE + 0.02 * RATE


NOISY = np.concatenate([noise(0.33, 0.001), noise(0.1), tone(0.05), noise(0.2), SPEECH, noise(0.3)])


@settings(max_examples=50)
@given(in_pieces(NOISY))
def test_noisy_pieces_are_trimmed_as_the_whole_is(pieces):
    assert np.array_equal(trimmed(*pieces), trimmed(NOISY))
