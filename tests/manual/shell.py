"""Runs one of the manual's commands. Vaak's own run in this process, to save their start-up."""

import re
import shlex
import subprocess
from pathlib import Path

from tests.support import ROOT
from tests.support.fakes import ScriptedTokens
from tests.support.signals import recording, tone
from vaak.cli import build_parser
from vaak.settings import Settings

ADDRESS = "http://localhost:8080"
ONLY_PARSED = {
    "transcribe": "It needs Whisper, and tests/real/test_hearing.py runs it",
    "doctor": "It needs the model's files, and tests/cli/test_doctor.py runs it",
}
_VAAK = re.compile(
    r"(?:echo (?P<typed>'[^']*') \| )?vaak (?P<arguments>[^<>|&;]*)(?:< (?P<file>\S+))?"
    r"(?:> (?P<output>\S+))?"
)
_MAKE = re.compile(r"(?P<settings>(?:[A-Z_]+=\S+ )*)make (?P<target>[\w-]+)")


def run_command(command, desk):
    if found := _VAAK.fullmatch(command.line):
        printed = _vaak(found, desk)
    elif found := _MAKE.fullmatch(command.line):
        printed = _make(found)
    elif command.line.startswith("curl "):
        printed = _curl(command.line, desk)
    else:
        program = command.line.split()[0]
        assert program in ("cp", "echo", "openssl"), f"Run it, or list it in not_run.py: {command}"
        printed = _bash(command.line)
    assert [line for line in command.output if line not in printed.splitlines()] == [], printed


def _bash(line):
    return subprocess.check_output(["bash", "-o", "pipefail", "-c", line], text=True, timeout=60)


def _curl(line, desk):
    assert set(re.findall(r"\w+://[^/\s]+", line)) == {ADDRESS}
    before = len(desk.engine.texts)
    printed = _bash(line.replace(ADDRESS, desk.server.url))
    assert desk.engine.texts[before:], "curl was refused"
    return printed


def _make(found):
    """Parsed, as its targets install packages."""
    pairs = (each.split("=", 1) for each in found["settings"].split())
    Settings.load(**{name.lower(): value for name, value in pairs})
    return _bash(f"make --dry-run -C {shlex.quote(str(ROOT))} {found['target']}")


def _vaak(found, desk):
    arguments = shlex.split(found["arguments"])
    if arguments[0] in ONLY_PARSED:
        build_parser().parse_args(arguments)
        return ""
    if arguments[:2] == ["bench", "serve"]:
        arguments[arguments.index(ADDRESS)] = desk.server.url
        arguments += ["--max-streams", "1"]  # Or it would search up to 256.
    if arguments[:2] == ["voices", "share"]:
        _store_as_a_key(desk, arguments[2], "Meera")
    if arguments[:2] == ["voices", "give"]:
        desk.monkeypatch.setenv("VAAK_API_KEY", "new")
    if "--from" in arguments:
        (label,) = set(re.findall(r"desk-\w+", desk.vaak("voices").out))
        arguments[arguments.index("--from") + 1] = label
    typed = shlex.split(found["typed"])[0].encode() if found["typed"] else b""
    done = desk.vaak(*arguments, stdin=Path(found["file"]) if found["file"] else typed)
    assert done.code == 0, done
    if found["output"]:
        Path(found["output"]).write_text(done.out)
    return done.out


def _store_as_a_key(desk, *names):
    Path("keys.txt").write_text("old-0123456789ab name=desk\n")
    server = desk.serve(ScriptedTokens(None), vaak_api_key_file=Path("keys.txt").resolve())
    server.http.headers["authorization"] = "Bearer old-0123456789ab"
    for name in names:
        fields, files = {"name": name, "transcript": "Hum."}, {"audio_sample": recording(tone(2))}
        server.http.post("/v1/audio/voices", data=fields, files=files).raise_for_status()
