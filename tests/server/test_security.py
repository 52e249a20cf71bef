import pytest
from websockets.exceptions import InvalidStatus

from tests.support import eventually
from tests.support.fakes import ScriptedTokens, ToneEngine
from tests.support.servers import SPEECH, vaak
from tests.support.signals import recording, tone
from vaak.errors import BadInput
from vaak.server.exposure import refuse_if_exposed
from vaak.server.keys import KeyRing
from vaak.settings import Settings

SOCKETS = ("/v1/realtime", "/v1/audio/speech/stream")


def refusal(server, path, **options):
    with pytest.raises(InvalidStatus) as caught, server.socket(path, **options):
        pass
    return caught.value.response.status_code


def test_with_a_key_every_route_but_the_probes_needs_it(serve, tmp_path):
    (keys := tmp_path / "keys").write_bytes(b"\xef\xbb\xbf# Ours\r\nsecond-0123456789ab \r\n")
    server = serve(ToneEngine(), vaak_api_key="first", vaak_api_key_file=keys)
    probes = ("/livez", "/readyz", "/health")
    eventually(lambda: server.http.get("/readyz").is_success)
    for path, methods in server.http.get("/openapi.json").json()["paths"].items():
        for method in methods:
            reply = server.http.request(method, path, headers={"authorization": "Bearer firs"})
            assert reply.status_code == (200 if path in probes else 401), path
    for path in SOCKETS:
        assert refusal(server, path) == 401
        with server.socket(path, additional_headers={"authorization": "Bearer first"}) as socket:
            assert socket.response.headers["x-request-id"]
    from_a_browser = ["realtime", "openai-insecure-api-key.second-0123456789ab"]
    with server.socket(SOCKETS[0], subprotocols=from_a_browser) as socket:
        assert socket.subprotocol == "realtime"
    assert server.speak().json()["error"]["code"] == "invalid_api_key"
    for key, status in (("first", 200), ("second-0123456789ab", 200), ("# Ours", 401)):
        server.http.headers["authorization"] = f"bearer {key}"
        assert server.speak().status_code == status


def test_a_key_file_without_a_key_does_not_leave_the_server_open(tmp_path):
    (keys := tmp_path / "keys").write_text("\n")
    with pytest.raises(BadInput, match="VAAK_API_KEY_FILE holds no key"):
        KeyRing(Settings.load(vaak_api_key_file=keys))


def test_open_lists_show_presets_and_never_stored_voices(serve):
    server = serve(ScriptedTokens(None), vaak_api_key="none", vaak_open_lists=True)
    sample, extra = recording(tone(2)), {"transcript": "Hum"}
    voice = server.sdk.audio.voices.create(
        name="Asha", audio_sample=sample, consent="c", extra_body=extra
    )
    assert server.http.get("/v1/models").status_code == 200
    assert len(server.http.get("/v1/audio/voices").json()["voices"]) == 38
    assert "Asha" in server.http.get("/v1/voices", headers={"authorization": "Bearer none"}).text
    assert server.http.delete(f"/v1/audio/voices/{voice.id}").status_code == 401
    assert server.http.post("/v1/audio/voices").status_code == 401


def test_without_a_key_a_page_from_another_origin_can_do_nothing(serve):
    engine = ToneEngine()
    server = serve(engine)
    rebound = {"origin": "http://evil.example:80", "host": "evil.example:80"}
    for headers in (
        {"origin": "https://evil.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        rebound,
    ):
        for path in (SPEECH, "/v1/audio/voices"):
            reply = server.http.post(path, json={"input": "Hi"}, headers=headers)
            assert reply.status_code == 403
            assert "access-control-allow-origin" not in reply.headers
    assert [refusal(server, path, origin="https://evil.example") for path in SOCKETS] == [403, 403]
    assert not engine.asked
    assert server.http.post(SPEECH, json={"input": "Hi"}, headers={"origin": server.url}).is_success


def test_a_configured_origin_may_call_and_read_errors(serve):
    server = serve(ToneEngine(), vaak_cors_origins="https://chat.example/, https://b.example")
    server.http.headers["origin"] = "https://chat.example"
    preflight = server.http.options(SPEECH, headers={"access-control-request-method": "POST"})
    for reply, status in ((preflight, 200), (server.speak(), 200), (server.speak(""), 400)):
        assert reply.status_code == status
        assert reply.headers["access-control-allow-origin"] == "https://chat.example"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "tts.example", "192.0.2.7"])
def test_a_wider_address_needs_a_key_or_a_gateway(host):
    with pytest.raises(BadInput, match=r"VAAK_API_KEY.*VAAK_BEHIND_GATEWAY=true"):
        refuse_if_exposed(host, Settings.load())
    refuse_if_exposed(host, Settings.load(vaak_api_key="k"))
    refuse_if_exposed(host, Settings.load(vaak_behind_gateway=True))


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "::1", "[::1]", "localhost"])
def test_in_a_container_it_is_the_published_address_that_must_be_loopback(host):
    refuse_if_exposed(host, Settings.load())
    refuse_if_exposed("0.0.0.0", Settings.load(vaak_published_host=host))
    with pytest.raises(BadInput, match="With no key"):
        refuse_if_exposed(host, Settings.load(vaak_published_host="0.0.0.0"))


def test_the_command_refuses_before_it_loads_a_model(tmp_path):
    """Its model cannot be had, so it could not listen even if it did not refuse."""
    env = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = vaak("serve", "--model", "piper", "--host", "0.0.0.0", "--port", "0", env=env)
    assert done.returncode == 2
    assert done.stderr.startswith("vaak: With no key")
