"""What is built for speed is checked before it is used, and is made again or done without."""

import ctypes
import errno
import os
import resource
import signal
import subprocess
import sys

import pytest

from tests.support.signals import tone
from vaak.audio.encode import writing
from vaak.engines.acceleration import accelerated, cached
from vaak.engines.native import build_library
from vaak.engines.snac.graphs import prepare_compiler
from vaak.errors import StorageFailed


def fill(folder):
    (folder / "weights").write_bytes(b"12345678")
    (folder / "weights").chmod(0o600)


DAMAGE = {
    "cut": lambda path: path.write_bytes(b"1234"),
    "emptied": lambda path: path.write_bytes(b""),
    "changed": lambda path: path.write_bytes(b"12345679"),
    "deleted": lambda path: path.unlink(),
    "no manifest": lambda path: path.with_name("manifest.json").write_text("{"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_whole_entry_is_used_and_a_damaged_one_is_built_again(tmp_path, damage):
    weights = cached(tmp_path, "key", fill) / "weights"
    assert cached(tmp_path, "key", pytest.fail) == weights.parent != cached(tmp_path, "other", fill)
    DAMAGE[damage](weights)
    assert (cached(tmp_path, "key", fill) / "weights").read_bytes() == b"12345678"
    assert weights.stat().st_mode & 0o044 == 0o044


def test_a_killed_run_leaves_nothing_for_long_and_a_live_one_is_left_alone(tmp_path):
    code = """if True:
        import pathlib, sys, time, numpy
        from vaak.audio.encode import writing
        from vaak.engines.acceleration import cached
        def build(folder):
            (folder / "half").write_text("1234")
            with writing(pathlib.Path(sys.argv[1], "book.wav")) as encoder:
                encoder.push(numpy.zeros(99_999, "f4"))
                print(flush=True)
                time.sleep(60)
        cached(pathlib.Path(sys.argv[1]), "key", build)
    """

    def left_after_another_run():
        cached(tmp_path, "key", fill)
        with writing(tmp_path / "other.wav") as encoder:
            encoder.push(tone(0.1))
        return len(list(tmp_path.glob(".*.part")))

    with subprocess.Popen([sys.executable, "-c", code, tmp_path], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        while_alive = left_after_another_run()
        run.kill()
    assert (while_alive, left_after_another_run()) == (2, 0)


def test_a_full_disk_is_named_and_done_without(tmp_path, caplog):
    def overflow(folder):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    assert accelerated(lambda: cached(tmp_path, 1, overflow), lambda: "plain", "Slow") == "plain"
    assert f"Slow, because {tmp_path} cannot be written (No space left" in caplog.text
    assert list(tmp_path.iterdir()) == []


def test_a_bug_in_a_fast_path_fails_a_test_and_is_logged_in_full_on_a_server(caplog):
    def speak():
        return accelerated(lambda: {}["weights"], lambda: "plain", "Slow")

    with pytest.raises(RuntimeWarning, match="KeyError"):
        speak()
    with pytest.warns(RuntimeWarning):
        assert speak() == "plain"
    assert "Traceback" in caplog.text


def test_an_output_that_does_not_fit_is_named(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with (
            pytest.raises(StorageFailed, match=r"Cannot write .*a\.wav"),
            writing(tmp_path / "a.wav") as out,
        ):
            out.push(tone(5))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def library(tmp_path):
    (source := tmp_path / "seven.cpp").write_text('extern "C" int seven() { return 7; }')
    return lambda: build_library(source, "portable", tmp_path)


def test_a_kernel_that_was_cut_is_built_again_and_a_whole_one_needs_no_compiler(
    library, monkeypatch
):
    os.truncate(library(), 4000)
    rebuilt = library()
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert (library(), ctypes.CDLL(rebuilt).seven()) == (rebuilt, 7)


def test_torchs_own_cache_loses_the_libraries_that_would_kill_the_process(
    library, tmp_path, monkeypatch
):
    (folder := tmp_path / "inductor/ab").mkdir(parents=True)
    whole = library().read_bytes()
    for name, content in {"whole": whole, "half": whole[:4000], "empty": b""}.items():
        (folder / f"{name}.so").write_bytes(content)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(folder.parent))
    prepare_compiler()
    assert [path.name for path in folder.iterdir()] == ["whole.so"]
