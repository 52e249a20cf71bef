"""No caller gets a path or another program's words, and the log gets both."""

import json

import httpx
import pytest

from tests.support.fakes import ScriptedTokens, ToneEngine
from tests.support.servers import SPEECH
from tests.support.signals import recording, tone
from tests.support.sockets import STREAM, send, until
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable


def caused(error, cause):
    error.__cause__ = cause
    return error


FAILURES = {
    "engine_failed": GenerationFailed("The token server failed: secret.", code="engine_failed"),
    "generation_failed": caused(GenerationFailed("It failed: secret"), RuntimeError("secret")),
    "model_unavailable": ModelUnavailable("The folder secret has no config.json."),
    "internal_error": caused(BadInput("Cannot read /srv/secret."), PermissionError()),
    "generation_loop": GenerationFailed("See /srv/secret.", code="generation_loop"),
}


@pytest.mark.parametrize("code", FAILURES)
def test_a_failure_keeps_its_code_and_its_detail_is_only_in_the_log(serve, caplog, code):
    server = serve(ToneEngine(lambda _: [tone(0.5), 0.05, FAILURES[code]]))
    whole = server.speak(stream=False)
    assert whole.json()["error"]["code"] == code
    told = [whole.text, server.http.post("/text-to-speech", json={"text": "Hi."}).text]
    events = {SPEECH: {"input": "Hi.", "stream_format": "sse"}, "/tts/sse": {"transcript": "Hi."}}
    for path, body in events.items():
        lines = []
        with server.http.stream("POST", path, json=body) as reply:
            with pytest.raises(httpx.RemoteProtocolError):
                lines.extend(filter(None, reply.iter_lines()))
            told.append(lines[-1])
    with server.socket(STREAM) as socket:
        send(socket, "input.text", text="Hi.")
        send(socket, "input.done")
        told.append(json.dumps(until(socket, "error")[-1]))
    assert [each for each in told if "secret" in each or "log has the cause" not in each] == []
    assert "secret" in caplog.text


def test_a_disk_that_refuses_a_voice_is_not_named(serve, tmp_path, caplog):
    (tmp_path / "secret").write_text("A file, where a folder should be.")
    server = serve(ScriptedTokens(None), vaak_voice_dir=tmp_path / "secret" / "voices")
    fields, files = {"name": "A", "transcript": "Hum."}, {"audio_sample": recording(tone(2))}
    reply = server.http.post("/v1/audio/voices", data=fields, files=files)
    assert (reply.status_code, reply.json()["error"]["code"]) == (507, "storage_failed")
    assert "secret" not in reply.text
    assert "secret" in caplog.text


def test_health_names_no_path(serve):
    server = serve(engine := ToneEngine())
    engine.down = "it cannot read /srv/secret"
    assert server.http.get("/health").json()["error"] == "see the server's log"
