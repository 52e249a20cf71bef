"""Subtitles, dubbing, the cast, and taking a phrase again."""

import json
import shutil
import signal
from pathlib import Path

import pysubs2
import pytest

from tests.support import ROOT
from tests.support.fakes import ToneEngine
from tests.support.signals import RATE, decoded, rms, tone

SRT = """1
00:00:02,000 --> 00:00:05,000
<i>There is room</i>
for this one.

2
00:00:06,000 --> 00:00:07,600
This is a little long.

3
00:00:07,600 --> 00:00:08,100
This cannot fit.

4
00:00:08,100 --> 00:00:09,500
This runs on into silence.
"""
VTT = "WEBVTT\n\nNOTE not spoken\n\n" + SRT.replace(",", ".").replace("<i>", "<v Asha><i>")


@pytest.fixture
def speak(run):
    def speak(name, script, *flags, engine=None):
        Path(name).write_text(script)
        engine = engine or ToneEngine(lambda _: [tone(2)])
        result = run("speak", name, "-o", "out.wav", "--report", "r.json", *flags, engine=engine)
        result.texts = engine.texts
        if Path("r.json").exists():
            result.phrases = json.loads(Path("r.json").read_text())["phrases"]
        return result

    return speak


def test_cues_are_short_and_in_the_scripts_own_words(speak):
    sentence = "It cost ₹40, " + "and then the ferry went on across the river, " * 4 + "at 9 pm."
    engine = ToneEngine(lambda utterance: [tone(len(utterance.text) / 10)])
    speak("s.md", sentence, "--subtitles", "s.srt", engine=engine)
    cues = pysubs2.load("s.srt")
    assert " ".join(cue.plaintext for cue in cues).split() == sentence.split()
    for cue in cues:
        lines = cue.plaintext.splitlines()
        assert (len(lines) <= 2, max(map(len, lines)) <= 42, 0 < cue.duration <= 7000) == (
            True,
        ) * 3


@pytest.mark.parametrize(("name", "script"), [("s.srt", SRT), ("s.vtt", VTT)], ids=["srt", "vtt"])
def test_each_cue_is_spoken_at_its_time_and_sped_up_or_listed(speak, name, script):
    result = speak(name, script)
    assert result.phrases[0]["expected"] == "There is room for this one."
    assert [each["start"] for each in result.phrases] == pytest.approx([2, 6, 7.6, 8.93], abs=0.02)
    assert [each["speed"] for each in result.phrases] == [1, 1.25, 1.5, 1]
    assert (result.code, "does not fit its cue (phrase 3)" in result.out) == (1, True)
    samples = decoded(Path("out.wav").read_bytes())
    assert rms(samples[: 2 * RATE]) == 0 < rms(samples[2 * RATE : 3 * RATE])


def test_a_cast_gives_each_speaker_a_voice_and_a_speed(speak):
    script = "[cast: Ravi = en_male, speed 2]\n\nShe asked.\n\n[voice: Ravi] I am here."
    first, second = speak("s.md", script).phrases
    assert (first["voice"], second["voice"], second["text"]) == (
        "en_female",
        "en_male",
        "I am here.",
    )
    assert second["end"] - second["start"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("which", ["2", "0:03"])
def test_a_redone_take_outlasts_edits_and_the_cache(speak, which):
    script, longer = "The first one. The second one. The third.", ToneEngine(lambda _: [tone(3)])
    speak("s.md", script)
    assert speak("s.md", script, "--redo", which, engine=longer).texts == ["The second one."]
    shutil.rmtree("cache")
    later = speak("s.md", f"A new start. {script}")
    assert "The second one." not in later.texts
    assert [round(each["end"] - each["start"]) for each in later.phrases] == [2, 2, 3, 2]

    (take,) = Path("out.takes").iterdir()
    take.write_bytes(take.read_bytes().replace(b'"format":1', b'"format":2'))
    assert "from a newer Vaak" in speak("s.md", script).err


def test_a_take_of_format_1_is_used_though_svaras_layout_has_changed(speak):
    """It lasts a quarter of a second, and was chosen in the notebook layout."""
    shutil.copytree(ROOT / "tests/compatibility/chosen_takes", "out.takes")
    script = "The first one. The second costs ₹40."
    result = speak("s.md", script, "--model", "svara")
    assert result.texts == ["The first one."]
    assert [round(each["end"] - each["start"], 2) for each in result.phrases] == [2, 0.25]
    speak("s.md", script, "--model", "svara", "--redo", "2", engine=ToneEngine(lambda _: [tone(3)]))
    again = speak("s.md", script, "--model", "svara").phrases[1]
    assert (round(again["end"] - again["start"]), again["redone"]) == (3, 2)


def test_a_redo_that_cannot_be_done_says_why(speak):
    assert "is not a phrase from 1 to 1" in speak("s.md", "Only one.", "--redo", "2").err
    assert "cannot differ" in speak("s.md", "Only one.", "--redo", "1", "--model", "kokoro").err


@pytest.fixture
def ctrl_c_interrupts():
    """A shell starts a background job with SIGINT ignored, and Python leaves it so."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("ctrl_c_interrupts")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_joining_leaves_the_old_output(speak, monkeypatch, number):
    Path("out.wav").write_text("old")
    monkeypatch.setattr("vaak.narration.assembly._played", lambda *_: signal.raise_signal(number))
    assert "interrupted" in speak("s.md", "Only one.").err
    assert [(path.name, path.read_text()) for path in Path().glob("*out*")] == [("out.wav", "old")]
