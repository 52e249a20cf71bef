"""`vaak say`."""

from pathlib import Path

from tests.support.fakes import ToneEngine
from tests.support.signals import decoded
from vaak.errors import GenerationFailed


def test_say_writes_the_file_and_a_failure_leaves_it_whole(run):
    assert run("say", "Hello there.", "-o", "a.flac", "--speed", 2, engine=ToneEngine()).code == 0
    failed = run(
        "say", "Hello there.", "-o", "a.flac", engine=ToneEngine(lambda _: [GenerationFailed("x")])
    )
    assert failed.code == 1
    assert len(decoded(Path("a.flac").read_bytes())) == 12000


def test_say_tells_what_it_left_out_but_not_markup(run):
    text = "<think>Be brief.</think> It is <b>ready</b>. [pause: 1s] Поезд уходит в полдень."
    done = run("say", text, "-o", "a.wav", engine=ToneEngine())
    told = [line for line in done.err.splitlines() if line.startswith("Left out")]
    assert [line.partition(":")[0] for line in told] == [
        "Left out (reasoning)",
        "Left out (unreadable)",
    ]
    assert "Поезд уходит в полдень" in told[1]


def test_no_command_writes_among_chosen_takes(run):
    Path("book.md").write_text("Hello there.")
    Path("book.md.takes").mkdir()
    for name in ("2.wav", "2.json"):
        Path("book.md.takes", name).write_text("chosen")
    assert run("say", "Oops.", "-o", "book.md.takes/2.wav", engine=ToneEngine()).code == 2
    assert run("text", "book.md", "--report", "book.md.takes/2.json").code == 2
    assert {each.read_text() for each in Path("book.md.takes").iterdir()} == {"chosen"}
