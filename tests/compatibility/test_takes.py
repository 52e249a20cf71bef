"""Takes of format 1. Each folder of chosen_takes/ was written by the release that it names."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.narration import seconds

HERE = Path(__file__).parent
SCRIPT = "The ferry waits. It costs ₹40 to cross. The ferry waits. Nguyen rows it.\n"
RELEASES = ["1e9dccf", "8fcc6ac"]
FLAGS = {
    **{f"svara-{layout}": "--model svara" for layout in ("notebook", "early", "svara", "orpheus")},
    "svara-style": "--model svara --style sad",
    "orpheus-seed-speed": "--model orpheus --seed 7 --speed 1.25",
    "stored-voice": "--model svara --voice आशा --language en",
}
SVARA, PIPER = ("--model", "svara"), ("--model", "piper")


def stored(case, folder="out.takes"):
    """Its take lasts a tenth of a second."""
    (path,) = Path(shutil.copytree(HERE / "chosen_takes" / case, folder)).iterdir()
    return path


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("case", FLAGS)
def test_a_take_goes_to_its_own_occurrence_once_and_stays_as_it_was(speak, release, case):
    shutil.copytree(HERE / "stored_voice", "voices/asha")
    old = stored(f"{release}-{case}")
    content, flags = old.read_bytes(), FLAGS[case].split()
    first = speak(SCRIPT, *flags)
    assert [each < 0.2 for each in seconds(first)] == [False, False, True, False]
    assert "Copied 1 of the takes" in first.out
    assert first.phrases[2]["redone"] == 1
    assert Path("s.md.takes/1.wav").read_bytes().endswith(content.partition(b"\n")[2])

    again = speak(f"The ferry waits. Dawn has come. {SCRIPT}", *flags)
    assert [each["number"] for each in again.phrases if each["chosen"]] == [5]
    assert again.report["file_notes"] == []
    assert old.read_bytes() == content


@pytest.mark.parametrize(
    ("case", "voice"), [("8fcc6ac-adapter", "asha"), ("8fcc6ac-svara-notebook", "en_female")]
)
@pytest.mark.parametrize("revisions", [("", "v1"), ("v1", "v2")])
def test_stating_an_adapters_layout_or_a_revision_loses_no_take(speak, case, voice, revisions):
    """The release gave both voices of such a card the notebook layout."""
    stored(case)
    for revision in revisions:
        pin = f'revision = "{revision}"' if revision else ""
        Path("my.toml").write_text(f"""
            like = "svara"
            {pin}
            voices.en_female = {{ speaker = "English (Female)", language = "en" }}
            [voices.asha]
            speaker = "Asha"
            language = "en"
            adapter = "me/asha"
            layout = "svara"
            {pin}
        """)
        assert seconds(speak(SCRIPT, "--model", "my.toml", "--voice", voice)) == [1, 1, 0.1, 1]


def test_given_phonemes_were_part_of_the_name(speak):
    stored("8fcc6ac-piper-phonemes")
    done = speak(SCRIPT.replace("Nguyen", "[Nguyen](/wˈɪn/)"), *PIPER)
    assert seconds(done) == [1, 1, 1, 0.1]
    assert not done.phrases[3]["chosen"]["read_differently"]


def test_it_is_found_beside_another_output_and_under_new_options(speak):
    stored("1e9dccf-svara-notebook", "first-try.takes")
    assert seconds(speak(SCRIPT, *SVARA, "--seed", 5, "--speed", 0.5)) == [2, 2, 0.2, 2]


def test_it_never_displaces_a_later_choice(speak):
    speak(SCRIPT, *SVARA, "--redo", 3, lasting=3)
    stored("8fcc6ac-svara-orpheus")
    assert seconds(speak(SCRIPT, *SVARA))[2] == 3


def test_one_in_another_voice_is_told_and_is_found_when_that_voice_returns(speak):
    stored("8fcc6ac-svara-orpheus")
    other = speak(SCRIPT, *SVARA, "--voice", "en_male")
    assert seconds(other) == [1, 1, 1, 1]
    assert other.report["unused_takes"] == [{"take": 1, "reason": "unmatched", "text": None}]
    back = speak(SCRIPT, *SVARA)
    assert (seconds(back), back.report["unused_takes"]) == ([1, 1, 0.1, 1], [])


@pytest.fixture
def read_differently():
    Path("words.toml").write_text('cross = "go over"')
    return "--pronunciations", "words.toml"


@pytest.mark.parametrize("release", RELEASES)
def test_an_old_report_tells_how_its_sentence_was_read(speak, release, read_differently):
    stored(f"{release}-piper")
    row = {"text": "It costs ₹40 to cross.", "expected": "It costs forty rupees to cross."}
    Path("old.json").write_text(json.dumps({"phrases": [row]}))
    done = speak(SCRIPT, *PIPER, *read_differently)
    assert seconds(done) == [1, 0.1, 1, 1]
    assert "is now read differently" in done.out


def test_one_that_cannot_be_matched_is_told_and_can_be_placed(speak, read_differently):
    stored("8fcc6ac-piper")
    for _ in range(2):
        assert "Take 1 is kept but not played" in speak(SCRIPT, *PIPER, *read_differently).out
    placed = speak(SCRIPT, *PIPER, *read_differently, "--use-take", "2=1")
    assert (seconds(placed), placed.report["unused_takes"]) == ([1, 0.1, 1, 1], [])


def test_another_scripts_takes_are_mentioned_and_not_taken(speak):
    stored("8fcc6ac-piper", "other.takes")
    done = speak("Something else entirely.", *PIPER)
    assert "other.takes has takes of an earlier Vaak that are not used (1)" in done.out
    assert list(Path("s.md.takes").glob("*.wav")) == []


def test_a_broken_or_damaged_take_is_told_and_not_played(speak):
    old = stored("8fcc6ac-svara-orpheus")
    old.with_name(f"{old.name[:-1]}1").write_bytes(old.read_bytes()[:-2])
    old.write_bytes(old.read_bytes().replace(b'"warnings":[]', b'"warnings":["It looped."]'))
    done = speak(SCRIPT, *SVARA)
    assert seconds(done) == [1, 1, 1, 1]
    assert "the model broke it off" in done.out
    assert "are not used (1)" in done.out


@pytest.mark.parametrize(("warnings", "length"), [(b"[]", 0.1), (b'["It looped."]', 1)])
def test_the_old_cache_is_used_unless_its_take_was_broken(speak, warnings, length):
    old = stored("8fcc6ac-svara-orpheus", "cache/narration")
    content = old.read_bytes().replace(b'"warnings":[]', b'"warnings":' + warnings)
    old.with_name(old.name[:64]).write_bytes(content)
    assert seconds(speak(SCRIPT, *SVARA)) == [length, 1, length, 1]
