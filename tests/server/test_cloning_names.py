"""vllm-omni's names for a reference, on every route that speaks."""

import base64

import pytest

from tests.support.fakes import ToneEngine
from tests.support.signals import pitch, recording, tone
from tests.support.sockets import REALTIME, STREAM, response, send, until

AUDIO = base64.b64encode(recording(tone(1.5, 300))).decode()
THEIRS = {"ref_audio": f"data:audio/wav;base64,{AUDIO}", "ref_text": "Hum"}


def over_http(server):
    server.speak(**THEIRS).raise_for_status()


def over_the_text_socket(server):
    with server.socket(STREAM) as socket:
        send(socket, "session.config", **THEIRS)
        send(socket, "input.text", text="Hello.")
        send(socket, "input.done")
        until(socket, "session.done")


def over_realtime(server):
    with server.socket(REALTIME) as socket:
        earlier = {"reference_audio": AUDIO, "reference_transcript": "Replaced"}
        send(socket, "session.update", session={"audio": {"output": earlier}})
        send(socket, "response.create", response=response("Hello.", audio={"output": THEIRS}))
        until(socket, "response.done")


@pytest.mark.parametrize("ask", [over_http, over_the_text_socket, over_realtime])
def test_their_names_clone(serve, ask):
    ask(serve(engine := ToneEngine()))
    reference = engine.asked[0].voice.reference
    assert (round(pitch(reference.samples)), reference.transcript) == (300, "Hum")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"ref_audio": "https://example.com/a.wav"}, "URLs and paths are not read"),
        ({"ref_text": "Hum"}, "needs reference_audio"),
        (THEIRS | {"reference_transcript": "Other"}, "another name for reference_transcript"),
    ],
)
def test_a_reference_that_cannot_be_used_never_gives_a_preset(serve, fields, cause):
    reply = serve(ToneEngine()).speak(**fields)
    assert cause in reply.text
    assert reply.status_code == 400


def test_empty_ones_mean_no_reference(serve):
    serve(engine := ToneEngine()).speak(ref_audio="", ref_text=None).raise_for_status()
    assert engine.asked[0].voice.id == "en_female"
