"""Keys for a team."""

import logging

import pytest

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import SPEECH
from tests.support.signals import tone
from tests.support.sockets import STREAM, send, until
from vaak.errors import BadInput
from vaak.server.keys import Key, KeyRing, digest_of
from vaak.settings import Settings


@pytest.fixture
def keys(tmp_path):
    (path := tmp_path / "keys.txt").write_bytes(
        b"\xef\xbb\xbf# Ours\r\nplain-0123456789ab==\r\nsecret-0123456789ab name=desk streams=1\r\n"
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
    assert status(server, "secret-0123456789ab") == 200
    server.http.headers["authorization"] = "Bearer secret-0123456789ab"
    assert server.metric('vaak_key_characters_total{key="desk"}') == 6
    assert server.metric('vaak_key_audio_seconds_total{key="desk"}') == 1
    with server.http.stream("POST", SPEECH, json={"input": "Wait."}):
        assert (status(server, "secret-0123456789ab"), status(server, "plain-0123456789ab==")) == (
            429,
            200,
        )
    eventually(lambda: "key=desk" in caplog.text)
    assert "secret" not in caplog.text


def test_a_key_is_revoked_without_a_restart(serve, keys):
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    with server.socket(
        STREAM, additional_headers={"authorization": "Bearer secret-0123456789ab"}
    ) as socket:
        keys.write_text("fresh-0123456789ab\n")
        assert (status(server, "secret-0123456789ab"), status(server, "fresh-0123456789ab")) == (
            401,
            200,
        )
        send(socket, "input.text", text="Hello. ")
        assert until(socket, "error")[-1]["error"]["code"] == "invalid_api_key"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_text(""),
        lambda path: path.write_text("# secret-0123456789ab\n"),
        lambda path: path.write_text("secret-0123456789ab streams=many\n"),
        lambda path: path.write_text("secret-0123456789ab\n", "utf-16-le"),
        lambda path: path.unlink(),
        lambda path: (path.unlink(), path.mkdir()),
    ],
)
def test_a_file_with_no_good_line_refuses_everyone_until_it_is_mended(keys, spoil, caplog):
    ring, secret = KeyRing(Settings.load(vaak_api_key_file=keys)), digest_of(b"secret-0123456789ab")
    spoil(keys)
    assert ring.find(secret) is None
    assert ring.is_required
    assert "VAAK_API_KEY_FILE" in caplog.text
    assert "secret" not in caplog.text
    if keys.is_dir():
        keys.rmdir()
    keys.write_text("secret-0123456789ab name=back")
    assert ring.find(secret).name == "back"


@pytest.mark.parametrize(
    "bad",
    [
        "hunter2-0123456789ab nmae=desk",
        "hunter2-0123456789ab desk",
        "// hunter2",
        " name=hunter2-0123456789ab",
        "hunter2-0123456789ab\u200b",
    ],
)
def test_a_bad_line_gives_no_key_and_spoils_no_other(keys, bad, caplog):
    ring = KeyRing(Settings.load(vaak_api_key_file=keys))
    keys.write_text(
        f"one-0123456789ab # Asha's, streams=2\n{bad}\nt#wo-0123456789ab name=shop\t# For now\n",
        "utf-8",
    )
    found = [
        ring.find(digest_of(key.encode()))
        for key in ("one-0123456789ab", "t#wo-0123456789ab", "secret-0123456789ab", bad.strip())
    ]
    assert [key and key.name for key in found] == ["unnamed", "shop", None, None]
    assert found[0].streams is None
    assert caplog.text.count("line 2") == 1
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize(
    ("other", "is_only"), [("two-0123456789ab nmae=desk", False), ("# two", True)]
)
def test_a_bad_line_does_not_make_another_key_the_only_one(keys, other, is_only):
    ring = KeyRing(Settings.load(vaak_api_key_file=keys))
    keys.write_text(f"one-0123456789ab\n{other}\n")
    assert ring.find(digest_of(b"one-0123456789ab"))
    assert ring.has_one_key == is_only


def test_a_wrong_line_stops_start_up_and_is_not_shown(keys):
    keys.write_text("one-0123456789ab\nhunter2-0123456789ab nmae=desk")
    with pytest.raises(BadInput, match="line 2") as caught:
        KeyRing(Settings.load(vaak_api_key_file=keys))
    assert "hunter2" not in str(caught.value)


def test_a_key_sees_only_its_own_usage_unless_it_is_the_monitors(serve, tmp_path):
    a, b, c = (letter * 16 for letter in "abc")
    (keys := tmp_path / "three").write_text(f"{a} name=desk\n{b} name=shop\n{c} metrics=all\n")
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    assert (status(server, a), status(server, b)) == (200, 200)

    def names_seen_by(key):
        shown = server.http.get("/metrics", headers={"authorization": f"Bearer {key}"}).text
        return {name for name in ("desk", "shop") if f'key="{name}"' in shown}

    assert (names_seen_by(a), names_seen_by(c)) == ({"desk"}, {"desk", "shop"})


@pytest.mark.parametrize("word", ["TODO", "revoked", "revoked name=bob", "-" * 40])
def test_a_stray_word_is_no_key(keys, word):
    ring = KeyRing(Settings.load(vaak_api_key_file=keys))
    keys.write_text(f"3f9c1d0a7be24c55\n{word}\n")
    assert ring.find(digest_of(b"3f9c1d0a7be24c55"))
    assert ring.find(digest_of(word.split()[0].encode())) is None
    with pytest.raises(BadInput, match=r"line 2, gives no key"):
        KeyRing(Settings.load(vaak_api_key_file=keys))


@pytest.mark.parametrize("order", [1, -1])
def test_a_second_line_for_a_key_lifts_no_limit(keys, order):
    ring = KeyRing(Settings.load(vaak_api_key_file=keys))
    lines = ["3f9c1d0a7be24c55 name=desk streams=1", "3f9c1d0a7be24c55 metrics=all"]
    keys.write_text("\n".join(lines[::order]))
    digest = digest_of(b"3f9c1d0a7be24c55")
    assert ring.find(digest) == Key(digest, "desk", streams=1, sees_all=False)
    with pytest.raises(BadInput, match="line 2, has the key of line 1"):
        KeyRing(Settings.load(vaak_api_key_file=keys))
