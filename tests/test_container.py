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


def scripted(folder, steps):
    (folder / "vaak").write_text(SCRIPTED_SERVER)
    (folder / "vaak").chmod(0o755)
    path = os.pathsep.join([str(folder), str(BIN), os.environ["PATH"]])
    return {"PATH": path, "HOME": folder, "STEPS": steps, "TRIES": folder / "tries"}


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
    env = scripted(tmp_path, steps)
    done = subprocess.run(
        [ROOT / "docker/entrypoint.sh"], env=env, capture_output=True, timeout=120, check=False
    )
    assert done.returncode == status
    assert (tmp_path / "tries").read_text().count("try") == steps.count(",")


def test_under_a_restart_policy_it_idles_until_it_is_stopped(tmp_path):
    env = scripted(tmp_path, "3,3,3,") | {"IDLE_AFTER_FAILED_START": "1"}
    command = [ROOT / "docker/entrypoint.sh"]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as container:
        assert any(line.startswith("Idle") for line in container.stderr)
        with pytest.raises(subprocess.TimeoutExpired):
            container.wait(0.5)
        container.terminate()
        assert container.wait(60) == 3
    assert (tmp_path / "tries").read_text().count("try") == 3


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
