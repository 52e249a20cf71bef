"""Keys for a team."""

import logging

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import SPEECH
from tests.support.signals import tone
from tests.support.sockets import STREAM, send, until
from vaak.errors import BadInput
from vaak.server.keys import KeyRing, digest_of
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


def test_a_key_is_revoked_without_a_restart(serve, keys):
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    with server.socket(STREAM, additional_headers={"authorization": "Bearer secret"}) as socket:
        keys.write_text("fresh\n")
        assert (status(server, "secret"), status(server, "fresh")) == (401, 200)
        send(socket, "input.text", text="Hello. ")
        assert until(socket, "error")[-1]["error"]["code"] == "invalid_api_key"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_text(""),
        lambda path: path.write_text("# secret\n"),
        lambda path: path.write_text("secret streams=many\n"),
        lambda path: path.write_text("secret\n", "utf-16"),
        lambda path: path.unlink(),
        lambda path: (path.unlink(), path.mkdir()),
    ],
)
def test_a_file_with_no_good_line_refuses_everyone_until_it_is_mended(keys, spoil, caplog):
    ring, secret = KeyRing(Settings.load(vaak_api_key_file=keys)), digest_of(b"secret")
    spoil(keys)
    assert ring.find(secret) is None
    assert ring.is_required
    assert "VAAK_API_KEY_FILE" in caplog.text
    assert "secret" not in caplog.text
    if keys.is_dir():
        keys.rmdir()
    keys.write_text("secret name=back")
    assert ring.find(secret).name == "back"


@pytest.mark.parametrize(
    "bad", ["hunter2 nmae=desk", "hunter2 desk", "// hunter2", " name=hunter2", "hunter2\u200b"]
)
def test_a_bad_line_gives_no_key_and_spoils_no_other(keys, bad, caplog):
    ring = KeyRing(Settings.load(vaak_api_key_file=keys))
    keys.write_text(f"one # Asha's, streams=2\n{bad}\nt#wo name=shop\t# For now\n", "utf-8")
    found = [ring.find(digest_of(key.encode())) for key in ("one", "t#wo", "secret", bad.strip())]
    assert [key and key.name for key in found] == ["unnamed", "shop", None, None]
    assert found[0].streams is None
    assert caplog.text.count("line 2") == 1
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize(("other", "is_only"), [("two nmae=desk", False), ("# two", True)])
def test_a_bad_line_does_not_make_another_key_the_only_one(keys, other, is_only):
    ring = KeyRing(Settings.load(vaak_api_key_file=keys))
    keys.write_text(f"one\n{other}\n")
    assert ring.find(digest_of(b"one"))
    assert ring.has_one_key == is_only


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
