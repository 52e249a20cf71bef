"""One Vaak behind another, each on a socket of its own."""

import threading

import httpx
import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import SPEECH, vaak_serve
from tests.support.signals import decoded, pitch, recording, tone
from tests.support.speech_servers import server_card
from vaak import Speaker
from vaak.errors import GenerationFailed, ModelUnavailable
from vaak.models.backends import load_backend
from vaak.settings import Settings

KEY = "the-far-servers-own-key-7f3a9c"
VOICES = """
[voices]
asha = { speaker = "hi_female", language = "hi" }
lost = { language = "en" }
"""


def test_the_smallest_card_speaks_any_language_in_spoken_form(serve, tmp_path):
    far = ToneEngine()
    with Speaker(server_card(tmp_path, serve(far).url)) as speaker:
        speech = speaker.speak("Pay ₹40 now.")
        speaker.speak("आपके 40 रुपये आ गए।")
    assert pitch(speech.samples) == pytest.approx(440, abs=2)
    assert far.texts[1:] == ["Pay forty rupees now.", "आपके चालीस रुपये आ गए।"]
    assert [each.voice.language for each in far.asked[1:]] == ["en", "hi"]


@pytest.mark.parametrize(
    "more", ["fields.sample_rate = 44100", "fields.sample_rate = 48000\npcm_rate = 24000"]
)
def test_another_rate_keeps_its_pitch_and_length(serve, tmp_path, more):
    with Speaker(server_card(tmp_path, serve(ToneEngine()).url, more)) as speaker:
        samples = speaker.speak("Hello there.").samples
    assert pitch(samples) == pytest.approx(440, abs=2)
    assert len(samples) / 24_000 == pytest.approx(1, abs=0.3)


def test_a_voice_that_the_far_server_lacks_fails_in_its_words(serve, tmp_path):
    with Speaker(server_card(tmp_path, serve(ToneEngine()).url, VOICES)) as speaker:
        with pytest.raises(GenerationFailed, match="has no voice 'lost'"):
            speaker.speak("Hello.", "lost")
        assert len(speaker.speak("नमस्ते।", "asha").samples)


def test_a_missing_key_is_named(serve, tmp_path):
    far = serve(ToneEngine(), vaak_api_key=KEY)
    with pytest.raises(ModelUnavailable, match="needs a key"):
        Speaker(server_card(tmp_path, far.url))


def test_a_recording_reaches_a_server_that_clones(serve, tmp_path):
    far = ToneEngine()
    url = serve(far, vaak_model="svara-clone").url
    with Speaker(server_card(tmp_path, url, "clones = true")) as speaker:
        speaker.speak("Hi.", reference_audio=recording(tone(2, 300)), reference_transcript="Aah.")
    reference = far.asked[-1].voice.reference
    assert (round(pitch(reference.samples)), reference.transcript) == (300, "Aah.")


def test_the_real_command_streams_cancels_fails_and_recovers(serve, tmp_path):
    engine = ToneEngine()
    far = serve(engine, vaak_api_key=KEY)
    card = server_card(tmp_path, far.url, 'key_env = "FAR_KEY"')
    env = {"VAAK_MODEL": str(card), "FAR_KEY": KEY, "LOG_LEVEL": "DEBUG"}
    asked = {"input": "Hello there.", "response_format": "pcm"}
    with vaak_serve(env=env) as near:
        assert pitch(decoded(near.speak().content, "f32")) == pytest.approx(440, abs=2)

        engine.play = hanging
        with near.http.stream("POST", SPEECH, json=asked) as reply:
            pieces = reply.iter_bytes()
            assert next(pieces) and engine.active == 1
        eventually(lambda: engine.active == 0)

        is_heard = threading.Event()
        engine.play = lambda utterance: (
            [tone(0.5)] if utterance.text == "Hello." else [tone(1), is_heard, GenerationFailed("")]
        )
        with near.http.stream("POST", SPEECH, json=asked) as reply:
            pieces = reply.iter_bytes()
            next(pieces)
            is_heard.set()
            with pytest.raises(httpx.RemoteProtocolError):
                list(pieces)

        far.server.should_exit = True
        far.thread.join(30)
        eventually(lambda: near.http.get("/health").status_code == 503)
        health, refusal = near.http.get("/health"), near.speak()
        assert health.json()["error"].startswith("the speech server of far ")
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "engine_down")

        serve(ToneEngine(), vaak_api_key=KEY, api_port=far.port)
        eventually(lambda: near.http.get("/health").status_code == 200)
        assert near.speak().status_code == 200
        assert str(far.port) not in health.text + refusal.text
        assert KEY not in health.text + refusal.text + near.log()


def test_callers_and_health_are_told_which_voice_or_model_fails(serve, tmp_path):
    card = server_card(tmp_path, serve(ToneEngine()).url, VOICES)
    locked = serve(ToneEngine(), vaak_api_key=KEY)
    (tmp_path / "key").write_text("wrong")
    later = tmp_path / "later.toml"
    later.write_text(f'engine = "server"\nurl = "{locked.url}"\nkey_file = "key"')
    with vaak_serve(env={"VAAK_MODEL": f"{card},{later}"}) as near:
        error = near.speak(voice="lost").json()["error"]["message"]
        assert "For the voice lost" in error and "has no voice" not in error

        assert near.http.get("/health").json()["models"][1]["status"] == "not loaded"
        assert near.speak(model="later").status_code == 503
        health = near.http.get("/health")
        row = health.json()["models"][1]
        assert (health.status_code, row["status"]) == (200, "load failed")
        assert row["error"] == "The speech server of later refuses the key."


def test_the_doctor_tries_each_listed_voice(serve, tmp_path):
    card = server_card(tmp_path, serve(ToneEngine()).url, VOICES)
    findings = load_backend(str(card), Settings.load()).examine()
    assert [(each.subject.split()[-1], each.status) for each in findings] == [
        ("asha", "ok"),
        ("lost", "problem"),
    ]


def test_instructions_pass_through_and_a_name_that_cannot_is_told_of(serve, tmp_path):
    far = ToneEngine()
    with Speaker(server_card(tmp_path, serve(far).url)) as speaker:
        assert speaker.speak("Hello.", instructions="Speak cheerfully.").warnings == []
        assert far.asked[-1].style == "happy"
        [warning] = speaker.speak("Hello.", "onyx").warnings
    assert "lists no voices" in warning.message
