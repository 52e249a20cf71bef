import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.conftest import CARD
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, spoken
from tests.support.signals import decoded, recording, tone
from vaak.bench.serve import Listener, search
from vaak.errors import GenerationFailed


def test_help_imports_nothing_heavy():
    code = "import sys, vaak.cli; sys.exit(bool({'numpy', 'pydantic', 'av'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_text_shows_a_sentence_a_line_however_the_file_was_saved(run):
    text = "डॉ. सेन आज आ गए हैं। कमरा 21\nखाली है। चाय भी तैयार है।\n"
    shown = "डॉक्टर सेन आज आ गए हैं।\n\nकमरा इक्कीस खाली है।\nचाय भी तैयार है।\n"
    Path("windows.txt").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        run("text", "windows.txt", "--language", "hi").out
        == run("text", stdin=text.encode()).out
        == shown
    )
    for encoded in (text.encode("utf-16"), "Hello".encode("utf-16-le"), "café".encode("cp1252")):
        refused = run("text", stdin=encoded)
        assert (refused.code, "not UTF-8" in refused.err) == (2, True)


def test_say_writes_the_file_and_a_failure_leaves_it_whole(run):
    assert run("say", "Hello there.", "-o", "a.flac", "--speed", 2, engine=ToneEngine()).code == 0
    failed = run(
        "say", "Hello there.", "-o", "a.flac", engine=ToneEngine(lambda _: [GenerationFailed("x")])
    )
    assert failed.code == 1
    assert len(decoded(Path("a.flac").read_bytes())) == 12000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["say", " ", "-o", "a.wav"], "blank"),
        (["say", "Hi", "-o", "a.wma"], "mp3"),
        (["say", "Hi", "-o", "missing/a.wav"], "Cannot write"),
        (["say", "Hi", "-o", "a.wav", "--voice", "nobody"], "en_female"),
        (["say", "Hi", "-o", "a.wav", "--reference", "none.wav"], "Cannot read"),
        (["voices", "--model", "best"], "piper"),
        (["voices", "remove", "nobody"], "no stored voice"),
        (["serve", "--port", "eighty"], "API_PORT"),
        (["serve", "--tls-cert", __file__], "VAAK_TLS_KEY"),
        (["serve", "--tls-cert", __file__, "--tls-key", __file__], "not a PEM"),
        (["transcribe", __file__], "not audio"),
        (["review", __file__], "not audio"),
        (["text", "--language", "klingon"], "language"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(run, arguments, cause):
    done = run(*arguments, engine=ToneEngine())
    assert (done.code, cause in done.err) == (2, True)


def test_a_model_that_cannot_be_had_exits_3_and_never_falls_back(run, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("VLLM_MODEL", "nobody/nothing")
    done = run("pull")
    assert (done.code, "nobody/nothing" in done.err, "HF_HUB_OFFLINE" in done.err) == (
        3,
        True,
        True,
    )
    report = run("doctor")
    assert (report.code, "problem Model access" in report.out) == (1, True)


def test_a_users_card_needs_no_code_and_stored_voices_work_from_the_command(run, card):
    Path("asha.webm").write_bytes(recording(tone(2, rate=48000), "webm", "libopus", 48000))
    added = run("voices", "--model", card, "add", "Asha", "asha.webm", "--transcript", "नमस्ते")
    assert added.code == 0
    listed = run("voices", "--model", card).out.splitlines()
    assert [line.split()[1:3] for line in listed[1:]] == [["meera", "hi"], ["Asha", "hi"]]
    source = ScriptedTokens(lambda *_: spoken(frames_for(0, 1)))
    for flags in ([], ["--voice", "asha"], ["--reference", "asha.webm", "--transcript", "नमस्ते"]):
        assert run("say", "5", "-o", "a.wav", "--model", card, *flags, engine=source).code == 0
    assert source.texts == ["Meera: पाँच", "नमस्तेपाँच", "नमस्तेपाँच"]
    assert source.asked[1]["prompt"] == source.asked[2]["prompt"]
    assert source.asked[0]["sampling"].temperature == 0.3
    assert run("voices", "remove", "ASHA").code == 0
    assert "Asha" not in run("voices", "--model", card).out


@pytest.mark.parametrize(
    ("right", "wrong", "key"),
    [
        ("licence", "license", "license"),
        ('"svara"', '"llama"', "layout"),
        ('layout = "svara"', "", "layout"),
        ("temperature = 0.3", "temperature = 9", "temperature"),
        ("temperature", "temprature", "sampling.temprature"),
        ('speaker = "Meera", ', "", "voices.meera.speaker"),
        ("[voices]", "[voices", "line 10"),
    ],
)
def test_a_wrong_card_is_refused_by_key(run, right, wrong, key):
    Path("my.toml").write_text(CARD.replace(right, wrong))
    done = run("voices", "--model", "my.toml")
    assert (done.code, key in done.err) == (2, True)


def test_bench_serve_reports_each_level_and_plots(run, serve):
    server = serve(ToneEngine(lambda _: [tone(0.05)]))
    done = run(
        "bench",
        "serve",
        "--url",
        f"{server.url}/v1",
        "--concurrency",
        "1,2",
        "--json",
        "--plot",
        "a.png",
    )
    levels = json.loads(done.out)["levels"]
    assert [(each["requests"], each["failed"]) for each in levels] == [(3, 0), (6, 0)]
    assert levels[0]["first_audio_ms"].keys() == {"p50", "p95", "p99"}
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "hi_robot" in run("bench", "serve", "--url", server.url, "--voice", "hi_robot").err


def test_a_listener_runs_dry_only_when_audio_comes_late():
    listener = Listener(0)
    for now in (1, 1.9, 3):
        listener.receive(48000, now)
    assert (listener.first_audio, listener.dry_seconds) == (1, 0)
    listener.receive(48000, 4.5)
    assert listener.dry_seconds == 0.5


@pytest.mark.parametrize("capacity", [0, 1, 5, 13, 16])
async def test_the_search_finds_the_most_streams_on_time(capacity):
    async def level(streams):
        return {"streams": streams, "on_time": 1 if streams <= capacity else 0.98}

    assert (
        max([0] + [e["streams"] for e in await search(level, 16) if e["on_time"] == 1]) == capacity
    )
