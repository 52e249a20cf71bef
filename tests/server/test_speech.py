import base64
import json
import threading

import httpx
import numpy as np
import openai
import pytest

from tests.support import eventually
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, hanging, spoken
from tests.support.servers import SPEECH
from tests.support.signals import RATE, decoded, pitch, quiet, recording, rms, tone, wav_header
from vaak.audio.encode import FORMATS
from vaak.errors import GenerationFailed

THREE = "The first sentence.\n\nThe second sentence.\n\nThe third sentence."


def ending_in_a_beep(_):
    return [tone(1), tone(1.2), tone(0.1, 2000)]


def events(reply):
    return [json.loads(line.removeprefix("data: ")) for line in reply.iter_lines() if line]


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_keeps_the_length_and_the_last_beep_however_it_is_delivered(serve, form):
    server, rate = serve(ToneEngine(ending_in_a_beep)), FORMATS[form].default_rate
    streamed, whole = (server.speak(response_format=form, stream=each) for each in (True, False))
    *deltas, done = events(server.speak(response_format=form, stream_format="sse"))
    assert "content-length" not in streamed.headers
    assert int(whole.headers["content-length"]) == len(whole.content)
    assert (streamed.headers["x-sample-rate"], streamed.headers["x-channels"]) == (str(rate), "1")
    assert done["segments"] == [{"text": "Hello there, world.", "start": 0, "end": 2.3}]
    sent_as_events = b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
    for data in (streamed.content, whole.content, sent_as_events):
        samples = decoded(data, form, rate)
        assert 0 <= len(samples) / rate - 2.3 < (0.1 if FORMATS[form].bit_rate else 1e-9)
        end = np.flatnonzero(np.abs(samples) > 0.1)[-1]
        assert pitch(samples[end - int(0.09 * rate) : end], rate) == pytest.approx(2000, abs=20)


@pytest.mark.parametrize(
    ("form", "rate"),
    [("pcm", 8000), ("wav", 44100), ("mp3", 8000), ("aac", 48000), ("mulaw", 16000)],
)
def test_other_sample_rates_have_no_click_between_chunks(serve, form, rate):
    server = serve(ToneEngine(lambda _: np.array_split(tone(1, 200), 17)))
    samples = decoded(server.speak(response_format=form, sample_rate=rate).content, form, rate)
    inner = samples[rate // 4 : rate * 3 // 4]
    assert pitch(inner, rate) == pytest.approx(200, abs=2)
    assert np.abs(np.diff(inner)).max() < 0.3 * 2 * np.pi * 200 / rate + 0.02


def test_a_wav_has_one_header_and_true_lengths_when_it_is_not_streamed(serve):
    server = serve(ToneEngine())
    wav, pcm = (server.speak(THREE, response_format=form).content for form in ("wav", "pcm"))
    assert (wav[:4], wav[36:44], wav[44:]) == (b"RIFF", b"data\xff\xff\xff\xff", pcm)
    whole = server.speak(response_format="wav", stream=False).content
    assert wav_header(whole).nframes == 24000


def test_three_segments_as_mp3_have_no_gaps_of_the_encoders_making(serve):
    server = serve(ToneEngine())
    mp3, pcm = (decoded(server.speak(THREE, response_format=f).content, f) for f in ("mp3", "pcm"))
    delay = 1105
    assert rms(mp3[delay : delay + len(pcm)] - pcm) < 0.1 * rms(pcm)


@pytest.mark.parametrize(("buffer_ms", "early"), [(0, True), (400, True), (600, False)])
def test_audio_leaves_within_a_segment_once_the_buffer_is_full(serve, buffer_ms, early):
    go_on = threading.Event()
    server = serve(ToneEngine(lambda _: [tone(0.5), go_on, tone(0.5)]))
    release = threading.Timer(30 if early else 0.3, go_on.set)
    release.start()
    body = {"input": "Hello there.", "response_format": "pcm", "buffer_ms": buffer_ms}
    with server.http.stream("POST", SPEECH, json=body) as reply:
        assert go_on.is_set() != early
        go_on.set()
        assert len(reply.read()) == 2 * RATE
    release.cancel()


def test_requests_as_clients_really_send_them(serve):
    server = serve(ToneEngine())
    odd = {"model": "any", "voice": {"id": "ash"}, "speed": None, "stream": "true", "unknown": [1]}
    assert server.speak(**odd, response_format=" MP3").headers["content-type"] == "audio/mpeg"
    as_curl_posts_it = {"content-type": "application/x-www-form-urlencoded"}
    body = '\ufeff{"input": "Hello\nthere."}'.encode()
    assert server.http.post(SPEECH, content=body, headers=as_curl_posts_it).status_code == 200
    assert server.speak("word " * 10_000, response_format="mulaw").status_code == 200


@pytest.mark.parametrize(
    ("fields", "param", "hint"),
    [
        ({"input": " \n"}, "input", "blank"),
        ({"input": None}, "input", "required"),
        ({"input": "a" * 50_001}, "input", "50,000"),
        ({"voice": "hi_robot"}, "voice", "hi_male"),
        ({"response_format": "wma"}, "response_format", "mp3, opus"),
        ({"speed": 5}, "speed", "4"),
        ({"sample_rate": 7000}, "sample_rate", "8000"),
        ({"chunk_size": 10}, "chunk_size", "50"),
        ({"stream_format": "xml"}, "stream_format", "sse"),
        ({"language": "xx"}, "language", "hi"),
        ({"style": "pirate"}, "style", "happy"),
        ({"reference_audio": "https://example.com/a.wav"}, "reference_audio", "URLs"),
        ({"reference_audio": "/tmp/a.wav"}, "reference_audio", "base64"),
        ({"reference_audio": "aGVsbG8="}, "reference_audio", "not audio"),
        ({"reference_transcript": "Hello"}, "reference_audio", "needs"),
        ({"input": "a " * 9000, "pronunciations": {"a": "b" * 200}}, "pronunciations", "200,000"),
    ],
)
def test_bad_input_is_a_400_that_names_the_field_and_what_would_do(serve, fields, param, hint):
    engine = ToneEngine()
    with pytest.raises(openai.BadRequestError) as caught:
        serve(engine).sdk.audio.speech.create(model="m", voice="ash", input="Hi", extra_body=fields)
    assert caught.value.param == param
    assert hint in caught.value.message
    assert caught.value.request_id.startswith("req_")
    assert not engine.asked


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", SPEECH, b"{", 400),
        ("POST", SPEECH, b"[]", 400),
        ("POST", SPEECH, b"\xff", 400),
        ("GET", SPEECH, b"", 405),
        ("GET", "/v1/readyz", b"", 404),
        ("POST", "/v1/audio/voices", b"", 400),
    ],
)
def test_every_error_has_the_envelope_and_an_id(serve, method, path, body, status):
    reply = serve(ToneEngine()).http.request(method, path, content=body)
    assert reply.status_code == status
    assert reply.json()["error"].keys() == {"message", "type", "param", "code"}
    assert reply.headers["x-request-id"]


@pytest.mark.parametrize("text", ["...", "🙂"])
def test_nothing_to_say_is_a_short_silence(serve, text):
    engine = ToneEngine()
    assert np.array_equal(decoded(serve(engine).speak(text).content, "f32"), quiet(0.25))
    assert not engine.asked


def test_a_reference_as_a_data_uri_is_used_or_refused_by_a_model_that_cannot_clone(serve):
    engine, webm = ToneEngine(), recording(tone(2, 300, rate=48000), "webm", "libopus", 48000, 2)
    uri = "data:audio/webm;codecs=opus;base64," + base64.encodebytes(webm).decode()
    serve(engine).speak("कमरा 5", reference_audio=uri, reference_transcript="Hum")
    reference = engine.asked[0].voice.reference
    assert (round(pitch(reference.samples)), reference.transcript) == (300, "Hum")
    assert engine.texts == ["कमरा पाँच"]
    refusal = serve(engine, vaak_model="piper").speak(reference_audio=uri)
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (400, "cloning_unsupported")


@pytest.mark.parametrize("fields", [{}, {"stream": False}, {"stream_format": "sse"}])
def test_a_client_that_leaves_aborts_its_generation(serve, fields):
    engine = ToneEngine(hanging)
    server = serve(engine)
    with server.raw(json.dumps({"input": THREE, **fields})):
        eventually(lambda: engine.active)
    eventually(lambda: server.streams()["live"] == engine.active == 0)
    assert "The third sentence." not in engine.texts
    eventually(
        lambda: server.metric(f'vaak_requests_total{{outcome="cancelled",route="{SPEECH}"}}')
    )


@pytest.mark.parametrize("error", [GenerationFailed("It broke."), RuntimeError("A secret.")])
def test_a_failure_is_a_status_before_the_first_byte_and_a_broken_connection_after(serve, error):
    early = serve(ToneEngine(lambda _: [error])).speak(response_format="wav")
    assert (early.status_code, early.json()["error"]["type"]) == (500, "server_error")
    assert "secret" not in early.text
    server = serve(ToneEngine(lambda _: [tone(0.5), 0.05, error]))
    assert server.speak(stream=False).status_code == 500
    with pytest.raises(httpx.RemoteProtocolError):
        server.speak()


def test_a_failed_event_stream_says_why_and_breaks_too(serve):
    server, seen = serve(ToneEngine(lambda _: [tone(0.5), 0.05, GenerationFailed("It broke.")])), []
    body = {"input": "Hello there.", "stream_format": "sse"}
    with (
        pytest.raises(httpx.RemoteProtocolError),
        server.http.stream("POST", SPEECH, json=body) as reply,
    ):
        for line in reply.iter_lines():
            seen += [json.loads(line[6:])] if line else []
    assert seen[-1]["error"]["message"] == "It broke."


def test_guard_events_are_logged_counted_and_reported(serve, caplog):
    attempts = iter([[], frames_for(0, 3)] * 2)
    server = serve(ScriptedTokens(lambda *_: spoken(next(attempts))))
    (in_header,) = json.loads(server.speak(stream=False).headers["x-vaak-warnings"])
    done = events(server.speak(stream_format="sse"))[-1]
    assert [in_header] == done["warnings"]
    assert (in_header["code"], in_header["action"]) == ("empty", "retried")
    assert done["usage"]["output_tokens"] == 1 + 22
    assert server.metric('vaak_guard_events_total{action="retried",code="empty"}') == 2
    assert server.metric("vaak_decode_batch_size_count") == 12
    assert "gave no speech" in caplog.text


def test_the_lists_have_what_each_client_reads(serve):
    server = serve(ToneEngine())
    voices = server.http.get("/v1/voices", params={"model_id": "svara-tts-v1"}).json()["voices"]
    assert len(voices) == 38
    assert voices[0].keys() >= {"voice_id", "name", "model_id", "gender", "description", "id"}
    assert server.http.get("/v1/voices", params={"model_id": "other"}).json() == {"voices": []}
    assert server.http.get("/v1/audio/voices").json()["voices"] == voices
    assert [model.id for model in server.sdk.models.list()] == ["svara"]
    assert server.sdk.models.retrieve("tts-1").owned_by == "vaak"
    assert server.http.get("/v1/audio/models").json()["models"][0]["id"] == "svara"
    for voice in voices:
        for name in (voice["id"].upper(), f" {voice['name'].lower()} "):
            shown = server.http.post(f"{SPEECH}/text", json={"input": "Hello.", "voice": name})
            assert shown.json()["voice"] == voice["id"]
