"""The log and the metrics."""

import json
import logging

from prometheus_client.parser import text_string_to_metric_families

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


def first_audio(server, key=None):
    """The count of each series, by its kind, key and model."""
    shown = server.http.get("/metrics", headers={"authorization": f"Bearer {key}"}).text
    samples = [each for family in text_string_to_metric_families(shown) for each in family.samples]
    return {
        (each.labels["kind"], each.labels["key"], each.labels["model"]): each.value
        for each in samples
        if each.name == f"{FIRST_AUDIO}_count"
    }


def test_first_audio_is_apart_for_live_calls_files_and_cache_hits(serve):
    server = serve(ToneEngine(), vaak_model="svara,kokoro")
    for _ in range(3):
        server.speak("Please hold.", cache=True)
    server.speak("A file.", stream=False)
    server.speak("Another model.", model="kokoro")
    server.speak(voice="nobody")
    assert first_audio(server) == {
        ("live", "none", "svara"): 1,
        ("cache", "none", "svara"): 2,
        ("file", "none", "svara"): 1,
        ("live", "none", "kokoro"): 1,
    }


def test_first_audio_lies_in_the_buckets_above_it(serve):
    server = serve(ToneEngine(lambda _: [0.11, tone(0.5)]))
    server.speak()
    for bound, count in (("0.1", 0), ("10.0", 1), ("+Inf", 1)):
        labels = f'key="none",kind="live",le="{bound}",model="svara"'
        assert f"{FIRST_AUDIO}_bucket{{{labels}}} {count}.0" in server.http.get("/metrics").text


def test_a_key_sees_only_its_own_first_audio(serve, tmp_path):
    old, new, other, monitor = (f"key-{number}-0123456789abcdef" for number in range(4))
    lines = f"{old} name=desk\n{new} name=desk\n{other} name=shop\n{monitor} metrics=all"
    (keys := tmp_path / "keys").write_text(lines)
    server = serve(ToneEngine(), vaak_api_key_file=keys)
    for key in (old, new, other):
        server.http.headers["authorization"] = f"Bearer {key}"
        server.speak()
    desk, shop = ("live", "desk", "svara"), ("live", "shop", "svara")
    assert first_audio(server, old) == {desk: 1}
    assert first_audio(server, monitor) == {desk: 2, shop: 1}
