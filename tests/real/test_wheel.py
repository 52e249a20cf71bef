"""What a user gets from `pip install`, outside the checkout."""

import re
import subprocess
import sys

import pytest

from tests.support import BIN, ROOT
from tests.support.servers import running
from tests.support.signals import decoded, recording, rms, tone, wav_header
from vaak import __version__

pytestmark = pytest.mark.xdist_group("onnx")


def uv(*arguments):
    subprocess.run([BIN / "uv", "-q", *arguments], check=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    uv("build", ROOT, "-o", folder)  # By way of the source distribution, as from an index.
    uv("venv", "-p", sys.executable, folder / "env")
    uv("pip", "install", "-p", folder / "env", *folder.glob("*.whl"))
    (folder / "app.py").write_text("raise SystemExit('A user\\'s own app.py was imported.')")
    return folder


def test_the_wheel_speaks_without_torch_and_then_offline(installed):
    command = installed / "env/bin/vaak"
    assert not list(installed.glob("env/lib/*/site-packages/torch"))
    subprocess.run([command, "pull"], check=True)
    with running([command, "serve", "--port", "0"], {"HF_HUB_OFFLINE": "1"}, installed) as server:
        assert rms(decoded(server.speak("It costs ₹40.").content, "f32")) > 0.01
        assert server.http.get("/health").json()["model"] == "piper"
        assert server.log().count("Speaking with piper, because") == 1
        assert "Vaak" in server.http.get("/").text
        unheard = server.http.post("/v1/audio/transcriptions", files={"file": recording(tone(1))})
        assert "pip install '.[hear]'" in unheard.text
        assert unheard.status_code == 501
    svara = subprocess.run(
        [command, "serve", "--model", "svara", "--port", "0"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert "pip install '.[gpu]'" in svara.stderr
    assert svara.returncode == 3


def test_the_wheel_and_its_command_have_the_one_version(installed):
    assert (installed / f"vaak-{__version__}-py3-none-any.whl").exists()
    printed = subprocess.check_output([installed / "env/bin/vaak", "--version"], text=True)
    assert printed == f"vaak {__version__}\n"


def test_the_readmes_examples_run(installed, kokoro_voices):
    readme, command = (ROOT / "README.md").read_text(), installed / "env/bin/vaak"
    library, sdk = sorted(
        re.findall(r"```python\n(.*?)```", readme, re.S), key=lambda code: "openai" in code
    )
    subprocess.run([installed / "env/bin/python", "-c", library], cwd=installed, check=True)
    english, hindi = re.findall(r"```sh\n(curl .*?)```", readme, re.S)

    def run(env, *examples):
        with running([command, "serve", "--port", "0"], env, installed) as server:
            for runner, code in examples:
                code = code.replace("http://localhost:8080", server.url)
                subprocess.run([runner, "-c", code], cwd=installed, check=True)
            return server.log().partition("Ready at")[2]

    new_machine = {"HF_HUB_CACHE": str(installed / "models")}
    assert "Fetching" not in run(new_machine, ("sh", english), (sys.executable, sdk))
    # For where Piper's Hindi cannot be downloaded.
    run({"VAAK_VOICE_DIR": str(kokoro_voices)}, ("sh", hindi))
    assert len(made := list(installed.glob("*.mp3"))) == 4
    assert all(rms(decoded(path.read_bytes())) > 0.01 for path in made)


@pytest.mark.slow
def test_an_install_from_a_git_url_speaks(tmp_path):
    uv("venv", "-p", sys.executable, tmp_path / "env")
    uv("pip", "install", "-p", tmp_path / "env", f"git+{ROOT.as_uri()}")
    subprocess.run(
        [tmp_path / "env/bin/vaak", "say", "Hello.", "-o", tmp_path / "a.wav"], check=True
    )
    assert wav_header((tmp_path / "a.wav").read_bytes()).nframes > 6000
