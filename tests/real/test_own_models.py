"""What is particular to a program as an engine, and to VITS. test_engines.py has the contract."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import eventually
from tests.support.own_models import command_card, vits_card
from tests.support.signals import recording, tone
from vaak import BadInput, Speaker, VaakError

WRITE = "espeak-ng -w $0 hello"


def shell(script):
    return ["sh", "-c", script, "{output}"]


def test_text_goes_to_standard_input_and_the_rest_into_arguments(tmp_path):
    (tmp_path / "spy.py").write_text(
        "import json, shutil, sys\n"
        "json.dump([sys.stdin.read(), *sys.argv[3:]], open('seen.json', 'w'))\n"
        "shutil.copy(sys.argv[2], sys.argv[1])\n"
    )
    command = [
        sys.executable,
        "spy.py",
        "{output}",
        "{reference}",
        "--in={language}",
        "{seed}",
        "{x}",
    ]
    text = "Say $(touch owned); -w {output}"
    with Speaker(command_card(tmp_path, command)) as speaker:
        speech = speaker.speak(text, normalize=False, reference_audio=recording(tone(2)))
    given, language, seed, unknown = json.loads((tmp_path / "seen.json").read_text())
    assert given.rstrip(".\n") == text
    assert language == "--in=en"
    assert seed.isdecimal()
    assert unknown == "{x}"
    assert speech.duration == pytest.approx(2, abs=0.1)
    assert not (tmp_path / "owned").exists()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo no such model >&2; exit 3", "status 3"),
        ("echo no such model | tee $0 >&2", "no audio"),
    ],
)
def test_a_failure_has_its_cause_and_the_log_has_the_programs_words(
    tmp_path, caplog, script, cause
):
    with (
        Speaker(command_card(tmp_path, shell(script))) as speaker,
        pytest.raises(VaakError, match=cause) as caught,
    ):
        speaker.speak("Hello.")
    assert "no such model" in caplog.text
    assert "no such model" not in str(caught.value)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("limit", ["timeout = 0.5", ""], ids=["timeout", "cancel"])
def test_the_program_and_its_children_are_ended(tmp_path, limit):
    script = "sleep 60 & echo $! > pid; mv pid child; wait"
    with Speaker(command_card(tmp_path, shell(script), limit)) as speaker:
        stream = speaker.stream("Hello.")
        if limit:
            with pytest.raises(VaakError, match=r"more than 0\.5 seconds"):
                list(stream)
        else:
            threading.Thread(target=lambda: list(stream)).start()
            eventually((tmp_path / "child").exists)
            stream.cancel()
        eventually(lambda: has_ended(int((tmp_path / "child").read_text())))


def test_no_more_run_at_once_than_the_card_allows(tmp_path):
    script = f"mkdir only || touch crowded; sleep 0.1; {WRITE}; rmdir only"
    with (
        Speaker(command_card(tmp_path, shell(script), "concurrency = 1")) as speaker,
        ThreadPoolExecutor(3) as threads,
    ):
        assert all(each.duration for each in threads.map(speaker.speak, ["One.", "Two.", "Three."]))
    assert not (tmp_path / "crowded").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["espeak-ng"], "one with {output}"), (["nowhere", "{output}"], "not an installed")],
)
def test_a_command_that_cannot_work_stops_start_up(tmp_path, command, cause):
    with pytest.raises(VaakError, match=cause):
        Speaker(command_card(tmp_path, command)).speak("Hello.")


def test_both_work_beside_each_other_with_word_times(tmp_path):
    with Speaker(f"{vits_card(tmp_path)},{command_card(tmp_path)}") as speaker:
        takes = [
            speaker.speak("Good morning.", model=name, word_timestamps=True)
            for name in ("vits", "command")
        ]
    assert takes[0].duration != takes[1].duration
    for take in takes:
        assert [word.text for word in take.words] == ["Good", "morning."]


def test_letters_that_a_checkpoint_lacks_give_a_warning_or_an_error(tmp_path):
    with Speaker(vits_card(tmp_path, male_speaker=2)) as speaker:
        assert speaker.speak("A cafe.").warnings == []
        lacking = speaker.speak("A café.")
        assert len(lacking.warnings) == 1
        assert [(each.span, each.reason) for each in lacking.left_out] == [((5, 6), "unreadable")]
        with pytest.raises(BadInput, match="none of the letters"):
            speaker.speak("éé", normalize=False)
        with pytest.raises(VaakError, match="speakers 0 to 1, and no 2"):
            speaker.speak("Hello.", "en_male")
