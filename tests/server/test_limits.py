"""Requests that are small to send and dear to serve."""

import base64
import io
import json
import socket
import wave
from contextlib import ExitStack

import numpy as np
import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine
from tests.support.planning import said
from tests.support.servers import SPEECH
from tests.support.signals import recording, tone
from tests.support.sockets import REALTIME, STREAM, send, until
from vaak.audio.read import read_reference
from vaak.errors import BadInput
from vaak.server.http import budget


def wav(rate, channels, frames):
    with wave.open(file := io.BytesIO(), "wb") as out:
        out.setparams((channels, 2, rate, 0, "NONE", ""))
        out.writeframes(frames)
    return file.getvalue()


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({"ignored": [[]] * 200_000}, "150,000"),
        ({"pronunciations": dict.fromkeys(map(str, range(6000)), 1)}, "5,000"),
        ({"input": "_a_ " * 12500, "pronunciations": {"a": "word " * 40}}, "200,000"),
        ({"reference_audio": base64.b64encode(wav(1, 1, bytes(24000))).decode()}, "4,000"),
        ({"reference_audio": base64.b64encode(wav(8000, 64, bytes(24000))).decode()}, "16"),
    ],
)
def test_it_is_refused_with_the_limit(serve, fields, limit):
    reply = serve(engine := ToneEngine()).http.post(SPEECH, json={"input": "Hi.", **fields})
    assert limit in reply.text
    assert reply.status_code == 400
    assert engine.asked == []


def test_a_recording_to_transcribe_is_checked_before_it_is_resampled(serve):
    files = {"file": ("a.wav", wav(1, 1, bytes(24000)))}
    reply = serve(ToneEngine()).http.post("/v1/audio/transcriptions", files=files)
    assert "4,000" in reply.text
    assert reply.status_code == 400


def test_the_sockets_have_the_same_limits(serve):
    server = serve(ToneEngine())
    with server.socket(REALTIME) as realtime, server.socket(STREAM) as stream:
        send(realtime, "response.create", response={"input": [{}] * 5000})
        assert "100" in until(realtime, "error")[-1]["error"]["message"]
        send(stream, "session.config", pronunciations={"a": "word " * 40})
        send(stream, "input.text", text="a " * 2000)
        assert "200,000" in until(stream, "error")[-1]["message"]


def test_entries_that_begin_alike_are_each_found():
    table = {"a" + "b" * n: f"word{'x' * n}" for n in range(1, 190)} | {
        "a a a": "three",
        "a a": "two",
    }
    assert said("a abb a a a a a", pronunciations=table) == "a wordxx three two"


def test_unfinished_bodies_share_a_budget_which_small_requests_never_need(serve, monkeypatch):
    monkeypatch.setattr(budget, "MOST_HELD", 3 << 20)
    server, large = serve(ToneEngine()), json.dumps({"input": "Hi.", "x": " " * (2 << 20)})
    with ExitStack() as held:
        held.enter_context(server.raw(large[:-1], f"Content-Length: {len(large)}"))
        eventually(lambda: sum(server.server.service.bodies._held.values()) > 2 << 20)
        assert (
            server.http.post(SPEECH, content=large).json()["error"]["code"] == "server_memory_limit"
        )
        assert server.speak().status_code == 200
    eventually(lambda: server.http.post(SPEECH, content=large).status_code == 200)


def test_a_stray_byte_after_a_reply_does_not_keep_the_connection_for_ever(serve):
    server = serve(ToneEngine(), vaak_send_seconds=0.3)
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"HEAD /health HTTP/1.1\r\nHost: x\r\n\r\n")
        assert b" 200 " in connection.recv(4096)
        connection.sendall(b"\r\n")
        assert connection.recv(100) == b""


def test_a_private_network_preflight_from_an_allowed_origin_is_allowed(serve):
    headers = {
        "origin": "https://a.example",
        "access-control-request-method": "POST",
        "access-control-request-private-network": "true",
    }
    server = serve(ToneEngine(), vaak_cors_origins="https://a.example")
    assert server.http.options(SPEECH, headers=headers).status_code == 200


def test_what_decodes_of_a_damaged_recording_is_used():
    mp3, flac = recording(tone(2), "mp3", "libmp3lame"), recording(tone(4), "flac", "flac")
    other_rate = recording(tone(2, rate=44100), "mp3", "libmp3lame", 44100)
    left = (tone(2) * 20000).astype("<i2")
    opposed = wav(24000, 2, np.stack([left, -left], axis=1).tobytes())
    for data, seconds in [
        (mp3 + other_rate, 4),
        (mp3 + bytes(5000), 2),
        (flac[: len(flac) // 2], 2),
        (opposed, 2),
    ]:
        assert len(read_reference(data)) / 24000 == pytest.approx(seconds, abs=0.6)
    with pytest.raises(BadInput, match="not audio"):
        read_reference(bytes(5000))
