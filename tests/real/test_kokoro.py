"""Kokoro in our kernel against the stock graph, and in windows against the exact way."""

import shutil

import numpy as np
import pytest

from tests.support.fakes import ToneEngine
from tests.support.servers import vaak
from vaak.engines.onnx.kokoro.backend import KokoroBackend
from vaak.engines.onnx.kokoro.network import StockNetwork, open_network
from vaak.engines.onnx.kokoro.predictor import Predictor
from vaak.engines.onnx.session import Runner, Stopped
from vaak.files import asset
from vaak.models.backends import load_card
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tools.bench.kokoro import inputs_for, spectral_distance

pytestmark = pytest.mark.xdist_group("onnx")

TEXT = "The ferry crossed the river, and then it came back."
PREDICTOR = asset("kokoro-predictor.npz")


@pytest.fixture
def settings(kokoro_voices):
    return Settings.load(vaak_model="kokoro", vaak_voice_dir=kokoro_voices)


def network_and_inputs(settings, text):
    kokoro = KokoroBackend(load_card("kokoro"), settings)
    network = open_network(kokoro.files.model(), settings.vaak_cache_dir, 2)
    return network, inputs_for(kokoro, text, "af_heart")


def test_the_exact_way_has_the_durations_and_sound_of_the_graph_that_needs_no_compiler(
    settings, monkeypatch, caplog, tmp_path
):
    network, inputs = network_and_inputs(settings, "Good morning to you.")
    samples, durations = network.speak(inputs, Runner())
    monkeypatch.setenv("CXX", "no-such-compiler")
    stock, _ = network_and_inputs(settings.model_copy(update={"vaak_cache_dir": tmp_path}), "A")
    assert isinstance(stock, StockNetwork) and "C++ compiler" in caplog.text
    expected, their_durations = stock.speak(inputs, Runner())
    assert np.array_equal(durations, their_durations)
    assert len(samples) == len(expected) == 600 * durations.sum()
    assert 0 < spectral_distance(expected, samples) < 0.3


def test_windows_have_no_seam_and_a_stop_ends_them(settings):
    network, inputs = network_and_inputs(settings, TEXT)
    sentence = network.sentence(inputs, run := Runner())
    whole, statistics = sentence.whole()
    windows = list(sentence.windows(statistics))
    errors = np.concatenate(windows) - whole
    assert len(windows) > 2
    for seam in np.cumsum([len(each) for each in windows[:-1]]):
        near = slice(seam - 300, seam + 300)
        assert errors[near].std() < 0.05 * whole[near].std() + 1e-4
    next(pieces := sentence.windows(statistics))
    run.stop()
    with pytest.raises(Stopped):
        next(pieces)


async def heard(synthesizer, options, text=TEXT):
    async with synthesizer.stream(text, options) as stream:
        return np.concatenate([chunk.samples async for chunk in stream]), stream


@pytest.mark.parametrize(
    ("speaker", "language", "text", "semitones"),
    [
        ("af_heart", "en", TEXT, 0),
        ("hf_alpha", "hi", "नाव नदी के उस पार गई, और फिर शाम को लौट आई।", 0),
        ("hf_alpha(3)+af_heart(2)", "ta", "படகு ஆற்றைக் கடந்து மாலையில் திரும்பி வந்தது.", -2),
    ],
)
def test_predicted_statistics_sound_like_measured_ones(
    settings, speaker, language, text, semitones
):
    kokoro = KokoroBackend(load_card("kokoro"), settings)
    network = open_network(kokoro.files.model(), settings.vaak_cache_dir, 2)
    sentence = network.sentence(inputs_for(kokoro, text, speaker, language), Runner(), semitones)
    exact, _ = sentence.whole()
    statistics = Predictor(PREDICTOR).predict(sentence.prosody)
    streamed = np.concatenate(list(sentence.windows(statistics)))
    assert len(streamed) == len(exact)
    # The silence at the start is not made. It must have no click, and must take no speech with it.
    onsets = [np.argmax(np.abs(each) > 0.003) / 24_000 for each in (exact, streamed)]
    assert onsets[0] == pytest.approx(onsets[1], abs=0.02)
    assert 0.2 < spectral_distance(exact, streamed) < 1.6
    assert abs(20 * np.log10(streamed.std() / exact.std())) < 1


def test_the_first_sound_of_a_stream_is_the_same_sound(settings):
    """With the decoder's first block predicted too, this h was a hiss."""
    kokoro = KokoroBackend(load_card("kokoro"), settings)
    network = open_network(kokoro.files.model(), settings.vaak_cache_dir, 2)
    inputs = inputs_for(kokoro, "हाँ, हम हर हफ़्ते आपसे बात करेंगे।", "hf_alpha", "hi")
    sentence = network.sentence(inputs, Runner())
    opening = next(sentence.windows(Predictor(PREDICTOR).predict(sentence.prosody)))
    assert spectral_distance(sentence.whole()[0][: len(opening)], opening) < 2


def test_the_predictor_is_small_and_abstains_from_what_it_has_not_seen(settings):
    assert PREDICTOR.stat().st_size < 10_000_000
    predictor, (network, inputs) = Predictor(PREDICTOR), network_and_inputs(settings, TEXT)
    prosody = network.sentence(inputs, Runner()).prosody
    assert predictor.predict(prosody._replace(pitch=4 * prosody.pitch)) is None
    assert predictor.knows_model(network.fingerprint)
    assert not predictor.knows_model(1.001 * network.fingerprint)


async def test_a_voice_file_unlike_the_known_ones_is_spoken_the_exact_way(settings, tmp_path):
    one_clause = TEXT.replace(",", "")
    shutil.copy(settings.vaak_voice_dir / "af_heart.bin", tmp_path)
    styles = np.fromfile(tmp_path / "af_heart.bin", "<f4").reshape(-1, 256)
    styles.tofile(tmp_path / "af_copy.bin")
    styles[:, :128] = styles[:, 127::-1].copy()
    styles.tofile(tmp_path / "af_stranger.bin")
    async with Synthesizer(settings.model_copy(update={"vaak_voice_dir": tmp_path})) as synthesizer:
        for voice, is_exact in [("af_copy", False), ("af_stranger", True)]:
            options = Options(voice=voice, cache=False)
            _, stream = await heard(synthesizer, options)
            assert len(stream.segments) == (2 if is_exact else 1)  # It then opens with a clause.
            streamed, _ = await heard(synthesizer, options, one_clause)
            exact = await synthesizer.speak(one_clause, options)
            assert np.array_equal(streamed, exact.samples) == is_exact


async def test_from_the_first_request_a_listener_gets_windows_and_nobody_else_does(settings):
    timed = Options(word_timestamps=True)
    async with Synthesizer(settings) as synthesizer:
        streamed, stream = await heard(synthesizer, timed)
        exact = await synthesizer.speak(TEXT, timed)
        again, _ = await heard(synthesizer, timed)
    assert (len(stream.segments), exact.stats.cached_segments) == (1, 0)
    assert np.array_equal(again, exact.samples)
    assert [w.start for w in stream.words] == pytest.approx(
        [w.start for w in exact.words], abs=0.03
    )
    assert len(streamed) == pytest.approx(len(exact.samples), abs=1500)
    assert 0 < abs(20 * np.log10(streamed.std() / exact.samples.std())) < 1


def test_a_blend_is_a_mean_of_styles(settings):
    styles = KokoroBackend(load_card("kokoro"), settings).open_model().styles
    expected = 0.75 * styles("af_heart") + 0.25 * styles("hf_alpha")
    np.testing.assert_allclose(styles("af_heart(3)+hf_alpha(1)"), expected, atol=1e-6)


def test_pitch_moves_the_voice_and_not_its_length(settings):
    def period(samples):
        """In samples, of the loudest stretches."""
        frames = samples[: len(samples) // 1200 * 1200].reshape(-1, 1200)
        loudest = frames[np.argsort(frames.std(axis=1))[-8:]]
        return np.median(
            [60 + np.correlate(each, each, "full")[1259:1400].argmax() for each in loudest]
        )

    network, inputs = network_and_inputs(settings, "All along the lane.")
    usual, lower = (network.sentence(inputs, Runner(), each).whole()[0] for each in (0, -4))
    assert len(usual) == len(lower)
    assert 12 * np.log2(period(lower) / period(usual)) == pytest.approx(4, abs=1)


def test_the_preview_and_the_command_show_the_phonemes(serve):
    text = "Say [this](/ðæt/) now."
    server = serve(ToneEngine(), vaak_model="kokoro,svara")
    for model, expected in [("kokoro", "sˈA ðæt nˈW."), ("svara", None)]:
        body = {"input": text, "model": model, "phonemes": True}
        shown = server.http.post("/v1/audio/speech/text", json=body).json()
        assert shown["segments"][0]["phonemes"] == expected
        words = [word["phonemes"] for word in shown["segments"][0]["words"]]
        assert words == (["sˈeɪ", "ðæt", "nˈaʊ"] if expected else [None] * 3)
    assert (
        "/sˈeɪ ðæt nˈaʊ./"
        in vaak("text", "--phonemes", "--model", "piper", stdin=text.encode()).stdout
    )
