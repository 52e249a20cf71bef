"""What a released server sent is still sent. Names may be added here, and never removed."""

import json
import re

from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH
from tests.support.signals import quiet, recording, tone
from tests.support.sockets import REALTIME, STREAM, response, send, until


def names(text):
    return set(text.split())


def test_routes(serve):
    server = serve(ToneEngine())
    paths = server.http.get("/openapi.json").json()["paths"]
    offered = {f"{method}:{path}" for path, methods in paths.items() for method in methods}
    assert offered >= names("""
        post:/v1/audio/speech post:/v1/audio/speech/text get:/v1/voices get:/v1/audio/voices
        post:/v1/audio/voices delete:/v1/audio/voices/{voice_id} post:/v1/audio/transcriptions
        post:/v1/audio/translations get:/v1/models get:/v1/models/{name} get:/v1/audio/models
        get:/health get:/metrics
    """)
    assert server.http.get("/").status_code == server.http.head("/health").status_code == 200


def test_the_keys_of_replies(serve):
    server = serve(ToneEngine())
    health = server.http.get("/health").json()
    assert health.keys() >= names("status model chosen_because engine device precision streams")
    assert health["streams"].keys() >= names("live queued max")
    voice = server.http.get("/v1/voices").json()["voices"][0]
    assert voice.keys() >= names("id voice_id object name model_id language gender description")
    (model,) = server.http.get("/v1/models").json()["data"]
    assert model.keys() >= names("id object created owned_by")
    preview = server.http.post(f"{SPEECH}/text", json={"input": "Hello."}).json()
    assert preview.keys() >= names("voice language segments")
    assert preview["segments"][0].keys() >= names("text style")
    lines = server.speak(stream_format="sse").text.split("data: ")
    delta, done = json.loads(lines[1]), json.loads(lines[-1])
    assert (delta["type"], done["type"]) == ("speech.audio.delta", "speech.audio.done")
    assert done["usage"].keys() >= names("input_tokens output_tokens total_tokens")
    assert done["segments"][0].keys() >= names("text start end")
    assert done["warnings"] == []


def test_metric_names(serve):
    listed = re.findall(r"^# TYPE (\w+)", serve(ToneEngine()).http.get("/metrics").text, re.M)
    assert set(listed) >= names("""
        vaak_requests_total vaak_time_to_first_audio_seconds vaak_audio_seconds_total
        vaak_live_streams vaak_queued_streams vaak_max_streams vaak_late_chunks_total
        vaak_decode_batch_size vaak_guard_events_total
    """)


def assert_events(seen, expected):
    """These events come in this order, each with at least these fields."""
    events = {event["type"]: event for event in seen if event["type"] in expected}
    assert list(events) == list(expected)
    for kind, fields in expected.items():
        assert events[kind].keys() >= names(fields), kind


def test_the_text_sockets_events(serve):
    with serve(ToneEngine()).socket(STREAM) as socket:
        send(socket, "session.config", response_format="pcm")
        send(socket, "input.text", text="Hello.")
        send(socket, "input.done")
        seen = until(socket, "session.done")
        send(socket, "input.cancel")
        send(socket, "nonsense")
        seen += until(socket, "error")
        send(socket, "session.close")
        assert list(socket) == []
    expected = {
        "audio.start": "utterance_index sentence_index sentence_text format sample_rate",
        "bytes": "",
        "audio.done": "utterance_index sentence_index total_bytes error",
        "session.done": "utterance_index total_sentences usage segments warnings",
        "input.cancelled": "utterance_indexes",
        "error": "message error",
    }
    assert_events(seen, expected)


def test_realtimes_events(serve):
    with serve(ToneEngine()).socket(REALTIME) as socket:
        send(socket, "session.update", session={})
        send(socket, "response.create", response=response("Hello."))
        seen = until(socket, "response.done")
        send(socket, "response.cancel")
        seen += until(socket, "error")
    expected = {
        "session.created": "session event_id",
        "session.updated": "session",
        "response.created": "response",
        "response.output_item.added": "response_id item",
        "response.output_audio.delta": "response_id item_id delta",
        "response.output_audio.done": "response_id item_id",
        "response.output_audio_transcript.done": "transcript",
        "response.output_item.done": "item",
        "response.done": "response",
        "error": "error",
    }
    assert_events(seen, expected)


def test_error_codes_as_a_caller_meets_them(serve):
    server = serve(ToneEngine())

    def stored(samples):
        files = {"audio_sample": samples if isinstance(samples, bytes) else recording(samples)}
        return server.http.post("/v1/audio/voices", data={"name": "A"}, files=files)

    replies = {
        "invalid_value": server.speak(speed=9),
        "invalid_json": server.http.post(SPEECH, content="{"),
        "input_too_long": server.speak("a" * 50_001),
        "voice_not_found": server.speak(voice="nobody"),
        "not_found": server.http.get("/nowhere"),
        "method_not_allowed": server.http.get(SPEECH),
        "origin_not_allowed": server.http.get(
            "/v1/voices", headers={"origin": "https://a.example"}
        ),
        "invalid_audio": stored(b"Dear diary"),
        "silent_audio": stored(quiet(2)),
        "audio_too_short": stored(tone(0.3)),
        "audio_too_long": stored(tone(31)),
        "generation_empty": serve(ToneEngine(lambda _: [])).speak(),
    }
    assert [reply.json()["error"]["code"] for reply in replies.values()] == list(replies)
