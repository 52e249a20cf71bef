"""`vaak speak --preset acx`, with FFmpeg's own program as the judge."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.support.fakes import ToneEngine
from tests.support.signals import tone
from vaak import Speaker
from vaak.audio.presets import PRESETS, Figures

BOOK = "# The first\n[pause: 3s] It rained all day.\n\n# The second\nIt rained. [pause: 9s]"


def judged(path):
    command = ["ffmpeg", "-i", path, "-f", "f32le", "-"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert b"mp3, 44100 Hz, mono, fltp, 192 kb/s" in done.stderr.replace(b" (mp3float)", b"")
    samples = np.frombuffer(done.stdout, "<f4")
    sounding = np.flatnonzero(np.abs(samples) > 10 ** (-50 / 20))
    return {
        "rms_db": 10 * np.log10(np.square(samples).mean()),
        "peak_db": 20 * np.log10(np.abs(samples).max()),
        "quiet_before": sounding[0] / 44_100,
        "quiet_after": (len(samples) - sounding[-1]) / 44_100,
    }


def narrated(run, script, *flags, samples=None):
    Path("s.md").write_text(script)
    engine = ToneEngine(lambda _: [tone(2) if samples is None else samples])
    arguments = "speak", "s.md", "-o", "a.mp3", "--preset", "acx", "--report", "r.json"
    return run(*arguments, *flags, engine=engine)


@pytest.mark.parametrize(
    ("script", "names"), [(BOOK, ["a-01.mp3", "a-02.mp3"]), ("It rained.", ["a.mp3"])]
)
def test_each_file_is_within_the_limits_and_its_figures_are_true(run, script, names):
    spiky = np.concatenate([tone(1, level=0.05), tone(0.002, 2000, 0.9), tone(1, level=0.05)])
    done = narrated(run, script, "--subtitles", "a.srt", samples=spiky)
    assert done.code == 0
    rows = json.loads(Path("r.json").read_text())["files"]
    assert [row["file"] for row in rows] == names
    for row in rows:
        figures = judged(row["file"])
        assert {key: row[key] for key in figures} == pytest.approx(figures, abs=0.03)
        assert -23 <= figures["rms_db"] <= -18
        assert figures["peak_db"] < -3
        assert 0.5 <= figures["quiet_before"] <= 1 <= figures["quiet_after"] <= 5
        assert f"{row['file']}: {row['duration']:.1f} s, RMS" in done.out
        assert "00:00:00,650 -->" in Path(row["file"]).with_suffix(".srt").read_text()


MOSTLY_PAUSES = "It rained all day. " + "[pause: 10s] " * 6 + "It stopped at last."


def test_a_file_that_cannot_be_brought_within_them_is_named(run):
    done = narrated(run, MOSTLY_PAUSES)
    assert done.code == 1
    assert "a.mp3 is outside the preset's limits: its RMS is" in done.out
    assert judged("a.mp3")["rms_db"] < -23
    with Speaker() as speaker, pytest.warns(UserWarning, match="b.mp3 is outside"):
        speaker.narrate("s.md", "b.mp3", preset="acx")


@pytest.mark.parametrize(
    "wrong",
    [
        *({"rms_db": -17.9}, {"peak_db": -3}, {"quiet_before": 1.1}, {"quiet_after": 0.9}),
        *({"bit_rate": None}, {"sample_rate": 48_000}),
    ],
)
def test_each_limit_is_checked(wrong):
    right = Figures(60, 44_100, 192_000, -20, -4, 0.7, 2)
    assert PRESETS["acx"].faults_of(right) == []
    assert len(PRESETS["acx"].faults_of(replace(right, **wrong))) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "a.m4b"], "ends in .mp3"),
        (["--bit-rate", "64k"], "bit_rate: the preset sets it"),
        (["--loudness", -23], "loudness: the preset sets it"),
        (["--preset", "other"], "Use acx"),
    ],
)
def test_what_goes_against_the_preset_is_refused(run, flags, cause):
    done = narrated(run, BOOK, *flags)
    assert done.code == 2
    assert cause in done.err
