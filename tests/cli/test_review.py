"""`vaak review`."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.fakes import ToneEngine
from tests.support.signals import RATE, quiet, recording, tone
from vaak import Speaker

SCRIPT = """# Plan
We leave at 9 in the morning. It costs **₹40** & no more.

[voice: en_male]
<!-- A note,

not to be read. -->
Then the guide will speak to us.
"""


@pytest.fixture
def speak(run):
    Path("s.md").write_text(SCRIPT)
    return lambda engine, *flags: run(
        "speak", "s.md", "-o", "out.wav", "--report", "r.json", *flags, engine=engine
    )


def report():
    return json.loads(Path("r.json").read_text())


@pytest.fixture(scope="module")
def speech():
    with Speaker("piper") as speaker:
        text = "Six silver spoons were set beside the dishes. Nobody came to use them."
        return speaker.speak(text, seed=1).samples


def hissing(samples):
    return samples + np.random.default_rng(0).normal(0, 0.003, len(samples)).astype("f4")


FAULTS = {
    "true_peak": lambda s: np.concatenate([s, tone(0.002, 300, 0.97), quiet(0.5)]),
    "clipping": lambda s: (8 * s).clip(-0.6, 0.6) * 0.6,
    "loudness": lambda s: s / 10,
    "hiss": hissing,
    "sharpness": lambda s: np.diff(s, prepend=np.float32(0)),
    "long_silence": lambda s: np.concatenate([s, quiet(3.2), s]),
    "cut_off_tail": lambda s: s[: np.abs(s[RATE:]).argmax() + RATE],
}


@pytest.mark.parametrize("fault", FAULTS)
def test_review_finds_each_fault_and_none_in_clean_speech(run, speech, fault):
    Path("clean.mp3").write_bytes(recording(speech, "mp3", "libmp3lame"))
    Path("faulty.wav").write_bytes(recording(FAULTS[fault](speech)))
    assert run("review", "clean.mp3").code == 0
    done = run("review", "clean.mp3", "faulty.wav", "--json")
    assert done.code == 1
    assert [each["findings"] for each in json.loads(done.out)] == [[], [fault]]


@pytest.mark.parametrize(
    ("flags", "findings"),
    [
        (["-o", "a.wav"], []),
        (["-o", "a.m4b", "--chapter-gap", 8], []),
        (["-o", "a.mp3", "--preset", "acx"], []),
        (["-o", "a.wav", "--chapter-gap", 8], ["long_silence"]),
    ],
)
def test_review_passes_a_book_unless_it_cannot_tell_that_a_gap_is_meant(
    run, speech, flags, findings
):
    Path("s.md").write_text("# The first\nIt rained all day.\n\n# The second\nIt rained again.")
    assert run("speak", "s.md", *flags, engine=ToneEngine(lambda _: [speech])).code == 0
    reports = json.loads(run("review", *Path().glob("a*"), "--json").out)
    assert {tuple(each["findings"]) for each in reports} == {tuple(findings)}
