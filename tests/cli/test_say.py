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
