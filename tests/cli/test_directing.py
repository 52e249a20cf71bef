"""Subtitles, dubbing, the cast, and taking a phrase again."""

import signal
from pathlib import Path

import pysubs2
import pytest

from tests.support.books import epub_of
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


def test_cues_are_short_and_in_the_scripts_own_words(speak):
    sentence = "It cost ₹40, " + "and then the ferry went on across the river, " * 4 + "at 9 pm."
    engine = ToneEngine(lambda utterance: [tone(len(utterance.text) / 10)])
    speak(sentence, "--subtitles", "s.srt", engine=engine)
    cues = pysubs2.load("s.srt")
    assert " ".join(cue.plaintext for cue in cues).split() == sentence.split()
    for cue in cues:
        lines = cue.plaintext.splitlines()
        assert (len(lines) <= 2, max(map(len, lines)) <= 42, 0 < cue.duration <= 7000) == (
            True,
        ) * 3


@pytest.mark.parametrize(("name", "script"), [("s.srt", SRT), ("s.vtt", VTT)], ids=["srt", "vtt"])
def test_each_cue_is_spoken_at_its_time_and_sped_up_or_listed(speak, name, script):
    result = speak(script, name=name, lasting=2)
    assert result.phrases[0]["expected"] == "There is room for this one."
    assert [each["start"] for each in result.phrases] == pytest.approx([2, 6, 7.6, 8.93], abs=0.02)
    assert [each["speed"] for each in result.phrases] == [1, 1.25, 1.5, 1]
    assert "does not fit its cue (phrase 3)" in result.out
    assert result.code == 1
    samples = decoded(Path("out.wav").read_bytes())
    assert rms(samples[: 2 * RATE]) == 0 < rms(samples[2 * RATE : 3 * RATE])


def test_a_dub_says_a_sentence_whole_and_lasts_until_its_last_cue_ends(speak, run):
    cues = "0:01.0 --> 0:02.0\nWe left\n\n0:02.0 --> 0:03.0\nat 9.\n\n0:08.0 --> 0:12.0\n♪ Row ♪\n"
    Path("s.vtt").write_text(cues)
    for name, text in (("s.vtt", cues), ("s.md", run("text", "s.vtt", "--script").out)):
        done = speak(text, name=name)
        assert [(e["start"], e["expected"]) for e in done.phrases] == [(1, "We left at nine.")]
        assert "Left out: lyrics 1." in done.out
        assert len(decoded(Path("out.wav").read_bytes())) == 12 * RATE


def test_a_cast_gives_each_speaker_a_voice_and_a_speed(speak):
    script = "[cast: Ravi = en_male, speed 2]\n\nShe asked.\n\n[voice: Ravi] I am here."
    first, second = speak(script, lasting=2).phrases
    assert (first["voice"], second["voice"], second["text"]) == (
        "en_female",
        "en_male",
        "I am here.",
    )
    assert second["end"] - second["start"] == pytest.approx(1, abs=0.05)


def test_a_chosen_chapter_keeps_the_cast_of_the_others(speak, run):
    script = "[cast: A = en_male]\n\n# One\n[voice: A] The first.\n\n# Two\nThe second."
    phrases = speak(script, "--chapters", 2).phrases
    assert [(each["voice"], each["text"]) for each in phrases] == [
        ("en_male", "Two"),
        ("en_male", "The second."),
    ]
    assert run("text", "s.md", "--chapters", 2).out.split() == ["Two.", "The", "second."]


def test_a_redo_that_cannot_be_done_says_why(speak):
    assert "is not a phrase from 1 to 1" in speak("Only one.", "--redo", "2").err
    assert "cannot differ" in speak("Only one.", "--redo", "1", "--model", "kokoro").err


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
    assert "interrupted" in speak("Only one.").err
    assert [(path.name, path.read_text()) for path in Path().glob("*out*")] == [("out.wav", "old")]


RUSSIAN = "Поезд уходит в полдень."


def test_the_report_has_what_its_chapters_left_out_and_what_was_replaced(speak):
    script = f"# One\n\nShe read it. {RUSSIAN}\n\n# Two\n\nHe left early. वह घर चला गया।\n"
    done = speak(script, "--voice", "en_female", "--subtitles", "s.srt")
    (entry,) = done.report["left_out"]
    assert (entry["reason"], entry["text"].rstrip(".")) == ("unreadable", RUSSIAN[:-1])
    assert script[slice(*entry["span"])] == entry["text"]
    assert RUSSIAN in [cue.plaintext for cue in pysubs2.load("s.srt")]
    assert "Left out: unreadable 1." in done.out
    assert "voice_changed" in [each["code"] for each in done.report["warnings"]]
    assert speak(script, "--chapters", 2).report["left_out"] == []


def test_a_cue_that_cannot_be_read_is_listed_and_the_others_are_dubbed(speak):
    done = speak(SRT.replace("This cannot fit.", RUSSIAN), name="s.srt", lasting=0.3)
    assert [each["text"].rstrip(".") for each in done.report["left_out"]] == [RUSSIAN[:-1]]
    assert done.phrases[-1]["text"] == "This runs on into silence."


def test_escaped_words_are_shown_plain(speak):
    done = speak(r"It is \$5 if x \< y in R\&amp;D.", "--subtitles", "s.srt")
    plain = "It is $5 if x < y in R&amp;D."
    assert done.phrases[0]["text"] == plain
    assert plain in Path("s.srt").read_text()


def test_a_chapter_that_could_not_be_read_is_named_and_the_run_exits_1(run):
    Path("a.epub").write_bytes(epub_of(["<p>It rained all day.</p>", '<img src="scan.png"/>'], ""))
    done = run("speak", "a.epub", "-o", "out.wav", engine=ToneEngine())
    assert "Could not read" in done.out
    assert done.code == 1
    assert Path("out.wav").exists()
