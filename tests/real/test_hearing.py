"""Real speech through the real command, heard back by the real Whisper."""

import asyncio
import json
import ssl

import httpx
import numpy as np
import pytest
import trustme
from openai.types.audio import TranscriptionSegment

from tests.support.own_models import command_card
from tests.support.planning import segments_by
from tests.support.servers import SPEECH, vaak, vaak_serve
from tests.support.signals import decoded, quiet, recording
from vaak import Speaker
from vaak.asr.compare import judge, verify
from vaak.asr.transcriber import Transcriber, whisper_language
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

pytestmark = pytest.mark.xdist_group("onnx")

SENTENCES = [
    "The morning train was late again.",
    "We waited on the platform for 40 minutes and talked about the weather.",
    "When it finally came, every seat was taken.",
]
PARAGRAPH = " ".join(SENTENCES)


@pytest.fixture(scope="module")
def server():
    with vaak_serve(env={"CUDA_VISIBLE_DEVICES": "", "VAAK_MODEL": "piper"}) as server:
        yield server


@pytest.fixture(scope="module")
def clips(server):
    return [decoded(server.speak(text, seed=1).content, "f32") for text in SENTENCES]


def test_piper_speaks_a_paragraph_and_whisper_hears_its_words(server):
    mp3 = server.sdk.audio.speech.create(
        model="tts-1", voice="onyx", input=PARAGRAPH, extra_body={"seed": 1}
    )
    heard = server.sdk.audio.transcriptions.create(model="whisper-1", file=("a.mp3", mp3.content))
    assert judge(PARAGRAPH, heard.text, "en").error_rate < 0.05


def test_espeak_behind_a_command_card_is_heard_back(server, tmp_path):
    with Speaker(command_card(tmp_path)) as speaker:
        speaker.speak(PARAGRAPH, "en_male").save(tmp_path / "a.wav")
    heard = server.sdk.audio.transcriptions.create(
        model="whisper-1", file=tmp_path / "a.wav", language="en"
    )
    assert judge(PARAGRAPH, heard.text, "en").error_rate < 0.15


def test_audio_over_30_seconds_has_word_timings(server, clips):
    late = 1 + len(clips[0]) / 24000 + 33
    audio = recording(np.concatenate([quiet(1), clips[0], quiet(33), clips[2]]), "ogg", "libopus")
    heard = server.sdk.audio.transcriptions.create(
        model="whisper-1",
        file=audio,
        language="en-IN",
        prompt="A journey.",
        response_format="verbose_json",
        timestamp_granularities=["word", "segment"],
    )
    assert judge(f"{SENTENCES[0]} {SENTENCES[2]}", heard.text, "en").status == "passed"
    assert (heard.language, heard.duration) == (
        "english",
        pytest.approx(late + len(clips[2]) / 24000, abs=0.1),
    )
    words = {word.word.strip(".,").lower(): word for word in heard.words}
    assert 1 < words["train"].start < 2.5
    assert late < words["seat"].start < words["seat"].end < heard.duration
    assert heard.segments[-1].start == pytest.approx(late, abs=0.5)
    for segment in heard.segments:
        TranscriptionSegment.model_validate(segment.model_dump())
        assert -1 < segment.avg_logprob < 0 < segment.no_speech_prob < 0.6


@pytest.mark.parametrize(
    ("form", "begins"),
    [("text", "The morning"), ("srt", "1\n00:00:00,000 --> "), ("vtt", "WEBVTT\n\n1\n")],
)
def test_the_plain_formats(server, clips, form, begins):
    route = server.sdk.audio.translations if form == "text" else server.sdk.audio.transcriptions
    heard = route.create(
        model="whisper-1",
        file=recording(clips[0]),
        response_format=form,
        temperature=0.1 if form == "vtt" else 0,
        extra_body={"language": "en"},
    )
    assert heard.startswith(begins)
    assert "train" in heard


def test_bad_uploads_are_refused_and_silence_has_no_words(server, clips):
    def post(content, **data):
        return server.http.post("/v1/audio/transcriptions", files={"file": content}, data=data)

    assert "not audio" in post(b"Dear diary").json()["error"]["message"]
    assert post(bytes((25 << 20) + 1)).status_code == 413
    assert (
        post(recording(clips[0]), language="brx").json()["error"]["code"] == "language_unsupported"
    )
    assert (
        post(recording(clips[0]), response_format="xml").json()["error"]["param"]
        == "response_format"
    )
    assert post(recording(quiet(2))).json() == {"text": ""}


def test_the_noise_of_a_room_has_no_words(server):
    noise = np.random.default_rng(0).normal(0, 0.01, 8 * 24000).astype("f4")
    heard = server.sdk.audio.transcriptions.create(
        model="whisper-1",
        file=recording(noise),
        response_format="verbose_json",
        timestamp_granularities=["word"],
    )
    assert (heard.text, heard.segments, heard.words) == ("", [], [])


def test_every_language_of_whisper_is_found_by_its_code_and_its_name():
    from transformers.models.whisper.tokenization_whisper import LANGUAGES

    for code, name in LANGUAGES.items():
        assert whisper_language(code) == whisper_language(name) == code


async def test_the_check_catches_a_dropped_a_repeated_and_a_wrong_phrase(clips):
    a, b, c = clips
    takes = {
        "clean": [a, quiet(0.3), b],
        "dropped": [b],
        "repeated": [a, quiet(0.3), b, quiet(0.3), a],
        "wrong": [c, quiet(0.3), b],
    }
    transcriber = Transcriber(Settings.load())
    try:
        expected = " ".join(SENTENCES[:2])
        verdicts = await asyncio.gather(
            *(verify(transcriber, np.concatenate(t), expected, "en") for t in takes.values())
        )
        assert [verdict.status for verdict in verdicts] == ["passed", "failed", "failed", "failed"]
        assert (await verify(transcriber, a, "खुलुमबाय", "brx")).status == "not verified"
        assert "morning train" in await transcriber.transcript_of(a, "en")
    finally:
        transcriber.close()


def test_vaak_transcribe(clips, tmp_path):
    (tmp_path / "a.m4a").write_bytes(recording(clips[0], "ipod", "aac"))
    done = vaak("transcribe", "a.m4a", "--words", "w.json", "--asr-model", "tiny", cwd=tmp_path)
    assert judge(SENTENCES[0], done.stdout, "en").status == "passed"
    assert [
        word["word"] for word in json.loads((tmp_path / "w.json").read_text())
    ] == done.stdout.split()


def test_kokoro_speaks_hindi_over_tls_and_whisper_hears_it(kokoro_voices, tmp_path):
    authority, trust, text = trustme.CA(), ssl.create_default_context(), "आज मौसम बहुत अच्छा है।"
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "a.pem"
    )
    flags = [
        "--model",
        "kokoro",
        "--tls-cert",
        pem,
        "--tls-key",
        pem,
        "--api-key",
        "k",
        "--asr-model",
        "small",
    ]
    with (
        vaak_serve(*flags, env={"VAAK_VOICE_DIR": str(kokoro_voices)}) as server,
        httpx.Client(
            base_url=server.url, verify=trust, timeout=600, headers={"authorization": "Bearer k"}
        ) as http,
    ):
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            server.http.get("/health")
        mp3 = http.post(SPEECH, json={"input": text, "voice": "alloy"}).content
        heard = http.post("/v1/audio/transcriptions", files={"file": mp3}, data={"language": "hi"})
    assert judge(text, heard.json()["text"], "hi").status == "passed"


def test_kokoro_borrows_a_voice_for_marathi_and_whisper_hears_it(kokoro_voices):
    text = "तुम्ही मला स्टेशनचा रस्ता सांगू शकाल का?"
    settings = Settings.load(
        vaak_model="kokoro", vaak_voice_dir=kokoro_voices, vaak_asr_model="small"
    )

    async def heard():
        async with Synthesizer(settings) as synthesizer:
            assert (await segments_by(synthesizer, text, Options()))[
                0
            ].delivery.voice.id == "mr_female"
            speech = await synthesizer.speak(text, Options())
            return await verify(synthesizer.transcriber, speech.samples, text, "mr")

    assert asyncio.run(heard()).status == "passed"
