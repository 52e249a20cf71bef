"""Keys for a team."""

import logging

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import SPEECH
from tests.support.signals import tone
from tests.support.sockets import STREAM, send, until
from vaak.errors import BadInput
from vaak.server.keys import KeyRing
from vaak.settings import Settings


@pytest.fixture
def keys(tmp_path):
    (path := tmp_path / "keys.txt").write_bytes(
        b"\xef\xbb\xbf# Ours\r\nplain==\r\nsecret name=desk streams=1\r\n"
    )
    return path


def status(server, key):
    return server.http.post(
        SPEECH, json={"input": "Hello."}, headers={"authorization": f"Bearer {key}"}
    ).status_code


def test_a_key_has_a_limit_and_a_name_in_the_log_and_the_counts(serve, keys, caplog):
    caplog.set_level(logging.INFO, "vaak")
    engine = ToneEngine(lambda u: hanging(u) if "Wait" in u.text else [tone(1)])
    server = serve(engine, vaak_api_key_file=keys)
    assert status(server, "secret") == 200
    server.http.headers["authorization"] = "Bearer secret"
    assert server.metric('vaak_key_characters_total{key="desk"}') == 6
    assert server.metric('vaak_key_audio_seconds_total{key="desk"}') == 1
    with server.http.stream("POST", SPEECH, json={"input": "Wait."}):
        assert (status(server, "secret"), status(server, "plain==")) == (429, 200)
    eventually(lambda: "key=desk" in caplog.text)
    assert "secret" not in caplog.text


def test_a_key_is_revoked_without_a_restart_and_a_broken_file_changes_nothing(serve, keys, caplog):
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    with server.socket(STREAM, additional_headers={"authorization": "Bearer secret"}) as socket:
        keys.write_text("fresh\n")
        assert (status(server, "secret"), status(server, "fresh")) == (401, 200)
        send(socket, "input.text", text="Hello. ")
        assert until(socket, "error")[-1]["error"]["code"] == "invalid_api_key"
    for broken in ("", "other streams=many"):
        keys.write_text(broken)
        assert (status(server, "fresh"), status(server, "other"), status(server, "x")) == (
            200,
            401,
            401,
        )
    assert caplog.text.count("The old keys stay") == 2


def test_a_wrong_line_stops_start_up_and_is_not_shown(keys):
    keys.write_text("one\nhunter2 nmae=desk")
    with pytest.raises(BadInput, match="line 2") as caught:
        KeyRing(Settings.load(vaak_api_key_file=keys))
    assert "hunter2" not in str(caught.value)


def test_a_key_sees_only_its_own_usage_unless_it_is_the_monitors(serve, tmp_path):
    (keys := tmp_path / "three").write_text("a name=desk\nb name=shop\nc metrics=all\n")
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    assert (status(server, "a"), status(server, "b")) == (200, 200)

    def names_seen_by(key):
        shown = server.http.get("/metrics", headers={"authorization": f"Bearer {key}"}).text
        return {name for name in ("desk", "shop") if f'key="{name}"' in shown}

    assert (names_seen_by("a"), names_seen_by("c")) == ({"desk"}, {"desk", "shop"})
