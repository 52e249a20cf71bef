"""The log and the metrics."""

import json
import logging

from tests.support import eventually
from tests.support.fakes import ToneEngine
from tests.support.signals import tone
from vaak.logs import JsonLines

FIRST_AUDIO = "vaak_time_to_first_audio_seconds"


def test_one_log_line_a_request_with_no_key_or_text(serve, caplog):
    caplog.set_level(logging.INFO, "vaak")
    server = serve(ToneEngine(), vaak_api_key="hunter2")
    server.http.headers["authorization"] = "Bearer hunter2"
    reply = server.speak("My private words.")
    server.speak(voice="private")
    server.http.get("/private?words")
    lines = eventually(
        lambda: (r := [x for x in caplog.records if x.name == "vaak.request"])[2:] and r
    )
    logged = json.loads(JsonLines().format(lines[0]))
    assert (logged["id"], logged["status"], logged["audio_s"]) == (
        reply.headers["x-request-id"],
        200,
        1,
    )
    assert logged["total_ms"] >= logged["first_audio_ms"] >= 0
    assert len(lines) == 3
    assert not any(
        word in caplog.text + server.http.get("/metrics").text for word in ("private", "hunter2")
    )
    assert (
        server.metric("vaak_audio_seconds_total")
        == server.metric(f'{FIRST_AUDIO}_count{{key="unnamed",kind="live",model="svara"}}')
        == 1
    )


def test_late_chunks_are_counted(serve):
    server = serve(ToneEngine(lambda _: [tone(0.02), 0.1, tone(0.02)]))
    server.speak()
    assert server.metric("vaak_late_chunks_total") >= 1
