"""No socket gives a normal end to an utterance that lost text, and each speaks the next one."""

import json
from collections.abc import Callable
from typing import NamedTuple

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.fakes import ToneEngine
from tests.support.signals import tone
from tests.support.sockets import REALTIME, STREAM, of, send, until
from vaak.errors import GenerationFailed
from vaak.server.turns import MAX_OPEN

ELEVENLABS = "/v1/text-to-speech/en_female"


class Protocol(NamedTuple):
    path: str
    text: Callable
    end: dict
    is_normal_end: Callable
    opening: tuple = ()


def item(text):
    content = [{"type": "input_text", "text": text}]
    return {"type": "conversation.item.create", "item": {"content": content}}


def cartesia(text, **fields):
    return {"transcript": text, "context_id": "a", "continue": True, **fields}


LIVE = {
    "ours": Protocol(
        STREAM,
        lambda text: {"type": "input.text", "text": text},
        {"type": "input.done"},
        lambda event: event["type"] == "session.done",
    ),
    "sarvam": Protocol(
        "/text-to-speech/ws",
        lambda text: {"type": "text", "data": {"text": text}},
        {"type": "flush"},
        lambda event: event["type"] == "event",
        ({"type": "config", "data": {}},),
    ),
    "elevenlabs": Protocol(
        f"{ELEVENLABS}/multi-stream-input",
        lambda text: {"text": text, "context_id": "a", "flush": True},
        {"context_id": "a", "close_context": True},
        lambda event: event.get("isFinal"),
    ),
    "cartesia": Protocol(
        "/tts/websocket", cartesia, {"context_id": "a"}, lambda event: event["done"]
    ),
    "cartesia with flushes": Protocol(
        "/tts/websocket",
        lambda text: cartesia(text, flush=True),
        {"context_id": "a"},
        lambda event: event["done"],
    ),
}
ALL = LIVE | {
    "realtime": Protocol(
        REALTIME,
        item,
        {"type": "response.create"},
        lambda event: event.get("response", {}).get("status") == "completed",
    )
}
REFUSED = {
    "too long": lambda protocol: json.dumps(protocol.text("a " * 25_001)),
    "wrong type": lambda protocol: json.dumps(protocol.text(["Do not"])),
    "unparsable": lambda protocol: json.dumps(protocol.text("Do not"))[:-1],
    "binary": lambda protocol: json.dumps(protocol.text("Do not")).encode(),
}


def play(utterance):
    return [GenerationFailed("It broke.")] if "break" in utterance.text else [tone(0.1)]


def is_failure(event):
    status = event.get("response", {}).get("status")
    return bool(event.get("error")) or event.get("type") == "error" or status == "failed"


def exchange(socket, protocol, *messages):
    """The event, good or bad, that ends what these messages began."""
    for message in messages:
        socket.send(json.dumps(message) if isinstance(message, dict) else message)
    while True:
        if isinstance(received := socket.recv(30), str):
            event = json.loads(received)
            if is_failure(event) or protocol.is_normal_end(event):
                return event


def assert_the_rest_fails_and_the_next_speaks(socket, protocol, engine):
    rest = exchange(socket, protocol, protocol.text("Pay the bill. "), protocol.end)
    assert "lost text" in json.dumps(rest)
    fresh = exchange(socket, protocol, protocol.text("A fresh start. "), protocol.end)
    assert protocol.is_normal_end(fresh)
    assert engine.texts[-1] == "A fresh start."
    assert not any("Pay" in text for text in engine.texts)


@pytest.mark.parametrize("refused", REFUSED.values(), ids=REFUSED)
@pytest.mark.parametrize("protocol", ALL.values(), ids=ALL)
def test_a_message_that_is_refused_in_mid_utterance(serve, protocol, refused):
    with serve(engine := ToneEngine(play)).socket(protocol.path) as socket:
        opening = *protocol.opening, protocol.text("Listen to me. ")
        assert is_failure(exchange(socket, protocol, *opening, refused(protocol)))
        assert_the_rest_fails_and_the_next_speaks(socket, protocol, engine)


@pytest.mark.parametrize("protocol", ALL.values(), ids=ALL)
def test_a_first_message_that_is_refused(serve, protocol):
    with serve(engine := ToneEngine(play)).socket(protocol.path) as socket:
        refused = REFUSED["wrong type"](protocol)
        assert is_failure(exchange(socket, protocol, *protocol.opening, refused))
        assert_the_rest_fails_and_the_next_speaks(socket, protocol, engine)


@pytest.mark.parametrize("protocol", LIVE.values(), ids=LIVE)
def test_a_turn_that_fails_while_it_is_being_written(serve, protocol):
    with serve(engine := ToneEngine(play)).socket(protocol.path) as socket:
        opening = *protocol.opening, protocol.text("This will break. ")
        assert is_failure(exchange(socket, protocol, *opening))
        assert_the_rest_fails_and_the_next_speaks(socket, protocol, engine)


@pytest.mark.parametrize("refused", REFUSED.values(), ids=REFUSED)
def test_the_socket_for_one_utterance_closes_with_an_error(serve, refused):
    protocol = Protocol("", lambda text: {"text": text}, {"text": ""}, lambda e: e.get("isFinal"))
    with serve(ToneEngine()).socket(f"{ELEVENLABS}/stream-input") as socket:
        assert is_failure(exchange(socket, protocol, protocol.text("Listen "), refused(protocol)))
        with pytest.raises(ConnectionClosed) as closed:
            exchange(socket, protocol, protocol.text("Pay the bill. "), protocol.end)
    assert closed.value.rcvd.code == 1008


def test_other_utterances_and_messages_without_text_are_not_affected(serve):
    with serve(engine := ToneEngine()).socket(STREAM) as socket:
        send(socket, "input.text", text="This one is", context_id="a")
        for number in range(MAX_OPEN + 1):
            send(socket, "input.text", text="Never", context_id=number)
            send(socket, "input.text", text=5, context_id=number)
            assert until(socket, "error")[-1]["context_id"] == str(number)
        send(socket, "session.config", voice="nobody")
        send(socket, "session.config")
        send(socket, "ping")
        send(socket, "input.cancel", context_id=0)
        for context, text in (("a", " whole."), (0, "So is this one.")):
            send(socket, "input.text", text=text, context_id=context)
            send(socket, "input.done", context_id=context)
            assert of(until(socket, "session.done"), "bytes")
    assert engine.texts == ["This one is whole.", "So is this one."]


def test_cancelling_realtimes_responses_does_not_forget_a_lost_item(serve):
    realtime = ALL["realtime"]
    with serve(engine := ToneEngine()).socket(REALTIME) as socket:
        assert is_failure(exchange(socket, realtime, item("Listen."), item(["Do not"])))
        assert is_failure(exchange(socket, realtime, {"type": "response.cancel"}))
        assert_the_rest_fails_and_the_next_speaks(socket, realtime, engine)
