"""The container's supervisor, over a scripted server, and what a clone must keep."""

import os
import shutil
import subprocess
import tomllib

import pytest

from tests.support import BIN, ROOT

SCRIPTED_SERVER = """#!/bin/sh
echo try >> "$TRIES"
step=$(echo "$STEPS" | cut -d, -f"$(wc -l < "$TRIES" | tr -d ' ')")
case $step in ready*) touch "$3" ;; esac
case $step in *killed) kill -9 $$ ;; esac
exit "${step#ready }"
"""


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("2,", 2),
        ("3,3,3,", 3),
        ("killed,killed,killed,", 1),
        ("3,3,ready 1,ready killed,1,3,ready 0,", 0),
    ],
)
def test_only_a_start_that_keeps_failing_ends_the_container(tmp_path, steps, status):
    (tmp_path / "vaak").write_text(SCRIPTED_SERVER)
    (tmp_path / "vaak").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(BIN), os.environ["PATH"]])
    env = {"PATH": path, "HOME": tmp_path, "STEPS": steps, "TRIES": tmp_path / "tries"}
    done = subprocess.run(
        [ROOT / "docker/entrypoint.sh"], env=env, capture_output=True, timeout=120, check=False
    )
    assert done.returncode == status
    assert (tmp_path / "tries").read_text().count("try") == steps.count(",")


def test_a_clone_with_crlf_and_a_strict_umask_gives_scripts_that_any_user_can_run(tmp_path):
    origin, clone, tools = tmp_path / "origin", tmp_path / "clone", tmp_path / "tools"
    shutil.copytree(ROOT / "docker", origin / "docker")
    for name in (".gitattributes", "supervisord.conf"):
        shutil.copy(ROOT / name, origin)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-C", origin]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *command], check=True)
    subprocess.run([*git, "clone", "-qc", "core.autocrlf=true", ".", clone], umask=0o27, check=True)
    tools.mkdir()
    (tools / "uv").symlink_to(shutil.which("true"))
    env = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([clone / "docker/install.sh", "docker"], env=env, check=True)
    files = [clone / "supervisord.conf", *clone.glob("docker/*.*")]
    assert [path.name for path in files if b"\r" in path.read_bytes()] == []
    for path in (clone, clone / "docker", *files):
        mode = path.stat().st_mode
        assert mode & 0o005 == mode >> 6 & 0o005, path


def test_the_decoder_is_installed_with_the_torch_that_is_tested():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    tested = (ROOT / ".ci/overrides.txt").read_text().partition("\ntorch==")[2]
    major, minor = map(int, tested.split(".")[:2])
    for name in ("remote", "bench"):
        assert f"torch>={major}.{minor},<{major}.{minor + 1}" in extras[name]
