"""Clients that are slow, or send too much."""

import itertools
import json
import socket

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine
from tests.support.servers import SPEECH
from tests.support.signals import tone

HELLO = json.dumps({"input": "Hello there.", "response_format": "pcm"})


def test_a_client_that_stops_reading_is_held_back_and_then_dropped(serve):
    made = itertools.count()
    engine = ToneEngine(lambda u: (tone(0.5) for _ in made) if "forever" in u.text else [tone(1)])
    server = serve(engine, vaak_send_seconds=1)
    with server.raw(HELLO.replace("there", "forever")):
        eventually(lambda: engine.active)
        assert server.speak().status_code == 200
        eventually(lambda: engine.active == server.streams()["live"] == 0)
    assert next(made) < 500


@pytest.mark.parametrize("path", [SPEECH, "/v1/audio/voices"])
def test_a_body_over_the_limit_is_refused_before_it_has_all_been_sent(serve, path):
    server = serve(ToneEngine())
    form = "Content-Type: multipart/form-data; boundary=b\r\n"
    with server.raw("", f"{form}Content-Length: 999999999", path) as connection:
        assert b" 413 " in connection.recv(100)
    part = '--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n' + " " * (
        17 << 20
    )
    with server.raw(
        f"{len(part):x}\r\n{part}", f"{form}Transfer-Encoding: chunked", path
    ) as connection:
        assert b" 413 " in connection.recv(100)


def test_a_body_that_stops_arriving_times_out(serve):
    with serve(ToneEngine(), vaak_send_seconds=0.2).raw("{", "Content-Length: 50") as connection:
        assert b" 408 " in connection.recv(100)


@pytest.mark.parametrize("sent", [b"", b"POST /v1/audio/speech HTTP/1.1\r\nHost:"])
def test_a_connection_that_never_asks_is_closed_and_a_slow_reply_is_not(serve, sent):
    server = serve(ToneEngine(lambda _: [1.5, tone(0.5)]), vaak_send_seconds=1)
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(sent)
        assert server.speak().status_code == 200
        assert connection.recv(100) == b""
