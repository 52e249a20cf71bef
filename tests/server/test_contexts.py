"""Contexts and word times on the text socket, and Realtime's conversation items."""

import base64

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging, timed_words
from tests.support.signals import tone
from tests.support.sockets import REALTIME, STREAM, of, send, until


def test_contexts_keep_their_texts_apart_and_each_has_its_own_flush_and_cancel(serve):
    with serve(engine := ToneEngine(timed_words)).socket(STREAM) as socket:
        for context, text in [
            ("a", "The first"),
            ("b", "The second"),
            ("c", "Never"),
            ("a", " one."),
            ("b", " one."),
        ]:
            send(
                socket,
                "input.text",
                text=text if context != "a" else text.rstrip("."),
                context_id=context,
            )
        send(socket, "input.done", context_id="b")
        seen = until(socket, "session.done")
        assert {event.get("context_id") for event in seen if event["type"] != "bytes"} == {"b"}
        send(socket, "input.cancel", context_id="c")
        assert until(socket, "input.cancelled") == [
            {"type": "input.cancelled", "utterance_indexes": [2], "context_id": "c"}
        ]
        send(socket, "input.done", context_id="a")
        assert until(socket, "session.done")[-1]["context_id"] == "a"
    assert engine.texts == ["The second one.", "The first one"]


def test_word_times_come_in_chunks_and_a_late_cancel_says_what_was_heard(serve):
    text = "Your bill is due. It comes to ₹40 in all."
    with serve(ToneEngine(timed_words)).socket(STREAM) as socket:
        send(socket, "session.config", word_timestamps=True, sample_rate=8000)
        send(socket, "input.text", text=text, context_id="a")
        send(socket, "input.done", context_id="a")
        chunks = of(until(socket, "session.done"), "audio.chunk")
        send(socket, "input.cancel", context_id="a", played_ms=3400)
        assert until(socket, "input.cancelled")[-1]["heard_text"] == "Your bill is due. It comes"
    stamps = [
        (chunk["sentence_index"], each) for chunk in chunks for each in chunk["timestamps"] or ()
    ]
    assert [each["word"] for _, each in stamps] == text.split()
    assert stamps[7] == (1, {"word": "₹40", "start_ms": 1800, "end_ms": 2800, "span": [30, 33]})
    for chunk in chunks:
        assert (
            abs(
                len(base64.b64decode(chunk["audio_b64"])) / 16
                - chunk["chunk_end_ms"]
                + chunk["chunk_start_ms"]
            )
            <= 1
        )


def test_a_cancel_within_a_segment_that_has_no_times_yet_gets_a_guess(serve):
    with serve(ToneEngine(lambda u: [tone(1), *hanging(u)])).socket(STREAM) as socket:
        send(socket, "input.text", text="This sentence has a great many words in it. ")
        until(socket, "bytes")
        until(socket, "bytes")
        send(socket, "input.cancel", played_ms=800)
        assert until(socket, "input.cancelled")[-1]["heard_text"] == "This sentence has a"


def test_a_socket_holds_a_slot_only_while_it_has_something_to_say(serve):
    server = serve(ToneEngine(), vaak_max_streams=1, vaak_max_queue=0)
    with server.socket(STREAM) as socket:
        send(socket, "input.text", text="")
        assert server.speak().status_code == 200
        send(socket, "input.text", text="One sentence is here. And then")
        until(socket, "audio.done")
        assert server.speak().status_code == 200
        send(socket, "input.done")
        assert until(socket, "session.done")[-1]["total_sentences"] == 2


def test_a_hang_up_after_session_close_aborts_the_speech(serve):
    server = serve(engine := ToneEngine(hanging))
    with server.socket(STREAM) as socket:
        send(socket, "input.text", text="Go on for ever.")
        send(socket, "session.close")
        until(socket, "bytes")
        socket.socket.close()
    eventually(lambda: engine.active == 0)


def test_realtime_speaks_conversation_items_with_a_transcript(serve):
    server = serve(engine := ToneEngine(timed_words))
    sdk = server.sdk.with_options(websocket_base_url=server.url.replace("http", "ws") + "/v1")
    with sdk.realtime.connect(model="gpt-realtime") as connection:
        for role, text in (
            ("system", "Read it out."),
            ("user", "Room 5 is free. Come and see it!"),
        ):
            content = [{"type": "input_text", "text": text}]
            connection.conversation.item.create(
                item={"type": "message", "role": role, "content": content}
            )
        connection.response.create()
        events = []
        while not events or events[-1].type != "response.done":
            events.append(connection.recv())
        connection.response.create()
        assert connection.recv().type == "error"
    deltas = [e.delta for e in events if e.type == "response.output_audio_transcript.delta"]
    assert "".join(deltas) == text
    assert engine.texts == ["Room five is free.", "Come and see it!"]
    assert [e.type for e in events].count("conversation.item.done") == 2


def test_realtime_refuses_what_it_could_not_echo(serve):
    with serve(ToneEngine()).socket(REALTIME) as socket:
        socket.send(
            '{"type": "response.create", "event_id": NaN, "response": {"metadata": {"a": NaN}}}'
        )
        error = until(socket, "error")[-1]["error"]
    assert (error["param"], error["event_id"]) == ("metadata", None)


def test_the_utterances_of_one_context_are_spoken_in_order(serve):
    engine = ToneEngine(lambda u: [0.3, tone(0.2)] if "Slow" in u.text else [tone(0.2)])
    with serve(engine).socket(STREAM) as socket:
        for text in ("Slow one.", "Quick one."):
            send(socket, "input.text", text=text, context_id="a")
            send(socket, "input.done", context_id="a")
        assert until(socket, "session.done")[-1]["utterance_index"] == 0
