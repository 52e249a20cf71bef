"""What every command shares: quick help, and exit codes."""

import subprocess
import sys

import pytest

from tests.support.fakes import ToneEngine


def test_help_imports_nothing_heavy():
    code = "import sys, vaak.cli; sys.exit(bool({'numpy', 'pydantic', 'av'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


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
    assert cause in done.err
    assert done.code == 2


def test_a_model_that_cannot_be_had_exits_3_and_never_falls_back(run, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("VLLM_MODEL", "nobody/nothing")
    done = run("pull")
    assert "nobody/nothing" in done.err
    assert "HF_HUB_OFFLINE" in done.err
    assert done.code == 3
    report = run("doctor")
    assert "problem Model access" in report.out
    assert report.code == 1
