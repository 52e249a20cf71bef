"""`vaak speak`."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.fakes import ToneEngine
from tests.support.signals import RATE, decoded, measured, quiet, rms, tone
from vaak import BadInput, Speaker
from vaak.asr.transcript import Transcript, TranscriptSegment
from vaak.errors import GenerationFailed

SCRIPT = """# Plan
We leave at 9 in the morning. It costs **₹40** & no more.

[voice: en_male]
<!-- A note,

not to be read. -->
Then the guide will speak to us.
"""


def uneven(utterance):
    return [tone(1.5, 1000, 0.8 if utterance.voice.gender == "male" else 0.05)]


@pytest.fixture
def speak(run):
    Path("s.md").write_text(SCRIPT)
    return lambda engine, *flags: run(
        "speak", "s.md", "-o", "out.wav", "--report", "r.json", *flags, engine=engine
    )


def report():
    return json.loads(Path("r.json").read_text())


def test_a_script_becomes_one_level_file_with_pauses_voices_and_cues(speak):
    engine = ToneEngine(uneven)
    assert speak(engine, "--subtitles", "s.vtt").code == 0
    assert {utterance.text: utterance.voice.id for utterance in engine.asked} == {
        "Plan.": "en_female",
        "We leave at nine in the morning.": "en_female",
        "It costs forty rupees and no more.": "en_female",
        "Then the guide will speak to us.": "en_male",
    }
    assert engine.most_active > 1
    samples, phrases = decoded(Path("out.wav").read_bytes()), report()["phrases"]
    assert [p["start"] for p in phrases] == pytest.approx([0, 2.3, 4, 6.3])
    for phrase in phrases:
        # A 1 kHz tone at -23 LUFS has an RMS of -23 dB, by the standard's definition.
        heard = samples[int(phrase["start"] * RATE) : int(phrase["end"] * RATE)]
        assert 20 * np.log10(rms(heard)) == pytest.approx(-23, abs=0.3)
    cues = Path("s.vtt").read_text()
    assert cues.startswith("WEBVTT\n\n1\n00:00:00.000 --> 00:00:01.500\nPlan\n\n2\n")
    assert "It costs ₹40 &amp; no more." in cues


def test_a_peak_is_limited_and_the_length_kept(speak):
    samples = np.concatenate([tone(1, level=0.05), tone(0.0004, 5000, 0.5), tone(1, level=0.05)])
    Path("s.md").write_text("Only one sentence.")
    speak(ToneEngine(lambda _: [samples]), "--loudness", -16)
    levelled = decoded(Path("out.wav").read_bytes())
    assert len(levelled) == len(samples) + 0.3 * RATE
    assert measured(levelled).true_peak_db < -2
    assert measured(levelled).lufs > -19


def test_another_speed_is_another_take(speak):
    speak(ToneEngine(uneven))
    speak(again := ToneEngine(uneven), "--speed", 2)
    assert len(again.asked) == 4
    assert report()["phrases"][0]["end"] == pytest.approx(0.75)


def test_the_library_narrates_as_the_command_does(speak):
    speak(ToneEngine(uneven), "--subtitles", "out.srt")
    steps = []
    with Speaker() as speaker:
        narration = speaker.narrate(
            "s.md", "mine.wav", subtitles="mine.srt", on_progress=lambda *step: steps.append(step)
        )
        for wrong in ({"loudness": 0}, {"retakes": -1}, {"subtitles": "s.txt"}, {"sped": 2}):
            with pytest.raises(BadInput, match=next(iter(wrong))):
                speaker.narrate("s.md", "mine.wav", **wrong)
    assert narration.files == [Path("mine.wav")]
    assert narration.report == report() | {"takes_spoken": 0}
    assert Path("mine.srt").read_text() == Path("out.srt").read_text()
    assert np.array_equal(*(decoded(Path(name).read_bytes()) for name in ("mine.wav", "out.wav")))
    assert steps == [(stage, done, 4) for stage in ("speaking", "joining") for done in range(5)]


def test_a_run_resumes_an_edit_costs_one_phrase_and_a_failure_leaves_the_file(speak):
    Path("out.wav").write_text("The old one.")
    failing = ToneEngine(lambda u: [0.5, GenerationFailed("x")] if "guide" in u.text else uneven(u))
    assert speak(failing).code == 1
    assert Path("out.wav").read_text() == "The old one."
    assert speak(resumed := ToneEngine(uneven)).code == 0
    assert resumed.texts == ["Then the guide will speak to us."]
    Path("s.md").write_bytes(
        SCRIPT.replace("at 9", "at 10").replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert speak(edited := ToneEngine(uneven)).code == 0
    assert edited.texts == ["We leave at ten in the morning."]
    assert speak(reseeded := ToneEngine(uneven), "--seed", 1).code == 0
    assert len(reseeded.texts) == 4


@pytest.mark.parametrize(
    ("script", "flags", "cause"),
    [
        ("Hello.\n[voice: nobody]\nHi.", [], "nobody"),
        ("---", [], "no words"),
        ("Hi.", ["--subtitles", "a.txt"], ".srt"),
        ("Hi.", ["--report", "s.md"], "overwritten"),
    ],
)
def test_bad_input_stops_before_anything_is_spoken(speak, script, flags, cause):
    Path("s.md").write_text(script)
    done = speak(engine := ToneEngine(), *flags)
    assert cause in done.err
    assert done.code == 2
    assert engine.asked == []


def test_verify_retakes_keeps_the_best_and_lists_what_remains(speak, monkeypatch):
    """Each take's length says what the stand-in for Whisper hears in it."""
    said = {
        "The ship sails at dawn today.": ["The ship.", "The ship sails at dawn today!"],
        "Bring forty ropes along with you.": ["Bring.", "Bring 40 ropes.", "Boo."],
    }
    heard_in = {}

    def play(utterance):
        heard_in[seconds := len(heard_in) + 1] = said[utterance.text].pop(0)
        return [tone(seconds)]

    async def hear(_transcriber, samples, _language):
        return Transcript(segments=[TranscriptSegment(heard_in[round(len(samples) / RATE)], 0, 1)])

    monkeypatch.setattr("vaak.asr.transcriber.Transcriber.hear", hear)
    Path("s.md").write_text(" ".join(said))
    done = speak(ToneEngine(play), "--verify")
    assert "heard:    Bring 40 ropes." in done.out
    assert done.code == 1
    assert [(p["status"], p["takes"]) for p in report()["phrases"]] == [
        ("passed", 2),
        ("failed", 3),
    ]
    (remaining,) = report()["remaining"]
    assert heard_in[round(remaining["end"] - remaining["start"])] == remaining["heard"]
    assert speak(again := ToneEngine(), "--verify").code == 1
    assert not again.asked


def test_a_phrase_that_cannot_be_spoken_is_named_and_the_others_are_kept(speak):
    def breaking_off(utterance):
        return [tone(1), quiet(3), tone(1)] if "leave" in utterance.text else [tone(1)]

    tries = []
    for retakes in (0, 2):
        done = speak(engine := ToneEngine(breaking_off), "--retakes", retakes)
        assert "Phrase 2 could not be spoken: We leave at 9 in the morning." in done.err
        assert done.code == 1
        assert not Path("out.wav").exists()
        tries.append(engine.texts.count("We leave at nine in the morning."))
    assert tries[1] == 3 * tries[0]
    assert speak(mended := ToneEngine()).code == 0
    assert mended.texts == ["We leave at nine in the morning."]
