"""Vaak in front of another project's speech server, which speaks with Piper at 22,050 Hz."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress

import httpx
import numpy as np
import psutil
import pytest

from tests.support import eventually
from tests.support.servers import end, free_port, vaak_serve
from tests.support.signals import decoded, wav_header
from tests.support.speech_servers import server_card
from vaak import Speaker
from vaak.asr.compare import judge
from vaak.engines.onnx.piper.files import PiperFiles
from vaak.errors import ModelUnavailable
from vaak.models.backends import load_card
from vaak.settings import Settings

pytestmark = pytest.mark.slow

KEY = "the-studios-own-key-7f3a9c"
VOICE = "en_US-ljspeech-medium"
TEXT = "The morning train was late again. We waited on the platform for 25 minutes."


@pytest.fixture(scope="module")
def studio(environment, tmp_path_factory):
    """Runs local-tts-studio, on the same port each time. It has no telemetry of its own."""
    python = environment("local-tts", "local-tts-studio==1.0.0", "piper-tts==1.8.0")
    folder, port = tmp_path_factory.mktemp("studio"), free_port()
    model, _ = PiperFiles(load_card("piper").source, Settings.load()).fetch(VOICE)
    (folder / "voices").mkdir()
    for name in (f"{VOICE}.onnx", f"{VOICE}.onnx.json"):
        (folder / "voices" / name).symlink_to(model.with_name(name))
    settings = {"device": "cpu", "api_default_voice": VOICE, "api_key_enabled": True}
    # Without noise, every take of a text has the same length.
    settings |= {"api_key": KEY, "api_noise_scale": 0, "api_noise_w_scale": 0}
    (folder / "settings.json").write_text(json.dumps(settings))
    url = f"http://127.0.0.1:{port}"

    def answers(process):
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/v1/models")

    @contextmanager
    def running():
        process = psutil.Popen(
            [python.with_name("local-tts"), "--host", "127.0.0.1", "--port", str(port)],
            env=os.environ | {"LOCAL_TTS_DATA_DIR": str(folder)},
            stdout=subprocess.DEVNULL,
        )
        try:
            eventually(lambda: answers(process), 120)
            yield process
        finally:
            end(process)

    running.url = url
    return running


def likeness(one, other):
    """Their correlation, at the delay where it is highest."""
    size = 2 * max(len(one), len(other))
    products = np.fft.irfft(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj())
    return products.max() / np.linalg.norm(one) / np.linalg.norm(other)


def test_its_speech_is_heard_back_and_its_outage_is_told_and_passes(studio, tmp_path):
    card = server_card(tmp_path, studio.url, 'key_env = "STUDIO_KEY"')
    env = {"VAAK_MODEL": str(card), "STUDIO_KEY": KEY}
    with studio() as first, vaak_serve(env=env) as vaak:
        speech = vaak.speak(TEXT, response_format="mp3").content
        heard = vaak.sdk.audio.transcriptions.create(model="whisper-1", file=("a.mp3", speech))
        assert judge(TEXT, heard.text, "en").error_rate < 0.05
        first.kill()
        eventually(lambda: vaak.http.get("/health").status_code == 503)
        assert vaak.speak().json()["error"]["code"] == "engine_down"
        with studio():
            eventually(lambda: vaak.http.get("/health").status_code == 200, 60)
            assert vaak.speak().status_code == 200
        assert KEY not in vaak.log()


def test_its_rate_is_kept_to_as_wav_and_as_bare_samples_and_its_key_is_checked(studio, tmp_path):
    text = "We waited on the platform and talked about the weather until the train came."
    with studio():
        own = httpx.post(
            f"{studio.url}/v1/audio/speech",
            json={"input": text},
            headers={"authorization": f"Bearer {KEY}"},
            timeout=120,
        ).content
        assert wav_header(own).framerate == 22_050
        for more in ("", "pcm_rate = 24000"):  # That rate is wrong, and the server's own wins.
            with Speaker(server_card(tmp_path, studio.url, f'key = "{KEY}"\n{more}')) as speaker:
                samples = speaker.speak(text).samples
            assert likeness(samples, decoded(own)) > 0.95
            # Vaak trims the ends. Taking the samples for 24 kHz would lose 8%.
            assert len(samples) == pytest.approx(len(decoded(own)), rel=0.04)
        with pytest.raises(ModelUnavailable, match="refuses the key"):
            Speaker(server_card(tmp_path, studio.url, 'key = "another"'))
