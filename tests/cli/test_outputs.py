"""No command writes over its input, or leaves an older run's chapters among the new ones."""

from pathlib import Path

import pytest

from tests.support.fakes import ToneEngine
from tests.support.own_models import command_card
from vaak import BadInput, Speaker
from vaak.errors import GenerationFailed

FILES = {
    "s.md": "# One\n\nHello there.\n",
    "me.wav": "A recording.",
    "words.toml": 'SQL = "sequel"',
    "keys": "a-key",
    ".env": "VAAK_API_KEY_FILE=keys\nVAAK_PRONUNCIATIONS=words.toml\n",
    "engine.py": "",
}
COMMANDS = [
    "say Hello. --format wav -o",
    "speak s.md --format wav -o",
    "speak s.md -o out.wav --report",
    "transcribe me.wav --words",
    "doctor -o",
    "text s.md --report",
]


def book(count):
    return "".join(f"# Part {n} of it\n\nThe words of number {n}.\n\n" for n in range(count))


def names(pattern="out*"):
    return sorted(path.name for path in Path().glob(pattern))


@pytest.fixture
def refuses(run, tmp_path, monkeypatch):
    for name, text in FILES.items():
        Path(name).write_text(text)
    monkeypatch.setenv("VAAK_MODEL", command_card(tmp_path, ["python", "engine.py", "{output}"]))

    def refuses(command, name, **more):
        before = Path(name).read_bytes()
        done = run(*command.split(), engine=(engine := ToneEngine()), **more)
        assert "is an input of this command" in done.err
        assert (done.code, engine.asked, Path(name).read_bytes()) == (2, [], before)

    return refuses


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_writes_over_what_the_settings_name(refuses, command):
    for name in (".env", "words.toml", "keys", "command.toml", "engine.py"):
        refuses(f"{command} {name}", name)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_nor_over_an_input_by_another_name(refuses, link):
    link(Path("a.wav"), "me.wav")
    link(Path("out-01.wav"), "s.md")
    refuses("say Hello. --reference me.wav -o a.wav", "me.wav")
    refuses("transcribe me.wav --words a.wav", "me.wav")
    refuses("speak s.md -o out-01.wav", "s.md")
    refuses("speak s.md -o out.wav --split", "s.md")


@pytest.mark.parametrize("command", ["say", "speak"])
def test_nor_over_its_standard_input(refuses, command):
    refuses(f"{command} - --format wav -o s.md", "s.md", stdin=Path("s.md"))


def test_nor_over_a_chosen_take(speak):
    speak("Hello there.", "--redo", 1)
    assert "folder of chosen takes" in speak("Hello there.", "-o", "s.md.takes/2.wav").err
    Path("a.wav").hardlink_to("s.md.takes/2.wav")
    assert "is an input" in speak("Hello there.", "-o", "a.wav").err


def test_nor_does_the_library(speak):
    speak("Hello there.")
    Path("words.toml").write_text(FILES["words.toml"])
    with Speaker(vaak_pronunciations="words.toml") as speaker:
        for name in ("s.md", "words.toml"):
            with pytest.raises(BadInput, match="is an input"):
                speaker.narrate("s.md", name, format="wav")


@pytest.fixture
def split(speak):
    def split(script, *flags, **more):
        return speak(script, "--split", "--chapter-gap", 0, *flags, lasting=0.1, **more)

    return split


def test_fewer_chapters_remove_the_older_runs_files_and_no_others(split):
    split(book(3), "--subtitles", "out.srt")
    Path("out-07.wav").write_text("The user's own.")
    done = split(book(2), "--subtitles", "out.srt")
    assert names() == ["out-01.srt", "out-01.wav", "out-02.srt", "out-02.wav", "out-07.wav"]
    assert "no record of writing them: out-07.wav" in done.out
    split(book(2), "--speed", 2)
    assert names() == ["out-01.wav", "out-02.wav", "out-07.wav"]


def test_one_chapter_again_keeps_the_others_at_the_books_width(split):
    split(book(3))
    done = split(book(100).replace("number 2.", "number two."), "--chapters", 2)
    assert names() == ["out-001.wav", "out-002.wav", "out-003.wav"]
    assert "edited since: out-003.wav" in done.out
    split(book(2))
    assert names() == ["out-01.wav", "out-02.wav"]


def test_one_chapter_again_removes_files_whose_number_is_now_anothers(split):
    split(book(3))
    split(book(3).replace("# Part 1", "# New\n\nIt is new here.\n\n# Part 1"), "--chapters", 2)
    assert names() == ["out-01.wav", "out-02.wav"]


def test_an_older_chapter_that_is_not_vaaks_to_remove_stops_the_run(split):
    split(book(3))
    Path("out-03.wav").write_text("Mastered by hand.")
    assert "out-03.wav would be left among the new chapters" in split(book(2)).err
    split(book(3), "-o", "old.mp3")
    Path(".old.mp3.json").unlink()  # Earlier releases kept no list.
    assert "old-03.mp3 would be left" in split(book(2), "-o", "old.mp3").err


def test_a_run_that_fails_leaves_the_older_set_whole(split):
    split(book(3))
    before = {name: Path(name).read_bytes() for name in names("*out*")}
    down = ToneEngine(lambda _: [GenerationFailed("It is down.")])
    assert split(book(2), "--seed", 1, engine=down).code == 1
    assert {name: Path(name).read_bytes() for name in names("*out*")} == before
