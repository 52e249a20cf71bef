"""Repeated prompts."""

import json

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging, timed_words
from tests.support.signals import quiet, tone
from tests.support.sockets import REALTIME, STREAM, response, send, until


@pytest.mark.parametrize(
    ("model", "first", "second", "is_hit"),
    [
        ("svara", {}, {}, False),
        ("svara", {"seed": 1}, {"seed": 1, "speed": 2}, True),
        ("svara", {"seed": 1}, {"seed": 2}, False),
        ("svara", {"seed": 1}, {"seed": 1, "cache": False}, False),
        ("svara", {"cache": True}, {"cache": True}, True),
        ("svara", {"cache": True}, {"cache": True, "voice": "en_male"}, False),
        ("svara", {"cache": True}, {"cache": True, "style": "sad"}, False),
        ("svara", {"cache": True}, {"cache": True, "top_p": 0.5}, False),
        ("kokoro", {}, {"seed": 3}, True),
    ],
)
def test_what_is_a_hit(serve, model, first, second, is_hit):
    server = serve(engine := ToneEngine(), vaak_model=model)
    assert (
        server.speak("Hello.", **first).status_code
        == server.speak("Hello.", **second).status_code
        == 200
    )
    assert (len(engine.asked), server.metric("vaak_cache_hits_total")) == (2 - is_hit, is_hit)


def test_a_hit_needs_no_slot_and_keeps_its_word_times(serve):
    engine = ToneEngine(lambda u: hanging(u) if "Wait" in u.text else timed_words(u))
    server = serve(engine, vaak_max_streams=1, vaak_max_queue=0)

    def sound_and_words():
        reply = server.speak(cache=True, stream_format="sse", word_timestamps=True)
        events = [json.loads(line.removeprefix("data: ")) for line in reply.iter_lines() if line]
        # A hit knows its words sooner, so it may send them in fewer events.
        told = [word for event in events[:-1] for word in event.get("words", ())]
        return [event for event in events if event["type"] != "speech.audio.words"], told

    made = sound_and_words()
    assert [word["text"] for word in made[1]] == ["Hello", "there,", "world."]
    with server.raw('{"input": "Wait for ever."}'):
        eventually(lambda: engine.active)
        assert sound_and_words() == made


def test_keys_share_nothing_a_fault_is_not_kept_and_the_size_is_bounded(serve):
    engine = ToneEngine(lambda u: [tone(1), quiet(3)] if "fault" in u.text else [tone(3)])
    server = serve(engine, vaak_api_key="a,b", vaak_cache_mb=1)
    for key, text in [
        ("a", "One."),
        ("b", "One."),
        ("b", "One."),
        ("b", "A fault."),
        ("b", "A fault."),
    ]:
        server.http.headers["authorization"] = f"Bearer {key}"
        server.speak(text, cache=True, stream=False)
    assert engine.texts == ["One.", "One.", *["A fault."] * 6]
    server = serve(engine, vaak_cache_mb=1)
    for number in range(5):
        server.speak(f"Number {number}.", cache=True)
    assert 2**19 < server.metric("vaak_cache_bytes") <= 2**20


@pytest.mark.parametrize("model", ["piper", "kokoro", "svara"])
def test_a_prompt_that_was_warmed_over_http_is_a_hit_on_both_sockets(serve, model):
    text = "Thank you for calling, and welcome. For sales, press one. To leave, hang up. Bye."
    server = serve(engine := ToneEngine(), vaak_model=model)
    server.speak(text, cache=True, stream=False)
    warmed = len(engine.asked)
    with server.socket(STREAM) as socket:
        send(socket, "session.config", cache=True)
        for start in range(0, len(text), 7):
            send(socket, "input.text", text=text[start : start + 7])
        send(socket, "input.done")
        until(socket, "session.done")
    with server.socket(REALTIME) as socket:
        send(socket, "response.create", response=response(text, audio={"output": {"cache": True}}))
        assert until(socket, "response.done")[-1]["response"]["status"] == "completed"
    assert len(engine.asked) == warmed
