"""A take that the editor chose stays with its sentence."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.fakes import ToneEngine
from tests.support.narration import seconds
from tests.support.signals import quiet, tone
from vaak import Speaker
from vaak.errors import GenerationFailed
from vaak.narration.editions import Edition, Revision

SCRIPT = "The first one. The second one. The third one."
BOOK = "# One\n\nThe bell rang. She woke up.\n\n# Two\n\nThe bell rang. He left home.\n"


@pytest.fixture
def chosen(speak):
    """The second sentence has take 1, of a second, and plays take 2, of three."""
    speak(SCRIPT)
    return speak(SCRIPT, "--redo", 2, lasting=3)


@pytest.mark.parametrize("which", ["2", "0:01.5"])
def test_a_redo_speaks_one_phrase_which_outlasts_edits_and_the_cache(speak, which):
    speak(SCRIPT)
    assert speak(SCRIPT, "--redo", which, lasting=3).texts == ["The second one."]
    shutil.rmtree("cache")
    assert seconds(speak(f"A new start. {SCRIPT}".replace("third", "last"))) == [1, 1, 3, 1]


@pytest.mark.usefixtures("chosen")
def test_every_output_and_option_plays_it_but_no_other_script(speak):
    Path("shop").mkdir()
    for flags in (["-o", "shop/a.mp3"], ["--loudness", -16], ["--seed", 4], ["--no-normalize"]):
        assert seconds(speak(SCRIPT, *flags)) == [1, 3, 1]
    assert seconds(speak(SCRIPT, "--speed", 2)) == [0.5, 1.5, 0.5]
    Path("link.md").symlink_to("s.md")
    assert seconds(speak(SCRIPT, name="link.md")) == [1, 3, 1]
    assert seconds(speak(SCRIPT, name="s.txt")) == [1, 1, 1]
    assert seconds(speak(SCRIPT, "--takes", "s.md.takes", name="s.txt")) == [1, 3, 1]


def test_a_prompt_layout_does_not_lose_it(speak, monkeypatch):
    speak(SCRIPT, "--model", "svara", "--redo", 2)
    monkeypatch.setenv("VAAK_LAYOUT", "early")
    assert seconds(speak(SCRIPT, "--model", "svara", lasting=2)) == [2, 1, 2]


@pytest.mark.usefixtures("chosen")
def test_a_tiny_new_neighbour_is_not_joined_to_it(speak):
    done = speak("The first one. Oh! The second one. Yes.")
    assert [each["text"] for each in done.phrases][1:] == ["Oh!", "The second one.", "Yes."]
    assert seconds(done) == [1, 1, 3, 1]


@pytest.mark.usefixtures("chosen")
def test_another_voice_never_plays_it_and_has_choices_of_its_own(speak):
    other = speak(SCRIPT, "--voice", "en_male")
    assert seconds(other) == [1, 1, 1]
    assert "Take 2 is kept but not played, as it is in another voice" in other.out
    assert "another voice" in speak(SCRIPT, "--voice", "en_male", "--use-take", "2=2").err
    assert seconds(speak(SCRIPT, "--voice", "en_male", "--redo", 2, lasting=4)) == [1, 4, 1]
    assert seconds(speak(SCRIPT)) == [1, 3, 1]


@pytest.mark.parametrize("said", ["next", "/sɪkˈɒnd/"])
def test_a_new_reading_is_told_until_it_is_redone(speak, chosen, said):
    assert "read differently" not in chosen.out
    Path("words.toml").write_text(f'second = "{said}"')
    done = speak(SCRIPT, "--pronunciations", "words.toml", "--subtitles", "s.srt")
    assert (done.code, seconds(done)) == (0, [1, 3, 1])
    assert "is now read differently than in its chosen take (phrase 2)" in done.out
    assert done.phrases[1]["chosen"]["read_differently"]
    assert "differently" not in speak(SCRIPT, "--pronunciations", "words.toml", "--redo", 2).out


@pytest.mark.usefixtures("chosen")
def test_a_take_whose_sentence_is_gone_is_mentioned_and_comes_back_with_it(speak):
    gone = speak("The first one. The third one.")
    assert gone.report["unused_takes"] == [
        {"take": 2, "reason": "sentence_gone", "text": "The second one."}
    ]
    assert "no longer in the script: The second one." in gone.out
    assert seconds(speak(SCRIPT)) == [1, 3, 1]


def test_a_redo_keeps_every_earlier_take_and_the_editor_can_go_back(speak, chosen):
    assert "To go back, give --use-take 2=1." in chosen.out
    assert speak(SCRIPT, "--redo", 2, lasting=4).phrases[1]["chosen"]["earlier_takes"] == [1, 2]
    shutil.rmtree("cache")
    assert seconds(speak(SCRIPT, "--use-take", "2=2", lasting=2)) == [2, 3, 2]
    assert seconds(speak(SCRIPT)) == [2, 3, 2]
    with Speaker() as speaker:
        report = speaker.narrate("s.md", "mine.wav", use_take={2: 1}).report
    assert report["phrases"][1]["chosen"]["take"] == 1
    assert "has no take 9" in speak(SCRIPT, "--use-take", "2=9").err
    assert "such as 1=7" in speak(SCRIPT, "--use-take", "2").err


@pytest.mark.usefixtures("chosen")
@pytest.mark.parametrize("steps", [[tone(1), quiet(3), tone(1)], [GenerationFailed("It is down.")]])
def test_a_redo_that_fails_leaves_the_chosen_take(speak, steps):
    assert speak(SCRIPT, "--redo", 2, engine=ToneEngine(lambda _: steps)).code == 1
    assert seconds(speak(SCRIPT)) == [1, 3, 1]


def test_chapters_neither_lose_nor_move_the_take_of_a_repeated_sentence(speak):
    speak(BOOK)
    assert seconds(speak(BOOK, "--chapters", 2, "--redo", 2, lasting=3)) == [1, 3, 1]
    assert seconds(speak(BOOK)) == [1, 1, 1, 1, 3, 1]
    first = speak(BOOK, "--chapters", 1)
    assert (seconds(first), first.report["unused_takes"]) == ([1, 1, 1], [])


def test_a_piped_script_is_known_by_its_sentences(speak):
    speak(SCRIPT, name="-")
    speak(SCRIPT, "--redo", 2, lasting=3, name="-")
    assert seconds(speak(f"{SCRIPT} And one more.", "-o", "b.wav", name="-")) == [1, 3, 1, 1]
    assert "kept" not in speak("Quite another script.", name="-").out


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux names a redirected file.")
@pytest.mark.usefixtures("chosen")
def test_a_redirected_script_is_its_file(run):
    done = run("speak", "-", "-o", "b.wav", stdin=Path("s.md"))
    assert "Chosen takes played: 1" in done.out


@pytest.mark.usefixtures("chosen")
def test_two_runs_at_once_both_keep_their_takes(speak):
    with Speaker() as speaker, ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: speaker.narrate("s.md", f"{n}.wav", redo=[n]), [1, 2, 3]))
    assert [each["redone"] for each in speak(SCRIPT).phrases] == [1, 2, 1]
    assert len(list(Path("s.md.takes").glob("*.wav"))) == 7


@pytest.mark.usefixtures("chosen")
@pytest.mark.parametrize("name", ["2.json", "2.wav"])
def test_a_damaged_take_is_an_error(speak, name):
    path = Path("s.md.takes", name)
    path.write_bytes(path.read_bytes()[:-10])
    assert f"{name} is damaged, or from a newer Vaak" in speak(SCRIPT).err


LINES = {
    "A": "The rain began at noon.",
    "a": "The rain began at about noon.",
    "B": "Nobody had closed the windows.",
    "b": "Nobody had shut the windows.",
    "C": "A dog barked somewhere.",
    "D": "Then the lights failed.",
    "X": "Mother lit a candle.",
    "Z": "We played cards until ten.",
    "r": "It went on and on.",
}


def marked(sketch):
    """A letter is a sentence and a space parts paragraphs. R is the copy of r that has the take."""
    paragraphs = [[LINES[each] for each in word] for word in sketch.replace("R", "r").split()]
    index = sketch.replace(" ", "").find("R")
    return Edition(paragraphs), range(index, index + 1) if index >= 0 else None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ArBRC", "rXArBRC"),
        ("ArBRC", "ABRC"),
        ("ArBRC", "ArBC"),
        ("ARBrC", "ABrC"),
        ("ArBRC", "ArBCDXZr"),
        ("ArBRC", "ArXRZ"),
        ("ARB", "XrZaRb"),
        ("ARB", "aRbXrZ"),
        ("RBC", "rXRBC"),
        ("A RB", "A r RB"),
        ("A RB", "A rX RB"),
        ("ArB CRD", "CRD ArB"),
        ("ArB X ARB", "ArB X aRB"),
        ("ArB X ARB Z", "ArB C ArB X ARB Z"),
        ("ArrRrrB", "XZarrRrrB"),
        ("ARB", "XZBAR"),
    ],
)
def test_a_take_follows_its_own_copy_of_a_sentence(before, after):
    (old, place), (new, expected) = marked(before), marked(after)
    assert Revision(old, new).follow(place) == expected


def test_a_take_outlasts_a_rule_that_moves_the_end_of_a_sentence():
    parted, whole = Edition([["Ask Lt.", "Rao first.", "Go."]]), Edition([["Ask Lt. Rao first."]])
    assert Revision(parted, whole).follow(range(2)) == range(1)
    assert Revision(whole, parted).follow(range(1)) == range(2)
