"""Svara and SNAC themselves, on a GPU: `make test-gpu`."""

import base64

import numpy as np
import pytest

from tests.support.servers import vaak_serve
from tests.support.signals import decoded, rms
from vaak import Speaker
from vaak.asr.compare import judge
from vaak.audio.read import read_reference
from vaak.engines.snac.decoder import Decoder
from vaak.engines.snac.model import load_snac, stock_encode
from vaak.engines.snac.stock import stock_decode_seeded
from vaak.engines.snac_lm.checkpoint import fetch_codec
from vaak.models.backends import load_card
from vaak.settings import Settings
from vaak.text.languages import languages

pytestmark = [pytest.mark.real_weights, pytest.mark.timeout(3600)]


def test_a_clone_says_the_new_words():
    """First, so that its server has left the GPU before the other one starts."""
    first, second, _ = languages()["en"].listening
    with Speaker("piper") as piper:
        reference = base64.b64encode(piper.speak(first).encode()).decode()
    with vaak_serve("--model", "svara-clone", "--asr-model", "small") as server:
        verdict, _ = heard_as(server, second, "en", ref_audio=reference, ref_text=first)
    assert verdict.status == "passed", verdict


@pytest.fixture(scope="module")
def server():
    with vaak_serve("--model", "svara", "--asr-model", "small") as server:
        yield server


def heard_as(server, text, language, **fields):
    wav = server.speak(text, response_format="wav", stream=False, seed=1, strict=True, **fields)
    heard = server.sdk.audio.transcriptions.create(
        model="m", file=wav.raise_for_status().content, language=language
    )
    return judge(text, heard.text, language), wav.content


@pytest.mark.parametrize("voice", load_card("svara").presets(), ids=lambda voice: voice.id)
def test_every_voice_speaks_for_a_likely_time(server, voice):
    text = languages()[voice.language].sample
    samples = decoded(
        server.speak(text, voice=voice.id, seed=1, stream=False).raise_for_status().content, "f32"
    )
    assert 2 < len(samples) / 24000 < 20
    assert rms(samples) > 0.005


@pytest.mark.parametrize("voice", ["en_female", "en_male", "hi_female", "hi_male"])
def test_whisper_hears_the_words(server, voice):
    verdict, _ = heard_as(server, languages()[voice[:2]].listening[0], voice[:2], voice=voice)
    assert verdict.status == "passed", verdict


def test_the_decoder_is_exact_on_real_speech(server):
    snac = load_snac(*fetch_codec(load_card("svara"), Settings.load()))
    frames = stock_encode(
        snac, read_reference(heard_as(server, languages()["en"].listening[0], "en")[1])
    )
    assert (
        np.abs(Decoder(snac).decode(frames, 0) - stock_decode_seeded(snac, frames, 0)).max() < 1e-4
    )
