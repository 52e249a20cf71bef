"""All of the container that can run without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading

import httpx
import psutil
import pytest

from tests.manual import pages
from tests.support import BIN, CACHE, ROOT, eventually
from tests.support.fakes import ToneEngine
from tests.support.miniature import LONG_TEXT
from tests.support.servers import SPEECH, Client, end, free_port, running
from tests.support.signals import decoded, rms, tone
from tests.support.token_servers import llama_program
from vaak.errors import BadInput, GenerationFailed
from vaak.server.exposure import refuse_if_exposed
from vaak.settings import Settings

pytestmark = pytest.mark.slow

ENTRY_POINT = ROOT / "docker" / "entrypoint.sh"
EMPTY_SETTINGS = {name.upper(): "" for name in Settings.model_fields if name != "vaak_cache_dir"}


def on_path(folder):
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def compose(program):
    if (
        shutil.which("docker")
        and subprocess.run(
            ["docker", "compose", "version"], capture_output=True, check=False
        ).returncode
        == 0
    ):
        return ["docker", "compose"]
    if not (folder := CACHE / "compose").exists():
        subprocess.run(
            [
                program("micromamba"),
                "create",
                "-qyp",
                folder,
                "-c",
                "conda-forge",
                "docker-compose",
            ],
            check=True,
        )
    return [next(path for path in folder.rglob("docker-compose") if path.is_file())]


def test_compose_accepts_the_file_and_passes_every_setting(compose, tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def services(variables, *flags):
        (tmp_path / ".env").write_text(
            "".join(f"{name}={value}\n" for name, value in variables.items())
        )
        command = [*compose, *flags, "config", "--format", "json"]
        env = {name: os.environ[name] for name in ("PATH", "HOME")}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))["services"]

    (gpu,) = services({}).values()
    assert gpu["environment"]["VAAK_MODEL"] == "svara"
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert {volume["source"] for volume in gpu["volumes"]} == {"models", "cache", "voices"}
    given = {name.upper(): str(9000 + n) for n, name in enumerate(Settings.model_fields)}
    (cpu,) = services(given | {"API_HOST": "127.0.0.1"}, "--profile", "cpu").values()
    fixed = {"API_HOST": "0.0.0.0", "VAAK_PUBLISHED_HOST": "127.0.0.1"}
    assert cpu["environment"] == given | fixed | {"IDLE_AFTER_FAILED_START": "1"}
    assert cpu["ports"][0]["host_ip"] == "127.0.0.1"
    assert "deploy" not in cpu
    (emptied,) = services(dict.fromkeys(given, "")).values()
    assert emptied["environment"]["VAAK_VOICE_DIR"] == "/data/voices"
    assert emptied["environment"]["VAAK_CACHE_DIR"] == "/data/cache"
    pair = services({"LLAMA_SLOTS": "3"}, "--profile", "llama")
    assert pair.keys() == {"llama", "vaak-llama"}
    assert pair["vaak-llama"]["environment"]["VAAK_TOKEN_SERVER"] == "http://llama:8080"
    assert "deploy" in pair["llama"]
    assert "ports" not in pair["llama"]
    flags = subprocess.check_output([llama_program(), "--help"], text=True)
    assert all(f"(env: {name})" in flags for name in pair["llama"]["environment"])


@pytest.mark.parametrize("flags", [[], ["--profile", "cpu"], ["--profile", "llama"]])
def test_compose_starts_with_no_key_only_on_its_hosts_loopback(compose, tmp_path, flags):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def published_on(**variables):
        env = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
        command = [*compose, *flags, "config", "--format", "json"]
        services = json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))["services"]
        assert {each["restart"] for each in services.values()} == {"unless-stopped"}
        (server,) = [each for each in services.values() if "ports" in each]
        given = {name.lower(): value for name, value in server["environment"].items() if value}
        del given["idle_after_failed_start"]  # The supervisor's, and not a setting.
        refuse_if_exposed(given["api_host"], Settings.load(**given))
        return server["ports"][0]["host_ip"]

    assert published_on() == published_on(API_HOST="127.0.0.1") == "127.0.0.1"
    assert published_on(API_HOST="0.0.0.0", VAAK_API_KEY="k") == "0.0.0.0"
    assert published_on(API_HOST="0.0.0.0", VAAK_BEHIND_GATEWAY="true") == "0.0.0.0"
    with pytest.raises(BadInput, match="With no key"):
        published_on(API_HOST="0.0.0.0")
    (tmp_path / ".env").write_text("API_HOST=0.0.0.0\nVAAK_PUBLISHED_HOST=127.0.0.1\n")
    with pytest.raises(BadInput, match="With no key"):
        published_on()
    (tmp_path / ".env").write_text("API_HOST=0.0.0.0\nVAAK_API_KEY=k\n")
    assert published_on() == "0.0.0.0"


@pytest.mark.parametrize("flags", [[], ["--profile", "cpu"]])
def test_the_override_example_mounts_what_its_settings_name(compose, tmp_path, flags):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    shutil.copy(ROOT / "docker/override.example.yml", tmp_path / "docker-compose.override.yml")
    env = {name: os.environ[name] for name in ("PATH", "HOME")}
    command = [*compose, *flags, "config", "--format", "json"]
    (service,) = json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))[
        "services"
    ].values()
    named = {service["environment"][name] for name in ("VAAK_PRONUNCIATIONS", "VAAK_API_KEY_FILE")}
    kept = {"/data/models", "/data/cache", "/data/voices"}
    assert {volume["target"] for volume in service["volumes"]} == named | kept


def test_compose_parses_the_manuals_commands(compose):
    """With --help after its name, a command has its flags checked and does nothing."""
    env = {name: os.environ[name] for name in ("PATH", "HOME")}
    profiles = subprocess.check_output([*compose, "config", "--profiles"], cwd=ROOT, env=env)
    lines = {each.line for each in pages.commands() if each.line.startswith("docker compose ")}
    assert lines
    for line in lines:
        found = re.fullmatch(r"docker compose (?:--profile (\w+) )?(\w+)(.*)", line)
        profile, name, rest = found.groups("gpu")
        assert profile in profiles.decode().split()
        shown = subprocess.check_output([*compose, name, "--help", *rest.split()], env=env)
        assert f"compose {name} " in shown.decode()


def test_the_cpu_images_install_entry_point_and_health_check(tmp_path):
    image = tmp_path / "image"
    image.mkdir()
    for name in re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.M):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, image / name)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    env = EMPTY_SETTINGS | on_path(tmp_path / "env/bin") | {"API_PORT": str(free_port())}

    def exit_code(script, *arguments):
        return subprocess.run(
            [image / "docker" / script, *arguments], env=os.environ | env, check=False
        ).returncode

    assert exit_code("install.sh", "docker") == exit_code("entrypoint.sh", "voices") == 0
    with running([image / "docker/entrypoint.sh"], env) as server:
        assert rms(decoded(server.speak().content, "f32")) > 0.01
        assert exit_code("healthcheck.py") == 0
    assert exit_code("healthcheck.py") != 0


def test_supervisord_ends_when_the_server_cannot_start():
    env = os.environ | on_path(BIN) | {"SNAC_WINDOW_SIZE": "30"}
    done = subprocess.run([ENTRY_POINT], env=env, capture_output=True, timeout=120, check=False)
    assert b"SNAC_WINDOW_SIZE" in done.stdout
    assert b"FATAL" in done.stdout


def test_an_image_with_no_key_refuses_once_and_ends(tmp_path):
    """Its model cannot be had, so it could not listen even if it did not refuse."""
    env = {"API_HOST": "0.0.0.0", "API_PORT": "0", "VAAK_MODEL": "piper"}
    env |= on_path(BIN) | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [ENTRY_POINT], env=os.environ | env, capture_output=True, timeout=120, check=False
    )
    assert (done.returncode, done.stdout.count(b"With no key")) == (2, 1)


def test_a_killed_engine_core_fails_its_client_and_is_restarted_without_orphans(miniature):
    env = EMPTY_SETTINGS | on_path(BIN) | miniature.env | {"API_PORT": str(free_port())}
    env["VAAK_DRAIN_SECONDS"] = "300"  # On a busy machine, the last stream outlasts the default.
    with running([ENTRY_POINT], env) as server:
        (first,) = [each for each in server.process.children() if "serve" in each.cmdline()]
        family = [first, *first.children(recursive=True)]
        body = {"input": LONG_TEXT, "response_format": "pcm"}
        with (
            pytest.raises(httpx.RemoteProtocolError),
            server.http.stream("POST", SPEECH, json=body) as reply,
        ):
            pieces = reply.iter_raw()
            next(pieces)
            next(each for each in family if "EngineCor" in each.name()).kill()
            list(pieces)
        eventually(lambda: server.log().count("Ready at") == 2, 600)
        assert "exited: vaak (exit status 1; not expected)" in server.log()
        assert [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
        assert len(server.speak("Good morning.").content) == 4 * 4 * 2048

        with server.http.stream("POST", SPEECH, json=body) as reply:
            server.process.terminate()
            assert len(reply.read()) == 60 * 2 * 2048
        assert server.process.wait(120) == 0
        assert "stopped: vaak (exit status 0)" in server.log()


def test_the_proxy_example_neither_buffers_nor_hides_a_break(serve, program, tmp_path):
    go_on, port = threading.Event(), free_port()
    server = serve(ToneEngine(lambda _: [tone(0.02), go_on, GenerationFailed("x")]))
    example = (ROOT / "docker/nginx.conf").read_text().replace(":8080", f":{server.port}")
    example = example.replace("listen 80", f"listen 127.0.0.1:{port}")
    folders = "".join(
        f"{kind}_temp_path t;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "n.conf").write_text(
        f"daemon off; pid p; events {{}} http {{ access_log off; {folders} {example} }}"
    )
    nginx = psutil.Popen(
        [program("nginx", "/usr/sbin/nginx"), "-p", tmp_path, "-c", "n.conf", "-e", "stderr"]
    )
    try:
        eventually(lambda: nginx.net_connections())
        proxied, body = (
            Client(f"http://127.0.0.1:{port}"),
            {"input": "Hello.", "response_format": "pcm"},
        )
        with proxied.socket("/v1/realtime") as socket:
            assert "session.created" in socket.recv(30)
        with (
            pytest.raises(httpx.RemoteProtocolError),
            proxied.http.stream("POST", SPEECH, json=body) as reply,
        ):
            pieces = reply.iter_raw()
            assert next(pieces)
            go_on.set()
            list(pieces)
    finally:
        end(nginx)
