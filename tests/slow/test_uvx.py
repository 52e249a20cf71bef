"""The README's one-line start. It installs what is committed, and not the working tree."""

import sys
from pathlib import Path

import pytest

from tests.manual import pages
from tests.support import BIN, ROOT
from tests.support.servers import running
from tests.support.signals import decoded, rms

pytestmark = pytest.mark.slow

# The rest are for the shell scripts of git and uv.
NEEDED = [BIN / "uv", BIN / "uvx", "git", "basename", "dirname", "realpath", "sed", "uname"]


def test_it_speaks_on_a_machine_with_no_compiler(program, tmp_path):
    (line,) = [each.line for each in pages.commands() if each.line.startswith("uvx ")]
    (tools := tmp_path / "bin").mkdir()
    for path in map(Path, map(program, NEEDED)):
        (tools / path.name).symlink_to(path)
    env = {
        "PATH": str(tools),
        "CC": "",
        "CXX": "",
        "UV_PYTHON": sys.executable,
        # Empty caches, because they could hold what a compiler built earlier.
        "UV_CACHE_DIR": str(tmp_path / "uv"),
        "VAAK_CACHE_DIR": str(tmp_path / "cache"),
        "VAAK_REPOSITORY": ROOT.as_uri(),
        "API_PORT": "0",
    }
    with running([program("sh"), "-c", line], env, tmp_path) as server:
        assert rms(decoded(server.speak("It costs ₹40.").content, "f32")) > 0.01
        assert "needs a C++ compiler" in server.log()
        assert "Vaak" in server.http.get("/").text
