"""Every protocol tells what was left out of its text."""

import json

import pytest

from tests.server.test_vendors import GEORGE, RAW_8K, talk
from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH, synthesizer_over
from tests.support.sockets import REALTIME, STREAM, response, send, until
from vaak.core import LeftOut
from vaak.options import Options

TEXT = "<think>Add them.</think>The sum is nine."
LISTED = [{"span": [0, 24], "reason": "reasoning"}]


def test_over_http(serve):
    server = serve(ToneEngine())
    assert server.http.post(f"{SPEECH}/text", json={"input": TEXT}).json()["left_out"] == LISTED
    last_event = server.speak(TEXT, stream_format="sse").text.rpartition("data: ")[2]
    assert json.loads(last_event)["left_out"] == LISTED
    assert json.loads(server.speak(TEXT, stream=False).headers["x-vaak-left-out"]) == LISTED
    assert "x-vaak-left-out" not in server.speak(stream=False).headers


def test_on_our_own_sockets(serve):
    server = serve(ToneEngine())
    with server.socket(STREAM) as socket:
        for word in (TEXT[:3], TEXT[3:20], TEXT[20:]):
            send(socket, "input.text", text=word)
        send(socket, "input.done")
        assert until(socket, "session.done")[-1]["left_out"] == LISTED
    with server.socket(REALTIME) as socket:
        send(socket, "response.create", response=response(TEXT))
        assert until(socket, "response.done")[-1]["response"]["left_out"] == LISTED


@pytest.mark.parametrize(
    ("path", "messages"),
    [
        (
            "/text-to-speech/ws",
            [
                {"type": "config", "data": {}},
                {"type": "text", "data": {"text": TEXT}},
                {"type": "flush"},
            ],
        ),
        (f"{GEORGE}/stream-input", [{"text": TEXT}, {"text": ""}]),
        ("/tts/websocket", [{"transcript": TEXT, "output_format": RAW_8K, "context_id": "a"}]),
    ],
)
def test_on_the_vendors_sockets(serve, path, messages):
    def is_last(event):
        return event.get("isFinal") or event.get("type") in ("done", "event")

    with serve(ToneEngine()).socket(path) as socket:
        last = talk(socket, *messages, until=is_last)[-1]
    assert last.get("data", last)["left_out"] == LISTED


async def test_in_finished_speech():
    async with synthesizer_over(ToneEngine()) as synthesizer:
        speech = await synthesizer.speak(TEXT, Options())
    assert speech.left_out == [LeftOut((0, 24), "reasoning")]
