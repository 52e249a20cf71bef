import base64
import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support import eventually
from tests.support.fakes import ToneEngine
from tests.support.signals import decoded, tone
from tests.support.sockets import REALTIME, STREAM, of, response, send, until
from vaak.errors import GenerationFailed


def play(utterance):
    if "break" in utterance.text:
        return [tone(0.5), 0.05, GenerationFailed("It broke.")]
    return [tone(0.1), 0.02] * 5000 if "forever" in utterance.text else [tone(1)]


@pytest.mark.parametrize(
    ("form", "length"),
    [({"type": "audio/pcm", "rate": 24000}, 48000), ({"type": "audio/pcmu"}, 8000)],
)
def test_the_sdk_reads_text_aloud_and_never_the_instructions(serve, form, length):
    engine = ToneEngine(play)
    server = serve(engine)
    sdk = server.sdk.with_options(websocket_base_url=server.url.replace("http", "ws") + "/v1")
    with sdk.realtime.connect(model="gpt-realtime") as connection:
        output = {"voice": "hi_male", "format": form}
        connection.session.update(
            session={"type": "realtime", "tools": [], "audio": {"output": output}}
        )
        connection.response.create(
            response=response("5", instructions="Read it.", metadata={"a": "b"})
        )
        events = []
        while not events or events[-1].type != "response.done":
            events.append(connection.recv())
    assert [e.type for e in events[:3]] == [
        "session.created",
        "session.updated",
        "response.created",
    ]
    assert events[2].response.metadata == events[-1].response.metadata == {"a": "b"}
    assert events[-1].response.status == "completed"
    deltas = [e for e in events if e.type == "response.output_audio.delta"]
    assert {e.response_id for e in deltas} == {events[2].response.id}
    assert sum(len(base64.b64decode(e.delta)) for e in deltas) == length
    assert engine.texts == ["पाँच"]


def test_responses_run_at_once_and_each_can_be_cancelled_or_fail_alone(serve):
    engine = ToneEngine(play)
    with serve(engine).socket(REALTIME) as socket:
        send(socket, "response.create", response=response("Go on forever."))
        endless = until(socket, "response.created")[-1]["response"]["id"]
        for text, status in (("A short one.", "completed"), ("Now break.", "failed")):
            send(socket, "response.create", response=response(text))
            assert until(socket, "response.done")[-1]["response"]["status"] == status
        send(socket, "response.cancel", response_id=endless)
        done = until(socket, "response.done")[-1]["response"]
        assert (done["id"], done["status"], engine.active) == (endless, "cancelled", 0)
        send(socket, "response.cancel", response_id=endless, event_id="e1")
        (event,) = until(socket, "error")
        assert (event["error"]["code"], event["error"]["event_id"]) == (
            "response_cancel_not_active",
            "e1",
        )


MALFORMED = ["", "[]", "{}", b"\x00", '{"type": []}', "[" * 9999]
WRONG = {
    REALTIME: [
        {"type": "input_audio_buffer.append", "audio": ""},
        {"type": "conversation.item.create"},
        {"type": "response.create"},
        {"type": "response.create", "response": {"input": 5}},
        {"type": "response.create", "response": response("a" * 50_001)},
        {"type": "response.cancel", "response_id": {}},
        {"type": "session.update", "session": {"audio": {"output": {"voice": "hi_robot"}}}},
        {"type": "session.update", "session": {"audio": {"output": {"format": "mp3"}}}},
    ],
    STREAM: [
        {"type": "input.text", "text": 5},
        {"type": "input.text", "text": "a" * 50_001},
        {"type": "session.config", "voice": "hi_robot"},
        {"type": "session.config", "style": "pirate"},
        {"type": "session.config", "response_format": "wma"},
    ],
}


@pytest.mark.parametrize("path", WRONG)
def test_a_wrong_message_gets_an_error_event_and_the_socket_lives(serve, path):
    with serve(ToneEngine()).socket(path) as socket:
        for message in [*MALFORMED, *map(json.dumps, WRONG[path])]:
            socket.send(message)
            assert until(socket, "error")[-1]["error"]["type"] == "invalid_request_error"
        if path == STREAM:
            send(socket, "session.config")
            send(socket, "input.text", text="Still here.")
            send(socket, "input.done")
            assert of(until(socket, "session.done"), "bytes")
        else:
            send(socket, "session.update", session={"audio": {"output": {"voice": "alloy"}}})
            send(socket, "response.create", response=response("Still here."))
            assert of(until(socket, "response.done"), "response.output_audio.delta")


def test_text_in_gives_audio_at_the_first_clause_and_a_split_number_whole(serve):
    engine = ToneEngine(play)
    with serve(engine).socket(STREAM) as socket:
        send(socket, "session.config", voice="en_male")
        send(socket, "input.text", text="Thank you for waiting, your bill is ₹1,2")
        seen = until(socket, "audio.done")
        send(socket, "input.text", text="50.")
        send(socket, "input.done")
        rest = until(socket, "session.done")
        send(socket, "input.done")
        (empty,) = until(socket, "session.done")
        send(socket, "session.close")
        assert list(socket) == []
    assert engine.texts == [
        "Thank you for waiting,",
        "your bill is one thousand two hundred and fifty rupees.",
    ]
    assert [e["sentence_text"] for e in of(seen + rest, "audio.start")] == engine.texts
    for part, length in ((seen, 24000), (rest, 24000 + 3600)):
        wav = b"".join(event["data"] for event in of(part, "bytes"))
        assert (len(decoded(wav)), len(wav)) == (length, of(part, "audio.done")[0]["total_bytes"])
    assert [(e["utterance_index"], e["total_sentences"]) for e in (rest[-1], empty)] == [
        (0, 2),
        (1, 0),
    ]


def test_after_a_cancel_is_acknowledged_no_older_audio_arrives(serve):
    engine = ToneEngine(play)
    with serve(engine).socket(STREAM) as socket:
        send(socket, "session.config", response_format="mulaw")
        for text in ("Go on forever. ", "This one is waiting."):
            send(socket, "input.text", text=text)
            send(socket, "input.done")
        send(socket, "input.text", text="And this is half")
        until(socket, "bytes")
        send(socket, "input.cancel")
        assert until(socket, "input.cancelled")[-1]["utterance_indexes"] == [0, 1, 2]
        send(socket, "input.text", text="A fresh start.")
        send(socket, "input.done")
        seen = until(socket, "session.done")
    assert seen[0]["sentence_text"] == "A fresh start."
    assert sum(len(event["data"]) for event in of(seen, "bytes")) == 8000
    assert engine.texts == ["Go on forever.", "A fresh start."]


def test_a_failed_utterance_ends_in_an_error_and_the_next_one_speaks(serve):
    with serve(ToneEngine(play)).socket(STREAM) as socket:
        for text in ("Now please break.", "And now speak."):
            send(socket, "input.text", text=text)
            send(socket, "input.done")
        seen = until(socket, "session.done")
    assert [event["utterance_index"] for event in of(seen, "error")] == [0]
    assert [event["utterance_index"] for event in of(seen, "audio.done")] == [1]


def test_sockets_share_admission_and_metrics_and_leaving_aborts(serve):
    engine = ToneEngine(play)
    server = serve(engine, vaak_max_streams=1, vaak_max_queue=0)
    with server.socket(STREAM) as speaking, server.socket(REALTIME) as refused:
        send(speaking, "input.text", text="Go on forever. ")
        until(speaking, "bytes")
        assert server.speak().status_code == 429
        send(refused, "response.create", response=response("Hello."))
        details = until(refused, "response.done")[-1]["response"]["status_details"]
        assert details["error"]["code"] == "rate_limit_exceeded"
        speaking.socket.close()
    eventually(lambda: engine.active == server.streams()["live"] == 0)
    assert server.metric(f'vaak_requests_total{{outcome="cancelled",route="{STREAM}#speech"}}') == 1


def test_open_responses_message_size_and_idle_time_are_limited(serve):
    with serve(ToneEngine(lambda _: [3600])).socket(REALTIME) as socket:
        for _ in range(65):
            send(socket, "response.create", response=response("Hello."))
        seen = until(socket, "error")
        assert (len(of(seen, "response.created")), seen[-1]["error"]["code"]) == (
            64,
            "too_many_responses",
        )
        with pytest.raises(ConnectionClosed):
            socket.send(" " * (17 << 20))
            until(socket, "never")
    server = serve(ToneEngine(), vaak_idle_seconds=0.2)
    with server.socket(STREAM) as socket:
        send(socket, "input.text", text="A thought that never", context_id="a")
        told = until(socket, "error")[-1]
        assert (told["error"]["code"], told["context_id"]) == ("idle_timeout", "a")
        assert "unspoken text was dropped" in told["message"]
        assert list(socket) == []
    assert server.streams()["live"] == 0
